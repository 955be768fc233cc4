"""The control variate of sampling, centred on DMFP's solution."""

from dmfp.api.of_logs import calibrated
from dmfp.errors import InputError
from dmfp.models.belief import Belief
from dmfp.sampling.control import MAX_STATES, ControlVariate
from dmfp.solvers.objective import Objective
from dmfp.theory.mean_field import ExpectedMax, mean_field


def mean_field_control(belief: Belief, objective: Objective) -> ControlVariate:
    """The control variate for sampling that belief, centred on DMFP's means."""
    if objective.discount == 1 or objective.horizon is not None:
        raise InputError("control_variate needs a discount below 1, and no horizon")
    if len(belief.prior) > MAX_STATES:
        raise InputError(f"control_variate is limited to {MAX_STATES:,} states")
    belief = calibrated(belief, objective)
    means = mean_field(belief, objective).q_mean
    reducer = averaged = objective.reducer(belief.space)
    if objective.policy is None:
        sd, law = belief.reward_sd, belief.reward_law
        averaged = ExpectedMax(belief.space, sd, law=law, temperature=objective.temperature)
    expected, policy = averaged.values(means[None])[0], averaged.policy(means[None])[0]
    return ControlVariate.about(belief, reducer, objective.discount, means, expected, policy)
