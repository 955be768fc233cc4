"""Streaming statistics whose bytes do not depend on how the blocks were shared out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from dmfp.arrays import Booleans, Floats

QUANTILE_DRAWS = 2000
QUANTILE_VALUES = 1 << 25
FEWEST_QUANTILE_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Statistic:
    """What to record of one quantity. Sums are taken about `centre`, any value near its mean."""

    centre: Floats | float = 0.0
    order: int = 4  # 1 for a mean, 2 for its standard error too, 4 for that of the variance
    kept: int = 0  # how many of the first draws to keep
    exact: bool = False  # keep them in double precision
    where: Booleans | None = None  # the only entries that are tallied; others stay at the centre

    def deviation(self, observed: Floats) -> Floats:
        """The `observed` [draw, ...] less the centre, as [draw, entry] if only some count."""
        if self.where is None:
            return observed - self.centre
        return observed[:, self.where] - np.broadcast_to(self.centre, self.where.shape)[self.where]


def quantile_draws(values_per_draw: int) -> int:
    """The size of the bounded sample that quantiles come from."""
    return int(np.clip(QUANTILE_VALUES // values_per_draw, FEWEST_QUANTILE_DRAWS, QUANTILE_DRAWS))


@dataclass(eq=False)
class Run:
    """Power sums [order, ...] of each quantity, over blocks first, …, first + length - 1."""

    first: int
    length: int
    draws: int
    sums: dict[str, Floats]

    def joined(self, later: "Run") -> "Run":
        """The sums over these blocks and the `later` ones that follow them."""
        sums = {name: self.sums[name] + later.sums[name] for name in self.sums}
        return Run(self.first, self.length + later.length, self.draws + later.draws, sums)


@dataclass(eq=False)
class Tally:
    """The running sums and kept draws of an experiment.

    Consecutive blocks, added along one fixed binary tree, so that rounding is reproducible.
    """

    runs: list[Run] = field(default_factory=list)
    samples: dict[str, list[Floats]] = field(default_factory=dict)  # less their centres

    @classmethod
    def of_block(
        cls,
        block: int,
        first_draw: int,
        observed: Mapping[str, Floats],
        statistics: Mapping[str, Statistic],
    ) -> "Tally":
        """The tally of one block's `observed` quantities, each an array [draw, ...]."""
        sums, samples = {}, {}
        for name, statistic in statistics.items():
            deviation = statistic.deviation(observed[name])
            sums[name] = _power_sums(deviation, statistic.order)
            if statistic.kept > first_draw:
                kept = deviation[: statistic.kept - first_draw]
                samples[name] = [kept.astype(float, order="C") if statistic.exact else _small(kept)]
        return cls([Run(block, 1, len(deviation), sums)], samples)

    @classmethod
    def merged(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Join tallies that come in the order of their blocks."""
        whole = cls()
        for tally in tallies:
            for run in tally.runs:
                while whole.runs and _siblings(whole.runs[-1], run):
                    run = whole.runs.pop().joined(run)
                whole.runs.append(run)
            for name, pieces in tally.samples.items():
                whole.samples.setdefault(name, []).extend(pieces)
        return whole

    def summary(self, statistics: Mapping[str, Statistic]) -> dict[str, "Moments"]:
        """The moments of each quantity over all the blocks."""
        total = self.runs[0]
        for run in self.runs[1:]:
            total = total.joined(run)
        return {
            name: Moments(total.draws, each.centre, sums, self.samples.get(name, []), each.where)
            for name, each in statistics.items()
            for sums in [_in_place(total.sums[name], each.where)]
        }


def _in_place(entries: Floats, where: Booleans | None) -> Floats:
    """The `entries` [row, entry] that were tallied, as [row, ...] with 0 for the others."""
    if where is None:
        return entries
    whole = np.zeros((len(entries), *where.shape))
    whole[:, where] = entries
    return whole


def _small(kept: Floats) -> Floats:
    """Single precision, if its range holds the block. Joining blocks widens them exactly."""
    try:
        with np.errstate(over="raise", under="raise"):
            return kept.astype(np.float32, order="C")
    except FloatingPointError:
        return kept.astype(float, order="C")


def _siblings(earlier: Run, later: Run) -> bool:
    return earlier.length == later.length and earlier.first % (2 * earlier.length) == 0


def _power_sums(deviation: Floats, order: int) -> Floats:
    sums = np.empty((order, *deviation.shape[1:]))
    power = deviation
    for index in range(order):
        if index:
            power = np.multiply(power, deviation, out=power if index > 1 else None)
        sums[index] = power.sum(axis=0)
    return sums


@dataclass(frozen=True, eq=False)
class Moments:
    """The sample moments of one quantity, with their standard errors."""

    draws: int
    centre: Floats | float
    sums: Floats
    pieces: list[Floats]
    where: Booleans | None = None  # the entries that the pieces hold

    @property
    def mean(self) -> Floats:
        return np.asarray(self.centre + self.sums[0] / self.draws)

    def central(self, order: int) -> Floats:
        """The second, third or fourth central moment, with divisor `draws`."""
        raw = self.sums / self.draws
        shift = raw[0]
        if order == 2:
            return np.asarray(np.maximum(raw[1] - shift**2, 0))
        if order == 3:
            return np.asarray(raw[2] - shift * (3 * raw[1] - 2 * shift**2))
        return np.asarray(raw[3] - shift * (4 * raw[2] - shift * (6 * raw[1] - 3 * shift**2)))

    @property
    def variance(self) -> Floats:
        """The unbiased sample variance."""
        return self.central(2) * (self.draws / (self.draws - 1))

    @property
    def mean_se(self) -> Floats:
        """The Monte Carlo standard error of the mean."""
        return np.sqrt(self.variance / self.draws)

    @property
    def variance_se(self) -> Floats:
        """The Monte Carlo standard error of the variance, from the fourth moment."""
        excess = self.central(4) - self.central(2) ** 2 * (self.draws - 3) / (self.draws - 1)
        return np.asarray(np.sqrt(np.maximum(excess, 0) / self.draws))

    @property
    def sample(self) -> Floats:
        """The draws that were kept, [draw, ...]."""
        kept = np.concatenate(self.pieces, dtype=float)
        return np.asarray(self.centre + _in_place(kept, self.where))

    def quantiles(self, levels: Iterable[float]) -> Floats:
        """The quantiles [level, ...], interpolated in the draws that were kept."""
        return self.tails(list(levels))[0]

    def tails(self, levels: Sequence[float]) -> tuple[Floats, Floats]:
        """The quantiles, and the mean of the kept draws below each of them."""
        ordered = np.concatenate([piece.reshape(len(piece), -1) for piece in self.pieces])
        ordered.sort(axis=0)
        place = np.array(levels, float) * (len(ordered) - 1)
        below, above = ordered[np.floor(place).astype(int)], ordered[np.ceil(place).astype(int)]
        between = below + (place % 1)[:, None] * (above.astype(float) - below)
        means, summed, total = np.empty(between.shape), 0, np.zeros(between.shape[1])
        for index in np.argsort(levels):
            # The draw that straddles the level counts by its share below it.
            mass = max(levels[index] * len(ordered), 1)
            whole = int(np.ceil(mass)) - 1
            total += ordered[summed:whole].sum(axis=0, dtype=float)
            means[index] = (total + (mass - whole) * ordered[whole].astype(float)) / mass
            summed = whole
        between, means = _in_place(between, self.where), _in_place(means, self.where)
        shape = (len(place), *self.sums.shape[1:])
        return self.centre + between.reshape(shape), self.centre + means.reshape(shape)
