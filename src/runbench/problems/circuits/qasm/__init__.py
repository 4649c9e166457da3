"""Reads OpenQASM 2 and 3: text to syntax tree to gates, by one route for every file.

The parser is our own. The reference parser of OpenQASM 3 takes milliseconds a gate, and Qiskit's quick ones give no
syntax tree, in which to find an integer division or to count gates before they are made.
"""
