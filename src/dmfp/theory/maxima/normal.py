"""The maximum of independent normal variables, by one quadrature over its density.

The maximum is all but never below floor = max(μ - kσ), and a variable matters only up to μ + kσ.
So the narrow variables all lie near the floor, and nodes that spread out geometrically from there
resolve every scale.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from dmfp.arrays import Booleans, Floats, Integers

REACH = 6.2  # k, in standard deviations
BEND = 16.0  # nodes are evenly spaced up to this many of the least sd
NEGLIGIBLE = 1e-30  # an sd this far below the largest counts as 0
BLOCK = 2**15  # numbers in a working array


class Contenders(NamedTuple):
    """The variables that can win, listed row by row, as z = floor_z + (x - floor) / sd."""

    floor_z: Floats
    sd: Floats
    counts: Integers  # [row], none 0

    @property
    def starts(self) -> Integers:
        return np.asarray(np.cumsum(self.counts) - self.counts)

    def at(self, rise: Floats) -> tuple[Floats, Floats]:
        """Pr(max ≤ floor + rise) [..., row], and each variable's slope of log Φ [..., variable]."""
        z = np.repeat(rise, self.counts, axis=-1)
        z /= self.sd
        z += self.floor_z
        below = ndtr(z)
        z *= z
        z *= -0.5
        slope = np.exp(z, out=z)
        slope /= below
        slope /= np.sqrt(2 * np.pi) * self.sd
        return np.multiply.reduceat(below, self.starts, axis=-1), slope

    def of_rows(self, rows: Integers) -> tuple["Contenders", Integers]:
        counts = self.counts[rows]
        first = np.repeat(self.starts[rows] - (np.cumsum(counts) - counts), counts)
        chosen = first + np.arange(len(first))
        return Contenders(self.floor_z[chosen], self.sd[chosen], counts), chosen


def normal_maximum(mean: Floats, sd: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean and variance [row] of the maximum of [row, variable], and the chances to win."""
    every = np.arange(len(mean))
    leader = (mean - REACH * sd).argmax(axis=-1)
    top, variance = mean[every, leader], sd[every, leader] ** 2
    gap = mean - top[:, None]  # exact for close means, however narrow the variables
    floor = (gap - REACH * sd).max(axis=-1, keepdims=True)
    reach = np.sqrt(REACH**2 + 2 * np.log(mean.shape[-1]))  # upwards, the tails add up
    live = gap + reach * sd >= floor
    widest = (sd * live).max(axis=-1, keepdims=True)
    random = live & (sd > NEGLIGIBLE * widest)
    constants = live & ~random & (gap - REACH * sd >= floor)
    ties = constants.sum(axis=-1)
    chances = np.asarray(live / live.sum(axis=-1, keepdims=True))

    contested = (live.sum(axis=-1) > 1) & random.any(axis=-1)
    if contested.any():
        random &= contested[:, None]
        place, stopped = np.nonzero(random), ties[contested] > 0
        floor_z = (floor[place[0], 0] - gap[place]) / sd[place]
        contenders = Contenders(floor_z, sd[place], random.sum(axis=-1)[contested])
        rise, variance[contested], at_floor, wins = _above_floor(contenders, stopped, reach)
        top[contested] += floor[contested, 0] + rise
        share = at_floor / np.maximum(ties[contested], 1)
        chances[contested] = constants[contested] * share[:, None]
        chances[place] = wins
    return top, variance, chances


def _above_floor(
    contenders: Contenders, stopped: Booleans, reach: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean rise, its variance, the chance of none, and each variable's chance.

    In a `stopped` row a constant sits at the floor, and wins when the others are below it.
    """
    counts, starts, sd = contenders.counts, contenders.starts, contenders.sd
    at_floor = np.zeros(len(counts))
    if stopped.any():
        at_floor = stopped * np.multiply.reduceat(ndtr(contenders.floor_z), starts)

    length = np.maximum.reduceat((reach - contenders.floor_z) * sd, starts)
    bend = BEND * np.minimum.reduceat(sd, starts)
    span = np.arcsinh(length / bend)
    needed = span * BEND * _density(counts) * np.where(stopped, 2.2, 1)
    # Rows share a few sizes of rule, and fewer where calls cost more than nodes.
    steps = 4 if len(sd) > 2000 else 1
    sizes = np.ceil(
        15 * 2 ** (np.ceil(steps * np.log2(np.maximum(needed / 15, 1))) / steps)
    ).astype(int)

    rise, variance, wins = np.empty(len(counts)), np.empty(len(counts)), np.empty(len(sd))
    kinds = 2 * sizes + stopped
    for kind in np.unique(kinds).tolist():
        nodes, weights = _rule(*divmod(kind, 2))
        alike = np.flatnonzero(kinds == kind)
        group, listed = contenders.of_rows(alike)
        edges = np.append(group.starts, len(listed))
        step = max(1, BLOCK * len(alike) // (len(nodes) * len(listed)))
        for first in range(0, len(alike), step):
            rows = alike[first : first + step]
            part = slice(edges[first], edges[first + len(rows)])
            block = Contenders(group.floor_z[part], group.sd[part], counts[rows])
            growth = np.exp(nodes * span[rows])
            height = (growth - 1 / growth) * (bend[rows] / 2)
            below, slope = block.at(height)
            below *= (growth + 1 / growth) * weights * (bend[rows] * span[rows] / 2)
            slope *= np.repeat(below, block.counts, axis=-1)
            mass = np.add.reduceat(slope, block.starts, axis=-1)
            total = mass.sum(axis=0) + at_floor[rows]
            centre = np.einsum("nr,nr->r", mass, height) / total
            square = np.einsum("nr,nr->r", mass, (height - centre) ** 2)
            rise[rows], variance[rows] = centre, (square + at_floor[rows] * centre**2) / total
            wins[listed[part]] = slope.sum(axis=0) / np.repeat(total, block.counts)
            at_floor[rows] /= total
    return rise, variance, at_floor, wins


def _density(counts: Integers) -> Floats:
    """Nodes per standard deviation: the maximum of more variables is narrower."""
    return np.asarray(0.95 + 0.72 * np.log(counts))


@cache
def _rule(size: int, stopped: int) -> tuple[Floats, Floats]:
    """Nodes and weights [node, 1] on [0, 1]: evenly spaced if the density dies at both ends."""
    if not stopped:
        return (np.arange(size)[:, None] + 0.5) / size, np.full((size, 1), 1 / size)
    panels = -(-size // 64)
    nodes, weights = np.polynomial.legendre.leggauss(-(-size // panels))
    nodes = (np.arange(panels)[:, None] + (nodes + 1) / 2) / panels
    return nodes.reshape(-1, 1), np.tile(weights / (2 * panels), panels)[:, None]
