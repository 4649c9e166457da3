"""How large a state vector fits in memory."""

BYTES_PER_AMPLITUDE = 16
_OTHER_BYTES = 64 * 2**20  # the interpreter, NumPy and the engine


def most_qubits(memory_limit: int, copies: int = 1) -> int:
    amplitudes = max(0, memory_limit - _OTHER_BYTES) // (copies * BYTES_PER_AMPLITUDE)
    return max(0, amplitudes.bit_length() - 1)
