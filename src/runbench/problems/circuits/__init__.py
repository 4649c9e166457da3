"""Reads the user's circuit, in any format, as rotations and Cliffords in its own order."""
