"""A belief as a dataset, and back.

The paper's belief needs only `alpha`, `reward_mean` and `reward_sd`. Any other part is stored where
a belief has it, so a file that lacks one stands for the default.
"""

import json
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import ndtr

from dmfp.errors import InputError
from dmfp.io.netcdf import provenance
from dmfp.models.belief import Belief
from dmfp.models.laws import RewardLaw
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space, as_labels

PAIR = ("state", "action")
LAW_LEVELS = ndtr(np.linspace(-6, 6, 1201))  # at which a law without a name in SciPy is tabulated
LONG_NAMES = {
    "state": "state",
    "action": "action",
    "alpha": "Dirichlet parameter of every next state",
    "reward_mean": "posterior mean of the mean reward",
    "reward_sd": "posterior standard deviation of the mean reward",
    "available": "whether the state has the action",
    "terminal": "whether the state is worth 0",
    "outcome_state": "position of the state that the outcome follows",
    "outcome_action": "position of the action that the outcome follows",
    "outcome_next_state": "position of the next state; the number of states for an ending",
    "outcome_count": "Dirichlet parameter of the outcome, beyond alpha",
    "outcome_reward": "what the outcome pays beyond the mean reward",
    "law_parameters": "parameters of the SciPy distribution that shapes the mean rewards",
    "law_quantiles": "quantiles of the law that shapes the mean rewards",
    "law_level": "probability below the quantile",
}


def array_dataset(belief: Belief) -> xr.Dataset:
    """The belief's labels, Dirichlet parameters and mean rewards."""
    space, counts = belief.space, belief.counts
    variables: dict[str, Any] = {
        "alpha": (PAIR, belief.prior),
        "reward_mean": (PAIR, belief.reward_mean),
        "reward_sd": (PAIR, belief.reward_sd),
    }
    if not space.live.all():
        variables |= {"available": (PAIR, space.available), "terminal": ("state", space.terminal)}
    if len(counts):
        state, action = np.divmod(counts.pair, space.shape[1])
        columns = {"state": state, "action": action, "next_state": counts.next_state}
        columns |= {"count": counts.weight, "reward": counts.reward}
        variables |= {f"outcome_{name}": ("outcome", column) for name, column in columns.items()}
    dataset = xr.Dataset(variables, {"state": space.states, "action": space.actions})
    dataset = dataset.assign(_law_variables(belief.reward_law))
    for name in LONG_NAMES.keys() & dataset.variables.keys():
        dataset[name].attrs["long_name"] = LONG_NAMES[name]
    return dataset.assign_attrs(provenance({}, None))


def array_belief(dataset: xr.Dataset, source: object) -> Belief:
    """The inverse of `array_dataset`. `source` names the file in messages."""
    if not {"alpha", "reward_mean", "reward_sd"} <= dataset.data_vars.keys():
        raise InputError(f"{source} holds no belief; write one with belief.save(path)")
    dataset = dataset.transpose(*PAIR, ...)
    shape = dataset.alpha.shape
    states, actions = (as_labels(dim, dataset[dim].values.tolist()) for dim in PAIR)
    space = Space(
        states,
        actions,
        dataset.available.values if "available" in dataset else np.ones(shape, bool),
        dataset.terminal.values if "terminal" in dataset else np.zeros(shape[0], bool),
    )
    counts = Outcomes.empty(shape)
    if "outcome" in dataset.dims:
        pair = dataset.outcome_state.values * shape[1] + dataset.outcome_action.values
        columns = (dataset[f"outcome_{name}"].values for name in ("next_state", "count", "reward"))
        counts = Outcomes.create(shape, pair, *columns)
    alpha, mean, sd = (dataset[name].values for name in ("alpha", "reward_mean", "reward_sd"))
    return Belief(space, counts, alpha, mean, sd, RewardLaw.create(_distribution(dataset), shape))


def _law_variables(law: RewardLaw) -> dict[str, xr.DataArray]:
    """SciPy's laws go by name. A class of the user's is tabulated: a file must not hold code."""
    if law.gaussian:
        return {}
    from scipy import stats  # late, since it is slow to import

    frozen, dims = law.distribution, PAIR if law.pairs.ndim else ()
    family = str(frozen.dist.name)
    if type(getattr(stats, family, None)) is type(frozen.dist):
        given = [*frozen.args, *frozen.kwds.values()]
        values = np.array([np.broadcast_to(each, law.pairs.shape) for each in given], float)
        attrs = {"law": family, "keywords": json.dumps(list(frozen.kwds))}
        values = values.reshape(len(given), *law.pairs.shape)
        return {"law_parameters": xr.DataArray(values, dims=("parameter", *dims), attrs=attrs)}
    if dims:
        raise InputError(
            "a reward_law with parameters for each pair can be saved only if it is one of "
            "scipy.stats' own; this one is a class of yours"
        )
    return {"law_quantiles": xr.DataArray(frozen.ppf(LAW_LEVELS), {"law_level": LAW_LEVELS})}


def _distribution(dataset: xr.Dataset) -> Any:
    if not {"law_parameters", "law_quantiles"} & dataset.data_vars.keys():
        return None
    from scipy import stats

    if "law_quantiles" in dataset:
        edges, first = np.unique(dataset.law_quantiles.values, return_index=True)
        masses = np.diff(dataset.law_level.values[first])
        return stats.rv_histogram((masses, edges), density=False)()
    stored = dataset.law_parameters.transpose("parameter", ...)
    family, keywords = getattr(stats, stored.law, None), json.loads(stored.keywords)
    if not isinstance(family, stats.rv_continuous):
        raise InputError(f"the belief's reward law is {stored.law!r}, which SciPy does not have")
    values, plain = list(stored.values), len(stored) - len(keywords)
    return family(*values[:plain], **dict(zip(keywords, values[plain:], strict=True)))
