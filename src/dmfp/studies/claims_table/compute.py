"""Each claim of the paper, as a number from the studies and the range that the claim allows it."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from dmfp.io.netcdf import settings_of
from dmfp.studies.claims_table.settings import Settings
from dmfp.studies.shared.common import named
from dmfp.studies.shared.verdicts import ABOVE_ZERO, BELOW_ZERO, Claim, Measured, within

ROUNDING = 1e-9  # of the largest value; a ratio of larger changes keeps six digits

LONG_NAMES = {
    "claim": "number of the claim",
    "where": "place in the paper",
    "statement": "the claim, in our words",
    "study": "data file that tests it",
    "quantity": "what is measured",
    "measured": "measured value",
    "measured_se": "standard error of the measured value",
    "low": "least value that the claim allows",
    "high": "greatest value that the claim allows",
    "verdict": "holds, fails or inconclusive",
}


def run(settings: Settings, *studies: xr.Dataset) -> xr.Dataset:
    found = [
        (study, claim)
        for study, data in zip(settings.studies, studies, strict=True)
        for claim in CLAIMS[study](data)
    ]
    rows = [
        (
            c.where,
            c.statement,
            study,
            c.quantity,
            c.measured.value,
            c.measured.se,
            *c.allowed,
            c.verdict,
        )
        for study, c in found
    ]
    columns = zip(list(LONG_NAMES)[1:], zip(*rows, strict=True), strict=True)
    table = xr.Dataset({name: ("claim", np.array(column)) for name, column in columns})
    return named(table.assign_coords(claim=np.arange(len(rows)) + 1), LONG_NAMES)


def _last_iterate(data: xr.Dataset) -> xr.Dataset:
    shown = settings_of(data)
    return data.sel(state=shown["shown_state"], action=shown["shown_action"]).isel(iteration=-1)


def _figure1(data: xr.Dataset) -> Iterator[Claim]:
    pair = _last_iterate(data)
    sampled, dmfp, plugin = (
        Measured.of(pair.sel(estimator=name), "q_mean") for name in ("sampling", "dmfp", "plugin")
    )
    yield Claim(
        "Figure 1",
        "DMFP agrees with the sampled mean",
        "sampled mean / DMFP's − 1",
        (sampled - dmfp).over(dmfp.value),
        within(0.05),
    )
    yield Claim(
        "Figure 1",
        "The plug-in lies below the mean",
        "sampled mean − plug-in",
        sampled - plugin,
        ABOVE_ZERO,
    )
    yield Claim(
        "§5",
        "DMFP's fixed point is stable",
        "last change in its iterates above rounding / the one before",
        contraction(data.q_mean.sel(estimator="dmfp")),
        (-np.inf, 1.0),
    )


def contraction(iterates: xr.DataArray) -> Measured:
    """The ratio of successive changes, taken before they are lost in rounding."""
    steps = abs(iterates.diff("iteration")).max(["state", "action"]).values
    if len(steps) < 2:
        return Measured(np.nan)
    lost = steps[:-1] <= ROUNDING * float(np.abs(iterates).max())
    if lost.all():  # the first iterate is the fixed point
        return Measured(0.0)
    last = np.flatnonzero(~lost)[-1]
    return Measured(steps[last + 1]).over(steps[last])


def _figure2(data: xr.Dataset) -> Iterator[Claim]:
    pair = _last_iterate(data).sel(estimator="sampling")
    rise = Measured.of(pair.isel(discount=-1), "q_var") - Measured.of(
        pair.isel(discount=0), "q_var"
    )
    yield Claim(
        "Figure 2",
        "The variance grows with the discount",
        "variance at the largest β − at the smallest",
        rise,
        ABOVE_ZERO,
    )


def _size(data: xr.Dataset) -> Iterator[Claim]:
    cell = data.sel(states=50, method="nearest")
    yield Claim(
        "Figure 1",
        "The variance is more than twice the reward's",
        f"Var Q / σ² − 1 over all pairs, N = {int(cell.states)}",
        Measured.of(cell, "excess_variance"),
        (1.0, np.inf),
    )
    yield Claim(
        "§5",
        "The variance tends to the reward's as N grows",
        "exponent of Var Q − σ² in N",
        Measured.of(data, "excess_variance_slope"),
        BELOW_ZERO,
    )
    yield Claim(
        "§1, §5",
        "DMFP's mean becomes exact as N grows",
        "exponent of its error in N",
        Measured.of(data, "paired_error_slope"),
        BELOW_ZERO,
    )


def _chaos(data: xr.Dataset) -> Iterator[Claim]:
    for problem, values in zip(
        data.problem.values, ("Optimal Q-values", "A fixed policy's Q-values"), strict=True
    ):
        slope = Measured.of(data.sel(problem=problem), "covariance_slope")
        yield Claim(
            "§4",
            f"{values} decorrelate as N grows",
            "exponent of c / (1 − c) in N, for the correlation c",
            slope,
            BELOW_ZERO,
        )
    large = data.isel(problem=0, states=-1)
    for name, words in (("skewness", "skewness"), ("kurtosis", "excess kurtosis")):
        yield Claim(
            "§4.2",
            "Gaussian rewards give Gaussian Q at large N",
            f"{words}, N = {int(large.states)}",
            Measured.of(large, name),
            within(0.1),
        )
    yield Claim(
        "§4.2",
        "There is no correlation across time",
        "correlation of Q¹ and Q²",
        Measured.of(data.sel(iteration=2), "memory"),
        within(0.1),
    )


def _horizon(data: xr.Dataset) -> Iterator[Claim]:
    finite = data.isel(states=-1, case=data.finite.values == 1)
    rise = Measured.of(finite.isel(case=-1), "excess_variance") - Measured.of(
        finite.isel(case=0), "excess_variance"
    )
    yield Claim(
        "§5",
        "The variance grows with a finite horizon too",
        "variance at the longest horizon − at the shortest",
        rise,
        ABOVE_ZERO,
    )
    tails = data.isel(tail_states=-1)
    yield Claim(
        "§6.1, a conjecture",
        "A horizon that grows with N may bring heavy tails",
        f"excess kurtosis, H = N = {int(tails.tail_states)}",
        Measured.of(tails, "tail_kurtosis"),
        (0.1, np.inf),
    )


def _actions(data: xr.Dataset) -> Iterator[Claim]:
    def excess(cell: xr.Dataset, estimator: str) -> Measured:
        theory, sampled = (
            Measured.of(cell.sel(estimator=name), "expected_max")
            for name in (estimator, "sampling")
        )
        return theory - sampled

    many = data.sel(rewards="identical").isel(actions=-1)
    exact, at = many.expected_max.sel(estimator="exact"), f"A = {int(many.actions)}"
    yield Claim(
        "eq. 52",
        "Gumbel's law gives the maximum of many actions",
        f"Gumbel / sampled − 1, {at}",
        excess(many, "gumbel").over(exact),
        within(0.05),
    )
    misses = np.abs(many.expected_max - exact)
    ratio = Measured(float(misses.sel(estimator="penultimate"))).over(
        misses.sel(estimator="gumbel")
    )
    yield Claim(
        "§5.1",
        "The type III law improves on Gumbel's",
        f"its error / Gumbel's, against quadrature, {at}",
        ratio,
        (-np.inf, 1.0),
    )
    cells = [
        data.sel(rewards=r, actions=a) for r in data.rewards.values for a in data.actions.values
    ]
    for name, words in (("aven", "Aven's"), ("bertsimas", "Bertsimas, Natarajan and Teo's")):
        least = min((excess(cell, name) for cell in cells), key=lambda gap: gap.value)
        yield Claim(
            "§5.1",
            f"{words} is an upper bound",
            "least of bound − sampled maximum",
            least,
            ABOVE_ZERO,
        )
    most = max((excess(cell, "jensen") for cell in cells), key=lambda gap: gap.value)
    yield Claim(
        "§5.1", "Jensen's is a lower bound", "greatest of bound − sampled maximum", most, BELOW_ZERO
    )


def _reward_laws(data: xr.Dataset) -> Iterator[Claim]:
    cells = [data.sel(law=law).isel(actions=-1, states=-1) for law in data.law.values]
    errors = [(Measured.of(c, "gap") - Measured.of(c, "gap_dmfp")).over(c.gap_dmfp) for c in cells]
    yield Claim(
        "Assumption 2",
        "DMFP holds for any law of the mean rewards",
        f"sampled gap over the plug-in / DMFP's − 1, worst law, A = {int(cells[0].actions)}",
        max(errors, key=lambda error: abs(error.value)),
        within(0.05),
    )
    skewed = max(cells, key=lambda cell: float(cell.law_skewness))
    yield Claim(
        "§4.2",
        "Other laws give a Q that is not Gaussian",
        f"skewness, {skewed.law.item()} rewards, N = {int(skewed.states)}",
        Measured.of(skewed, "skewness"),
        (0.1, np.inf),
    )


def _policy_evaluation(data: xr.Dataset) -> Iterator[Claim]:
    yield Claim(
        "§6.1",
        "For a fixed policy, DMFP is the plug-in",
        "largest difference of the means",
        Measured.of(data, "dmfp_less_plugin"),
        within(1e-9),
    )
    order = Measured.of(data.sel(moment="var", order=2), "error_order")
    yield Claim(
        "§3.1",
        "β is the parameter of a weak-coupling series",
        "order in β of the second-order variance's error",
        order,
        (2.0, np.inf),
    )


def _data(data: xr.Dataset) -> Iterator[Claim]:
    for estimator, where, words in (("plugin", "§3.1", "The plug-in"), ("dmfp", "§6.1", "DMFP")):
        rows = [data.sel(estimator=estimator, environment=name) for name in data.environment.values]
        left = [Measured.of(row.isel(visits=-1), "mean_gap").over(row.mean_gap[0]) for row in rows]
        span = f"{int(data.visits[-1]):,} visits / at {int(data.visits[0])}"
        yield Claim(
            where,
            f"{words} becomes right as data grow",
            f"error of its mean at {span}, worst MDP",
            max(left, key=lambda share: share.value),
            (-np.inf, 0.1),
        )


def _sparsity(data: xr.Dataset) -> Iterator[Claim]:
    dmfp = data.sel(estimator="dmfp")
    rise = Measured.of(dmfp.isel(alpha=0), "mean_error") - Measured.of(
        dmfp.isel(alpha=-1), "mean_error"
    )
    yield Claim(
        "§6.1",
        "Sparse transitions break DMFP",
        "error of its mean in sd, at the smallest α − at the largest",
        rise,
        ABOVE_ZERO,
    )


def _dependence(data: xr.Dataset) -> Iterator[Claim]:
    large = data.isel(states=-1)
    independent = Measured.of(large.sel(dependence="independent"), "correlation")
    strongest = [name for name in data.dependence.values if name.startswith("rewards")][-1]
    for case, words in (
        (strongest, "Correlated mean rewards"),
        ("one sparse row", "Shared transitions"),
    ):
        rise = Measured.of(large.sel(dependence=case), "correlation") - independent
        yield Claim(
            "§6.1",
            f"{words} make the Q-values dependent",
            f"correlation added by '{case}', N = {int(large.states)}",
            rise,
            ABOVE_ZERO,
        )


def _deep_sea(data: xr.Dataset) -> Iterator[Claim]:
    regret = data.regret.isel(size=-1)
    se = regret.std("seed", ddof=1) / np.sqrt(data.sizes["seed"])
    if {"psrl", "dmfp"} <= set(data.agent.values):
        psrl, dmfp = (
            Measured(float(regret.sel(agent=a).mean()), float(se.sel(agent=a)))
            for a in ("psrl", "dmfp")
        )
        yield Claim(
            "§6.2, a proposal",
            "The theory yields a useful exploration bonus",
            f"regret of posterior sampling − of DMFP, DeepSea({int(regret['size'])})",
            psrl - dmfp,
            ABOVE_ZERO,
        )


CLAIMS = {
    "figure1": _figure1,
    "figure2": _figure2,
    "size": _size,
    "chaos": _chaos,
    "horizon": _horizon,
    "actions": _actions,
    "reward_laws": _reward_laws,
    "policy_evaluation": _policy_evaluation,
    "data": _data,
    "sparsity": _sparsity,
    "dependence": _dependence,
    "deep_sea": _deep_sea,
}
