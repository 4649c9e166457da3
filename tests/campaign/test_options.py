from hypothesis import given
from hypothesis import strategies as st

import runbench


@given(
    st.sampled_from(["sizes", "atol", "set", "threads", "cutoff", "memory_limit", "steps", "ranks"]),
    st.text(max_size=8),
)
def test_any_option_text_is_accepted_or_refused_by_name(option, text):
    try:
        sweep = runbench.Sweep(**{option: text})
    except runbench.BadInput as error:
        assert str(error).startswith(f"--{option.replace('_', '-')}: ")
    else:
        assert getattr(sweep, option)
