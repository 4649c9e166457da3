"""Input beyond these is refused before anything is allocated."""

MAX_QUBITS = 16_384
MAX_GATES = 2_000_000  # in one step
MAX_STEPS = 100_000
MAX_OBSERVABLE_TERMS = 1_000_000
MAX_FILE_BYTES = 256 * 2**20  # a circuit, observable, settings file or profile
MAX_POINTS = 200_000
