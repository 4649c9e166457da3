"""Moves Clifford gates out of a circuit, exactly.

A Clifford only renames Pauli strings. So it can be moved past a rotation, whose axis it renames, and at the end into
the observable. Every coefficient stays as it was, and a threshold cannot tell the difference. A weight cutoff can.
"""
