"""Array types, and the checks that turn arguments into arrays and numbers."""

from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmfp.errors import InputError

# The names say what an array holds; NumPy's own types lose that in arithmetic.
Floats = NDArray[Any]
Integers = NDArray[Any]
Booleans = Any

MANY_ACTIONS = 48  # from here on, reducing along a contiguous action axis is the faster way
INFINITY_BITS = np.float64(np.inf).view(np.uint64)
MAX_REWARD = 1e60  # the fourth moments of sampled values must stay finite


def as_floats(name: str, values: ArrayLike, copy: bool = True) -> Floats:
    """A float64 array: by default a private copy, so that the caller's edits change nothing."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        return np.array(values, dtype=float, order="C") if copy else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None


def broadcast(name: str, values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """Accept a scalar or the exact shape; a lone axis could mean states or actions."""
    if values.ndim not in (0, len(shape)) or any(
        have not in (1, want) for have, want in zip(values.shape, shape, strict=False)
    ):
        raise InputError(f"{name} has shape {values.shape}; expected a scalar or {shape}")
    return np.broadcast_to(values, shape)


def require(name: str, values: NDArray[Any], valid: Booleans, rule: str) -> None:
    """Name the first entry of `values` that is not `valid`."""
    if not valid.all():
        index = np.unravel_index(np.argmin(valid), valid.shape)
        place = f"[{', '.join(map(str, index))}]" if index else ""
        raise InputError(f"{name}{place} is {values[index]}; it must be {rule}")


def surely_nonnegative(values: Floats) -> bool:
    """A test in one pass that all values are finite and not negative. It fails -0.0 too."""
    # As whole numbers, the bits of negative floats and of NaN lie above those of infinity.
    return bool(values.dtype == float and values.view(np.uint64).max(initial=0) < INFINITY_BITS)


def require_nonnegative(name: str, values: Floats) -> None:
    if not surely_nonnegative(values):
        require(name, values, np.isfinite(values) & (values >= 0), "finite and not negative")


def require_reward_sized(name: str, values: Floats) -> None:
    """Refuse rewards that are not finite, or so large that sums of them could overflow."""
    if values.size and not -MAX_REWARD <= values.min() <= values.max() <= MAX_REWARD:
        require(name, values, np.isfinite(values), "finite")
        rule = f"at most {MAX_REWARD:g} in size; state the rewards in a larger unit"
        require(name, values, np.abs(values) <= MAX_REWARD, rule)


def as_count(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} is {value!r}; it must be a whole number, at least {least}")
    return int(value)


def as_number(name: str, value: object, least: float = 0.0, most: float = np.inf) -> float:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan
    if not (least <= number <= most and np.isfinite(number)):
        span = f"from {least:g} to {most:g}" if most < np.inf else f"of at least {least:g}"
        raise InputError(f"{name} is {value!r}; it must be a finite number {span}")
    return number


@cache
def keep_freed_memory() -> None:
    """Spare repeated work the page faults of fresh memory, which can be a third of its time.

    glibc returns freed memory to the system, beyond twice the largest array that it has yet freed
    (see M_MMAP_THRESHOLD in mallopt). This one is never touched, and costs nothing elsewhere.
    """
    np.empty(31 << 20, np.uint8)


def action_major(shape: tuple[int, ...]) -> Floats:
    """An empty array [..., action] whose last axis is slowest in memory, unless it is long.

    NumPy then reduces over actions along long rows, several times faster.
    """
    if shape[-1] >= MANY_ACTIONS:
        return np.empty(shape)
    return np.empty((shape[-1], *shape[:-1])).transpose(*range(1, len(shape)), 0)


def as_action_major(values: Floats) -> Floats:
    arranged = action_major(values.shape)
    arranged[...] = values
    return arranged


def by_policy(values: Floats, policy: Floats) -> Floats:
    """Σ π Q [..., state], in one pass. It is fastest if both are laid out by `action_major`."""
    return np.asarray(np.einsum("...a,...a->...", values, policy))


def true_action(flags: Booleans) -> Integers:
    """The index of the first true action of [..., action], or 0 where there is none."""
    actions = flags.shape[-1]
    if actions >= MANY_ACTIONS:
        return np.asarray(flags.argmax(axis=-1))
    from_end = (flags.view(np.uint8) * np.arange(actions, 0, -1, dtype=np.uint8)).max(axis=-1)
    return np.asarray((actions - from_end) * (from_end > 0), np.intp)


def at_actions(values: Floats, places: Integers, actions: Integers) -> Floats:
    """Entries of [..., action], by their flat place in the other axes, with no copy of the rest."""
    table = values.reshape(-1, values.shape[-1])
    if table.flags.c_contiguous:
        return table.take(places * table.shape[1] + actions)
    return table.T.take(actions * len(table) + places)
