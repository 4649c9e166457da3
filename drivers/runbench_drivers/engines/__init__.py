"""One module per engine, named as on the command line. A module imports its engine only when it runs."""

BUILT_IN = (
    "monoprop", "ppvm", "qiskit", "juliapp", "juliamp", "cupauliprop", "paulistrings", "propaq", "fastfermion",
    "statevector", "mps", "peps", "mpo",
)  # fmt: skip
