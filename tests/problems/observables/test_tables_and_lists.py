from pathlib import Path

import pytest

from runbench.errors import BadOption
from runbench.problems.observables import Register, read_observable


def read(text):
    path = Path("terms")
    path.write_bytes(text.encode())
    return read_observable(path, Register("pauli", 2), "right")


@pytest.mark.parametrize(
    "text",
    [
        "ZZ,-0.5\nIZ,0.25",
        "-0.5, Z0 Z1\n0.25, Z0",
        '\ufeffIsing model, 2 qubits\r\n\r\n"label","coefficient"\r\n"ZZ","-0.5"\r\n,\r\n"IZ","0.25"\r\n',
        ",0,1\n0,ZZ,(-0.5+0j)\n1,IZ,(0.25+0j)",
        ",pauli,coeff\n4,ZZ,-0.5\n9,IZ,0.25",
        "0,-0.5,ZZ\n1,0.25,IZ",
        "label,imag,real,note\nZZ,0,-0.5,bond\nIZ,0,0.25,",
        "ZZ,-0.5,0.0\nIZ,0.25,0.0",
        "Z0 Z1\t-0.5\nZ0\t+0.25",
        "0\tZZ\t-0.5\n1\tIZ\t0.25",
        "weight\tterm\n-0.5\tZZ\n0.25\tIZ",
        "sep=;\nOperator;Wert\nZZ;-0,5\nIZ;2,5E-01",
        'ZZ,"-0,5"\nIZ,"0,25"',
        '[["ZZ", -0.5], ["IZ", 0.25]]',
        '[[-0.5, "Z0 Z1"], ["0.25", "Z0"]]',
        '[["ZZ", [-0.5, 0]], [{"real": 0.25, "imag": 0}, "IZ"]]',
        '{"ZZ": "(-0.5+0j)", "Z0": 0.25}',
        '[{"label": "ZZ", "coefficient": -0.5}, {"pauli": "IZ", "real": 0.25, "imag": 0}]',
        '{"name": "#1", "num_qubits": 2, "terms": [{"label": "ZZ", "qubits": [0, 1], "coeff": -0.5}, ["IZ", 0.25]]}',
        '{"coeffs": [-0.5, 0.25], "paulis": ["ZZ", "IZ"]}',
        '{"label": {"0": "ZZ", "1": "IZ"}, "coeff": {"1": 0.25, "0": -0.5}}',
        '[["ZZ", "IZ"], [-0.5, 0.25]]',
        "# energy\n[('ZZ', np.complex128(-0.5+0j)),\n ('IZ', np.float64(0.25))]",
        "[[-0.25, 0, 0, 0], [0, 0.25, 0, 0], [0, 0, 0.75, 0], [0, 0, 0, -0.75]]",
    ],
)
def test_tables_and_lists_are_read(text):
    assert read(text).text == "0.25*Z0 - 0.5*Z0 Z1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ZQ,0.5\nIZ,1", "line 1: .*one label"),
        ("0.5*Z0\nIZ,1", "line 1: .*one label"),
        ("ZZ,0.5\nIZ,", "line 2: .*not a number"),
        ("ZZ,0.5\n,1", "line 2: .*not a label"),
        ("ZZ,0.5\n#REF!,1", "line 2: .*not a label"),
        ("ZZ,0.5\nTotal,0.5", "line 2: .*not a label"),
        ("ZZ,1\nIZ,(0.5)", "line 2: .*negative"),
        ('[{"label": "", "coeff": 1}]', "label is empty"),
        ("ZZ,0,5", "not Hermitian"),
        ("0,5,ZZ\n1,25,IZ", "not Hermitian"),
        ("label,coefficient\nZZ,1\nIZ,0,25", "line 3: cannot tell what '25'"),
        ("label,coefficient,sign\nZZ,0.5,-1", "cannot tell what '-1'"),
        ("label,imag\nZZ,0.5", "cannot tell"),
        ("ZZ;1.234\nIZ;0,5", "line 2: .*thousands"),
        ('ZZ,"1,234"', "thousands"),
        ('ZZ,1\n"IZ,1\nZI,1', "line 2: .*quote"),
        ('{"ZZ": 1, "ZZ": 2}', "'ZZ' appears twice"),
        ("{'ZZ': 1, 'ZZ': 2}", "'ZZ' appears twice"),
        ('[["ZZ", 1],\n ["IZ", true]]', "line 2, term 2: .*not a number"),
        ('[["ZZ", NaN]]', "finite"),
        ('[["ZZ", 1],\n ["IZ", 1]', "line 1: .*brackets"),
        ('[["iZ", 1]]', "not a label"),
        ('{"labels": ["ZZ", "IZ"], "coeffs": [1]}', "a coefficient for each"),
        ('{"terms": [["ZZ", 1]], "offset": 3}', "'offset'"),
        ('{"terms": [["Z0", 1]], "num_qubits": 3}', "3 qubits wide"),
        ('[{"label": "ZZ"}]', "both"),
        ('[["ZZ", [0], 1]]', "qubit for each letter"),
        ('[["ZZ", [0, 0], 1]]', "twice"),
        ('[["Z", [-1], 1]]', "outside"),
        ("[('ZZ', print(1))]", "only quoted labels and numbers"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(BadOption, match=cause):
        read(text)
