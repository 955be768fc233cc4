"""The arguments whose meaning comes from a log, and what stands in for them without one."""

from dmfp.api.aliases import BeliefPolicy, StartLike
from dmfp.api.arguments import checked_objective, require_log, start_weights
from dmfp.arrays import as_count, as_number
from dmfp.logs.baseline import Baseline
from dmfp.logs.belief import LogBelief
from dmfp.logs.recommendation import Recommendation
from dmfp.logs.uncertainty.influence import Start
from dmfp.logs.uncertainty.optimum import widened
from dmfp.logs.uncertainty.plugin import PluginPolicy
from dmfp.models.belief import Belief
from dmfp.solvers.objective import Objective


def checked_start(start: StartLike | None, belief: Belief) -> Start:
    """By default a log's own start, or else every state that is not terminal."""
    if start is None and isinstance(belief, LogBelief):
        return Start(belief.evidence.start_counts, estimated=True)
    return Start(start_weights(start, belief.space))


def start_rule(belief: Belief, start: StartLike | None) -> str:
    if start is not None:
        return "given"
    return belief.evidence.coverage.start_rule if isinstance(belief, LogBelief) else "uniform"


def is_recommended(policy: BeliefPolicy | None) -> bool:
    return isinstance(policy, str) and policy == "recommended"


def checked_recommendation(
    belief: Belief, objective: Objective, start: Start, caution: float, seed: int = 0
) -> Recommendation:
    baseline = Baseline.of(require_log(belief, "a recommendation"), objective)
    return Recommendation.of(baseline, start, as_number("caution", caution), as_count("seed", seed))


def with_policy(belief: Belief, objective: Objective, policy: BeliefPolicy | None) -> Objective:
    """The checked `objective`, for that policy."""
    asked = (objective.discount, objective.horizon, policy, objective.temperature)
    return checked_objective(belief, *asked)


def calibrated(belief: Belief, objective: Objective) -> Belief:
    """The belief for the methods that know nothing of logs: any other belief is its own."""
    if not isinstance(belief, LogBelief):
        return belief
    return widened(PluginPolicy(belief.valued_by(objective), objective))
