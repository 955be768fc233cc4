"""Unnormalised Dirichlet weights, each by the fastest route that NumPy offers."""

from functools import cache

import numpy as np
from scipy.special import entr

from dmfp.arrays import Floats, action_major

CHUNK = 1 << 18  # variates: few enough for the cache, and enough that threads seldom meet
FEW_VARIATES = 1 << 12
CELLS = 1 << 16
LONG_ROW = 16
MAX_FACTORS = 6  # uniforms in one gamma variate; more would cost what Marsaglia and Tsang's does
# Just under 2⁻³², so that no uniform rounds up to 1.
UNIT = np.float32(2.0**-32 * (1 - 2.0**-24))
# The share of a Dirichlet mean's variance that truncating the sticks may add.
STICK_VARIANCE_ERROR = 1e-6


def generator(seed: int, *key: int) -> np.random.Generator:
    """An independent stream for each key, such as the index of a block."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


def _uniforms(rng: np.random.Generator, out: Floats) -> Floats:
    """Fill a single-precision vector with variates in (0, 1), two from each 64 random bits."""
    bits = rng.bit_generator.random_raw((out.size + 1) // 2).view(np.uint32)[: out.size]
    bits |= 1  # never 0
    out[...] = bits
    out *= UNIT
    return out


def log_uniforms(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Minus standard exponentials, in single precision."""
    logs = np.empty(shape, np.float32)
    flat = logs.reshape(-1)
    for start in range(0, flat.size, CHUNK):
        chunk = _uniforms(rng, flat[start : start + CHUNK])
        np.log(chunk, out=chunk)
    return logs


@cache
def _exponential_cells() -> Floats:
    """An exponential's mean in each of 2¹⁶ equally likely cells, from the largest down."""
    edges = np.arange(CELLS + 1) / CELLS
    return (np.diff(edges + entr(edges)) * CELLS).astype(np.float32)


