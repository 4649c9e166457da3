"""Decides who wins, from records alone. Everything else only reads the result.

Read the modules in this order:

- `policy`: every number that decides a result, with its reason.
- `questions`: what each command asked, and which runs take part.
- `reference` and `evidence`: what errors are measured from, and how sure that is.
- `errors`: each run's error, and the run that an engine is credited with.
- `leads`: whether one run is surely quicker than another.
- `ranking`: the order of the engines, and whether anyone has won.
- `leaderboard`: the rankings of several problems, summed up.
"""
