"""The worker and the engine drivers. Nothing here imports the orchestrator."""

from runbench_drivers.driver import Driver, Settings, TermBudgetReached, Unavailable, Unsupported
from runbench_drivers.problem import Channel, Clifford, Gate, Group, Problem, Rotation, Term

__all__ = [
    "Channel",
    "Clifford",
    "Driver",
    "Gate",
    "Group",
    "Problem",
    "Rotation",
    "Settings",
    "Term",
    "TermBudgetReached",
    "Unavailable",
    "Unsupported",
]
