"""Input beyond these is refused before anything is allocated."""

MAX_QUBITS = 16_384
MAX_GATES = 2_000_000  # in one step
MAX_STATEMENTS = MAX_GATES + 100_000  # in a circuit's files; the margin is for declarations and measurements
MAX_NESTING = 200  # of gates in definitions
MAX_CONTROLS = 100  # on one gate
MAX_INCLUDES = 100
MAX_STEPS = 100_000
MAX_OBSERVABLE_TERMS = 1_000_000
MAX_FILE_BYTES = 256 * 2**20  # a circuit, observable, settings file or profile
MAX_POINTS = 200_000
