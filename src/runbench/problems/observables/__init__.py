"""Observables from text, files and objects. Whatever has two readings is refused, never guessed."""

from runbench.problems.observables.observable import Observable
from runbench.problems.observables.parts import Register
from runbench.problems.observables.reader import read_observable, split_observables

__all__ = ["Observable", "Register", "read_observable", "split_observables"]
