"""The covariance of estimates from one log, with allowance for rows that are not independent."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri, stdtrit

from dmfp.arrays import Floats, Integers
from dmfp.logs.evidence import Evidence
from dmfp.logs.uncertainty.influence import Estimate
from dmfp.models.transitions import reciprocal

# Where no check has failed, an excess of variance between episodes counts only beyond this many of
# its standard errors, so that a Markov log keeps its intervals.
CHANCE_EXCESS = 2.0
# A sample that lacks its share of rare large terms is both too low and too sure. Edgeworth's series
# asks for 1.1 times the squared skewness; such a sample also understates its skewness.
SKEW_ALLOWANCE = 3.0
LEVEL = 0.95  # the quantile at which few episodes get the width of Student's t


def by_rows(evidence: Evidence, estimates: Sequence[Estimate]) -> Floats:
    """The covariance if the log is Markov."""
    return (
        _products([each.rows for each in estimates], evidence.rows.weight)
        + _products([each.starts for each in estimates], evidence.start_counts)
        + _products([each.unseen.ravel() for each in estimates], 1.0)
        + np.diag([each.own**2 for each in estimates])
    )


def covariance(evidence: Evidence, estimates: Sequence[Estimate], markov: bool) -> Floats:
    """That by rows, plus the excess that appears when the terms are first summed by episode."""
    independent = by_rows(evidence, estimates)
    added = np.zeros(independent.shape)
    for cluster in evidence.rows.episodes.clusters:
        excess = _excess(evidence, estimates, cluster, markov)
        added = excess if excess.trace() > added.trace() else added
    stretch = np.sqrt(1 + SKEW_ALLOWANCE * _skewness(evidence, estimates, independent) ** 2)
    return np.asarray(independent * np.outer(stretch, stretch) + added)


def _skewness(evidence: Evidence, estimates: Sequence[Estimate], covariance: Floats) -> Floats:
    sd = np.sqrt(covariance.diagonal())
    standard = (each.rows * scale for each, scale in zip(estimates, reciprocal(sd), strict=True))
    return np.array([(evidence.rows.weight * terms * terms) @ terms for terms in standard])


def _excess(
    evidence: Evidence, estimates: Sequence[Estimate], cluster: Integers, markov: bool
) -> Floats:
    weight, first = evidence.rows.weight, evidence.rows.first
    sums, squares = [], []
    for estimate in estimates:
        terms = estimate.rows.copy()
        terms[first] += estimate.starts[evidence.rows.state[first]]
        sums.append(np.bincount(cluster, weight * terms))
        terms[first] = np.hypot(estimate.rows[first], estimate.starts[evidence.rows.state[first]])
        squares.append(np.bincount(cluster, weight * terms**2))
    clusters = np.count_nonzero(np.bincount(cluster, weight))
    if clusters < 2:
        return np.zeros((len(estimates),) * 2)
    together, apart = _products(sums, 1.0), np.sum(squares, axis=-1)
    excess = np.maximum(together.diagonal() * clusters / (clusters - 1) - apart, 0)
    if markov:
        shares = np.array(squares) * reciprocal(apart)[:, None]
        chance = apart * np.sqrt(2 * np.sum(shares**2, axis=-1) * clusters / (clusters - 1))
        excess *= np.maximum(1 - (CHANCE_EXCESS * chance * reciprocal(excess)) ** 2, 0)
    excess *= (stdtrit(clusters - 1, LEVEL) / ndtri(LEVEL)) ** 2
    scale = np.sqrt(excess * reciprocal(together.diagonal()))
    return np.asarray(together * np.outer(scale, scale))


def _products(terms: Sequence[Floats], weight: Floats | float) -> Floats:
    return np.array(
        [
            [np.vecdot(weighted, other) for other in terms]
            for weighted in (weight * each for each in terms)
        ]
    )