def exponentials(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Rows of standard exponentials, in single precision; long rows take 16 bits a variate.

    Each is then the mean of its cell, except in the unbounded cell, which is drawn in full.
    The mean is exact, the variance is low by 2e-6, and the distribution is within 2⁻¹⁶.
    """
    if shape[-1] < LONG_ROW:
        return -log_uniforms(rng, shape)
    variates, means = np.empty(shape, np.float32), _exponential_cells()
    flat = variates.reshape(-1)
    for start in range(0, flat.size, CHUNK):
        chunk = flat[start : start + CHUNK]
        cells = rng.bit_generator.random_raw(-(-chunk.size // 4)).view(np.uint16)[: chunk.size]
        means.take(cells, out=chunk, mode="wrap")
        unbounded = np.flatnonzero(cells == 0)
        chunk[unbounded] = np.log(CELLS) + rng.standard_exponential(len(unbounded))
    return variates


class Gammas:
    """Gamma variates of fixed shapes α, each by the cheapest exact method for its α.

    Most counts of a log are small whole numbers k, and take minus the logarithm of a product of k
    uniforms. The others take Marsaglia and Tsang's method.
    """

    def __init__(self, alpha: Floats) -> None:
        whole = np.isin(alpha, np.arange(1, MAX_FACTORS + 1))
        # They are drawn in this order: whole shapes from the largest down, the others, one zero.
        kind = np.where(whole, MAX_FACTORS - alpha, MAX_FACTORS + (alpha == 0)).astype(np.uint8)
        order, self._width = np.argsort(kind, kind="stable"), int(np.count_nonzero(alpha))
        self._sources = np.empty(len(alpha), np.intp)
        self._sources[order] = np.minimum(np.arange(len(alpha)), self._width)
        # How many shapes need a first factor, a second, and so on.
        self._needing = np.bincount(kind, minlength=MAX_FACTORS)[:MAX_FACTORS].cumsum()[::-1]
        self._others = _MarsagliaTsang(alpha[order[self._needing[0] : self._width]])

    def draw(self, rng: np.random.Generator, draws: int) -> Floats:
        """Independent variates [draw, α]."""
        variates, whole = np.empty((draws, len(self._sources))), self._needing[0]
        rows = max(1, CHUNK // (self._width + 1))
        scratch = np.zeros((min(rows, draws), self._width + 1))
        for first in range(0, draws, rows):
            grouped = scratch[: draws - first]
            products = _uniform_rows(rng, len(grouped), whole)
            for needing in filter(None, self._needing[1:]):
                products[:, :needing] *= _uniform_rows(rng, len(grouped), needing)
            np.negative(np.log(products, out=products), out=grouped[:, :whole])
            self._others.fill(rng, grouped[:, whole:-1])
            grouped.take(self._sources, axis=1, out=variates[first : first + rows], mode="wrap")
        return variates


def _uniform_rows(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return _uniforms(rng, np.empty(rows * columns, np.float32)).reshape(rows, columns)


class _MarsagliaTsang:
    """Their method for gamma variates of positive shapes α, on whole arrays.

    One trial accepts nearly all. NumPy's slower sampler draws the rest afresh, and any α < 1.
    """

    def __init__(self, alpha: Floats) -> None:
        self.alpha, self.small = alpha, alpha < 1
        self.mode = np.maximum(alpha, 1) - 1 / 3
        self.slope = ((9 * self.mode) ** -0.5).astype(np.float32)
        # Their squeeze is for the least mode, 2/3. The chance of refusal falls as 1 / mode.
        self.squeeze = (0.0331 * (2 / 3) / self.mode).astype(np.float32)

    def fill(self, rng: np.random.Generator, out: Floats) -> None:
        """Put independent variates in `out` [draw, α]."""
        # Single precision would round the narrow spread of a huge α.
        if out.size < FEW_VARIATES or self.small.mean() > 0.3 or self.mode.max() > 1e6:
            out[...] = rng.standard_gamma(self.alpha, out.shape)
            return
        for first in range(0, len(self.alpha), CHUNK):
            span = slice(first, first + CHUNK)
            self._fill(rng, out[:, span], span)

    def _fill(self, rng: np.random.Generator, out: Floats, span: slice) -> None:
        alpha, mode = self.alpha[span], self.mode[span]
        normal, uniform = _normals(rng, out.size), _uniforms(rng, np.empty(out.size, np.float32))
        root = normal.reshape(out.shape) * self.slope[span]
        root += 1
        scratch = np.square(root)
        scratch *= root
        out[...] = scratch
        out *= mode
        np.square(normal, out=normal)
        np.square(normal.reshape(out.shape), out=scratch)
        scratch *= self.squeeze[span]
        scratch += uniform.reshape(out.shape)
        scratch[:, self.small[span]] = 1
        unsure = np.flatnonzero(scratch >= 1)
        row, column = np.divmod(unsure, out.shape[1])
        cube = root.take(unsure).astype(float) ** 3
        with np.errstate(invalid="ignore", divide="ignore"):  # a cube below 0 is refused
            bound = normal[unsure] / 2 + mode[column] * (1 - cube + np.log(cube))
        refused = ~(np.log(uniform[unsure]) < bound) | self.small[span][column]
        out[row[refused], column[refused]] = rng.standard_gamma(alpha[column[refused]])


def _normals(rng: np.random.Generator, count: int) -> Floats:
    """Standard normal variates by Box and Muller's method, in single precision."""
    first, angle = pairs = _uniforms(rng, np.empty(count + count % 2, np.float32)).reshape(2, -1)
    radius = np.sqrt(-2 * np.log(first))
    angle *= np.float32(2 * np.pi)
    np.cos(angle, out=first)
    np.sin(angle, out=angle)
    pairs *= radius
    return pairs.ravel()[:count]


def pair_normals(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Standard normal variates [..., action], laid out by `action_major`."""
    variates = action_major(shape)
    flat = variates.ravel("K")
    for start in range(0, flat.size, CHUNK):
        chunk = flat[start : start + CHUNK]
        chunk[...] = _normals(rng, chunk.size)
    return variates


def log_gammas(rng: np.random.Generator, alpha: Floats, shape: tuple[int, ...]) -> Floats:
    """Logarithms of gamma variates, which stay finite where tiny α would underflow them to 0."""
    with np.errstate(divide="ignore", over="ignore"):
        falls = rng.standard_exponential(shape) / alpha
    return np.asarray(np.log(rng.standard_gamma(alpha + 1, shape)) - falls)


def dirichlet(rng: np.random.Generator, counts: Floats, draws: int) -> Floats:
    """Probabilities [draw, ...] over the last axis of `counts`. A row of zeros stays zero."""
    logs = log_gammas(rng, counts, (draws, *counts.shape))
    weights = np.exp(logs - np.nan_to_num(logs.max(axis=-1, keepdims=True), neginf=0))
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1))


def sticks_needed(concentration: float) -> int:
    """How many atoms stand for a Dirichlet process, when the last takes what the others leave.

    The mean is exact. With K atoms, a variance grows by the share c (c / (c + 2))^(K - 1).
    """
    breaks = np.log(concentration / STICK_VARIANCE_ERROR) / np.log1p(2 / concentration)
    return 1 + max(1, int(np.ceil(breaks)))


def broken_sticks(
    rng: np.random.Generator, lengths: Floats, concentration: Floats, sticks: int
) -> Floats:
    """Break each of `lengths` into pieces [length, stick], by Beta(1, concentration) shares."""
    pieces = np.empty((len(lengths), sticks))
    rows = max(1, CHUNK // sticks)
    sharpness = (1 / np.maximum(concentration, 1e-30)).astype(np.float32)
    for start in range(0, len(lengths), rows):
        span = slice(start, start + rows)
        kept = log_uniforms(rng, (sticks - 1, len(lengths[span])))
        kept *= sharpness[span]
        np.exp(kept, out=kept)
        left = np.zeros((sticks + 1, kept.shape[1]))
        left[0] = lengths[span]
        for stick in range(sticks - 1):
            np.multiply(left[stick], kept[stick], out=left[stick + 1])
        np.subtract(left[:-1].T, left[1:].T, out=pieces[span])
    return pieces
