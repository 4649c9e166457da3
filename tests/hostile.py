"""Records whose text would be markup, a formula or a command in any format that did not escape it."""

import runbench
from helpers import made_up

HOSTILE = (
    "=1+1 <script>alert(1)</script> [link](x) **b** `c` | $x$ \\input{/etc/passwd} 5% & #_^~ é 中 [red]\x1b[2J\nend"
)


def hostile_records():
    text = {"label": HOSTILE, "note": HOSTILE, "tags": [HOSTILE], "command_line": HOSTILE}
    return [made_up(side=side, seconds=side, **text) for side in (4, 10)] + [
        made_up("ppvm", 4, seconds=30),
        made_up("ppvm", 10, status="error", steps=1, detail=HOSTILE),
    ]


def report(form, records=None):
    return runbench.report(records or hostile_records(), form).decode()
