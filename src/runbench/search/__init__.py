"""Chooses the next runs of `accuracy` from the verdict so far. It decides nothing about who wins.

- `course`: the rounds of one problem's search, within its budget.
- `contenders`: the engines that a round can ask for a run.
- `evidence`: the witnesses' runs, where there is no exact reference.
- `racing`: whose turn it is, and what to repeat.
- `bracketing`: the next setting for one engine.
"""
