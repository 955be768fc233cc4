"""Unnormalised Dirichlet weights, each by the fastest route that NumPy offers."""

import numpy as np

from dmfp.arrays import Floats

CHUNK = 1 << 16  # variates; the passes over one chunk stay in the core's own cache
# Just under 2⁻³², so that no uniform rounds up to 1.
UNIT = np.float32(2.0**-32 * (1 - 2.0**-24))
# The share of a Dirichlet mean's variance that truncating the sticks may add.
STICK_VARIANCE_ERROR = 1e-6


def generator(seed: int, *key: int) -> np.random.Generator:
    """An independent stream for each key, such as the index of a block."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


def log_uniforms(rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    """Minus standard exponentials, in single precision: two from each 64 random bits."""
    logs = np.empty(shape, np.float32)
    flat = logs.reshape(-1)
    for start in range(0, flat.size, CHUNK):
        chunk = flat[start : start + CHUNK]
        bits = rng.bit_generator.random_raw((chunk.size + 1) // 2).view(np.uint32)[: chunk.size]
        bits |= 1  # never 0
        chunk[...] = bits
        chunk *= UNIT
        np.log(chunk, out=chunk)
    return logs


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
