"""Every number that decides a result, each with its reason.

A *setting* is what truncates an engine, such as a threshold or a bond dimension. Distances between settings are given
as *cost factors*: roughly how many times as long a run takes at the tighter one. See `cost_factor`.
"""

from __future__ import annotations

import math

from runbench.work.truncation import BOND_DIMENSION, Setting

# Values

# Engines sum their terms in different orders, so values that are this close count as the same.
ABSOLUTE_ROUNDING = 1e-9
RELATIVE_ROUNDING = 1e-7
# A run that keeps less than this share of the squared norm is marked as unconverged. What it dropped has a third of the
# whole's size, and so can change the value's first digit. Keeping more is no proof of convergence.
LEAST_KEPT_NORM = 0.9

# Evidence for a reference

# Floating point leaves at most this share of the largest possible value in a witness's result.
SHARE_LOST_TO_ROUNDING = 1e-9
# A witness that has lost more of the norm than this agrees with itself on whatever is left.
MOST_LOST_NORM = 0.5
# A lost norm below this is rounding.
NO_LOSS = 1e-13
# Two runs show how a value converges only if the tighter loses this many times less of the norm ...
FALL_IN_LOSS = 2.0
# ... and they are this cost factor apart. Closer ones agree while the value still drifts.
MILESTONES_APART = 2.5
# Errors fall unevenly, so a drift is taken this many times as large as an even fall would leave it.
DRIFT_MARGIN = 1.5
# Evidence is gathered until the uncertainty is this share of the target. It costs an engine about that share in time.
SURE_ENOUGH = 0.2
# A witness with a bond dimension begins here, where many wide problems are already exact.
FIRST_BOND = 4
# Bonds double until here, since such runs cost little more than starting one. Then they double in two steps.
LAST_CHEAP_BOND = 32
# A witness that is less needed gets this many times less of the budget. It may yet reach a bound, so it is not dropped.
HANDICAP = 8.0

# Luck

# With fewer steps than this, an error can cross zero at every step by chance.
MANY_STEPS = 4
# A run this close to the reference has not passed by chance.
EXACT_ERROR = 1e-12
# A run at each of these cost factors must pass too. Closer settings often keep the very same terms that matter.
GUARDS = (2.0,)
GUARDS_WITH_FEW_STEPS = (3.0, 8.0)
# Settings are rounded to two digits, so a run that has this share of a factor counts as having it all.
ROUNDING = 0.9
# A run that is further than this beyond a guard's setting is no substitute, since a miss could hide in between.
GUARD_REACH = 2.5

# Brackets: the gap between the tightest setting that missed the target and the loosest that reached it

# A bracket is narrow once a better setting could save at most this factor in time.
FINE_SLACK = 1.2
# An engine that is far behind even so is left at this factor.
COARSE_SLACK = 2.0
# Settings this close are not told apart, however steeply the terms grow between them.
FINEST_STEP = 1.17
# Time grows as this power of the terms. It is on the high side, so that no bracket seems narrower than it is.
TIME_PER_TERMS = 1.2
# Early steps hold few terms at any setting, so terms are compared only after this share of the steps.
LATE_STEPS = 2 / 3
# An engine has failed once it misses the target within this factor of a setting at which it hits a limit.
GAP_TO_A_LIMIT = 2.5
# It has also failed once its settings span this factor, since double precision has no more digits to keep.
WIDEST_SPAN = 1e16

# Leads

# Noise or a lucky setting can put an engine this many times behind. Such rivals get more runs before anyone wins.
CLOSE_LEAD = 3.0
# A lead below this factor needs `MOST_REPEATS`.
WIDE_LEAD = 1.5
# A lead below this factor is a tie, since a search leaves each time about that uncertain.
SMALLEST_LEAD = 1.1
# Differences below this are those of the clocks and the interpreter.
CLOCK_DOUBT_S = 2e-4
# At most this share of the pairs of repeats may have the other order.
MOST_UPSETS = 0.1
# Any one run can stall, so no place in a ranking rests on fewer runs than this.
FEWEST_REPEATS = 2
# The median of this many survives one stall.
USUAL_REPEATS = 3
# With this many, equal engines seem apart in three races of a hundred, before the margin of `SMALLEST_LEAD`.
MOST_REPEATS = 5
# Repeats are steady if the slowest is within this factor of the quickest.
STEADY = 1.25
# A run was starved if it had a core for less than this share of its time.
STARVED = 0.75

# The search's steps. They choose which settings are tried, and so where in its bracket an engine is credited.

# The usual step towards a pass. A miss is stopped early and costs little, but a pass that is far too tight costs much.
STRIDE = 10.0
# The step after a miss that came late, and after one beside another engine's pass.
LATE_STRIDE = 4.0
SHORT_STRIDE = 1.6
# Two misses this far apart lie on a plateau, if they differ by less than that share of their error. A plateau can end
# anywhere, so the search goes on, but in steps as long as this.
PLATEAU_STRIDE, PLATEAU = 100.0, 0.1
# A step inside a bracket takes at least and at most these shares of its width, so that every run narrows it.
LEAST_SHARE, MOST_SHARE = 0.2, 0.7
# After this many passes the errors have proved a poor guide, and brackets are halved.
GUIDED_PASSES = 3

# The search's shares of the budget

# An engine's first run. Nothing is known of its speed yet, and it must leave time for the others.
SHARE_OF_A_FIRST_RUN = 1 / 3
# The time for which the others wait for one engine's hints, so that a faulty engine cannot keep them from their own.
TURN = 1 / 2
# One run's share of the time that is left. It is under a half, so that there is time to repeat the run.
SHARE_OF_A_RUN = 0.45
# The same for an engine that has no rival, and needs no repeat.
SHARE_OF_A_LONE_RUN = 0.9
# No run is waited for beyond this many times the quickest credited time ...
NOT_WORTH_WAITING_FOR = 30
# ... or beyond this. It is more than the suite's time limit, so that there the limit decides.
ALWAYS_WORTH_S = 12.0
# The share that evidence may take before any engine is searched, so that a provisional ranking has the rest.
SHARE_FOR_EVIDENCE = 0.6
# Its share of what is left, if that ranking has anyone in it. A new reference needs the rest, to judge them again.
SHARE_OF_THE_REST = 0.5
# Its share in all, once the reference is surer than the target.
SHARE_ONCE_SURE = 0.25
# An exact reference's share. The engines need the rest.
SHARE_FOR_EXACT = 0.5
# A computed reference may be off by this share of the smallest target error, which leaves few runs too close to call.
REFERENCE_TOLERANCE = 0.1


def time_exponent(setting: Setting) -> float:
    """Return the power of a setting that a run's time is taken to follow.

    The work on a bond grows as its cube. Terms, and so time, grow about as the inverse of a threshold.
    """
    return 3.0 if setting.name == BOND_DIMENSION else 1.0


def cost_factor(looser: Setting, tighter: Setting) -> float:
    """Return roughly how many times as long a run takes at `tighter` as at `looser`."""
    if looser == tighter:
        return 1.0
    return math.exp(time_exponent(tighter) * (tighter.tightness - looser.tightness))
