"""The states and actions of a model: their labels, and which pairs exist."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dmfp.arrays import Booleans, Floats, broadcast, require
from dmfp.errors import InputError

ROW_SUM_SLACK = 1e-4
BETWEEN_PARTS = " & "  # in the label of a state in several columns, such as "x=0 & y=1"
WHOLE_FLOAT = re.compile(r"(?<![^(\[ ])(-?[0-9]{1,17})\.0(?![^,)\]])")  # alone, or in a tuple


@dataclass(frozen=True, eq=False)
class Space:
    """A model's states and actions. Their labels are integers, or text in object arrays."""

    states: NDArray[Any]
    actions: NDArray[Any]
    available: Booleans  # [state, action]
    terminal: Booleans  # [state]: worth 0, and the only states that may lack actions

    @classmethod
    def create(
        cls,
        shape: tuple[int, ...],
        available: ArrayLike | None = None,
        states: Iterable[Hashable] | None = None,
        actions: Iterable[Hashable] | None = None,
        barred: Booleans = False,
    ) -> "Space":
        """Check a user's mask and labels. `barred` pairs are unavailable too. None is terminal."""
        if 0 in shape:
            raise InputError(f"a model needs a state and an action, but its shape is {shape}")
        mask = np.ones(shape, bool)
        if available is not None:
            mask = broadcast("available", np.array(available), shape)
            require("available", mask, (mask == 0) | (mask == 1), "True or False")
        space = cls(
            _labels("states", states, shape[0]),
            _labels("actions", actions, shape[1]),
            mask.astype(bool) & np.logical_not(barred),
            np.zeros(shape[0], bool),
        )
        if not space.available.all() and (stuck := ~space.available.any(axis=-1)).any():
            raise InputError(f"no action is available in {space.name_states(stuck)}")
        return space

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of states and of actions."""
        return len(self.states), len(self.actions)

    @property
    def live(self) -> Booleans:
        """The pairs that an agent can take: available, and not in a terminal state."""
        return self.available & ~self.terminal[:, None]

    @property
    def uniform_policy(self) -> Floats:
        """Equal probabilities [state, action] on each state's available actions."""
        return np.asarray(
            self.available / np.maximum(self.available.sum(axis=-1, keepdims=True), 1)
        )

    def name_states(self, chosen: Booleans, most: int = 5) -> str:
        """The `chosen` [state] in words, such as "states 'a', 'b' and 7 more"."""
        labels = self.states[chosen].tolist()
        more = f" and {len(labels) - most} more" if len(labels) > most else ""
        return f"state{'s' * (len(labels) > 1)} {', '.join(map(repr, labels[:most]))}{more}"

    def name_pair(self, chosen: Booleans) -> str:
        """The first pair that is `chosen` [state, action] in words, for messages."""
        state, action = np.argwhere(chosen)[0]
        return f"state {self.states.tolist()[state]!r}, action {self.actions.tolist()[action]!r}"

    def require_unit_rows(self, totals: Floats) -> None:
        """Refuse transition rows [state, action] that rounding cannot excuse."""
        wrong = self.available & ~(np.abs(totals - 1) <= ROW_SUM_SLACK * (1 + 1e-9))
        if wrong.any():
            raise InputError(
                f"the transition row of {self.name_pair(wrong)} sums to {totals[wrong][0]:.6g}, "
                "not 1; correct it, or make the action unavailable"
            )


def label_text(label: object) -> str:
    """The one spelling of a label, whichever types hold it and however its accents are stored.

    NumPy scalars are spelt as Python's, also inside tuples: (np.int64(0), np.float32(0.1)) is
    "(0, 0.1)".
    """
    return unicodedata.normalize("NFC", label if type(label) is str else str(_plain(label)))


def label_key(label: object) -> str:
    """`label_text`, but the same for numbers that are equal, such as (1, 2) and (1.0, 2.0)."""
    return WHOLE_FLOAT.sub(lambda match: str(int(match[1])), label_text(label))


def parts_key(label: object) -> str:
    """A key that a tuple shares with the label of several columns: (0, 1) with "x=0 & y=1"."""
    if isinstance(label, tuple):
        return BETWEEN_PARTS.join(map(label_key, label))
    parts = label_text(label).split(BETWEEN_PARTS)
    return BETWEEN_PARTS.join(label_key(re.sub("^[^<>=]+=", "", part)) for part in parts)


def _plain(label: object) -> object:
    """The label with Python's own scalars. A float keeps the digits that its precision shows."""
    if isinstance(label, np.ndarray):
        return tuple(map(_plain, label)) if label.ndim else _plain(label[()])
    if type(label) is tuple:
        return tuple(map(_plain, label))
    if isinstance(label, list):
        return list(map(_plain, label))
    if isinstance(label, tuple) and hasattr(label, "_make"):  # a named tuple keeps its names
        return label._make(map(_plain, label))
    if isinstance(label, np.floating):
        return float(str(label))
    return label.item() if isinstance(label, np.integer | np.bool_ | np.str_) else label


def label_list(labels: Any) -> list[Any]:
    """The labels of a sequence, index or coordinate. Floats keep their own precision."""
    labels = labels.to_index() if hasattr(labels, "to_index") else labels
    narrow = str(getattr(labels, "dtype", "")) in ("float16", "float32")
    return list(np.asarray(labels) if narrow else labels)


def as_labels(name: str, labels: Any) -> NDArray[Any]:
    """Distinct labels as an array: integers if they all are, and otherwise text."""
    labels = label_list(labels)
    whole = all(isinstance(label, int | np.integer) for label in labels)
    array = np.array(labels) if whole else np.array(list(map(label_text, labels)), object)
    if len(set(array)) < len(array):
        repeated = Counter(array.tolist()).most_common(1)[0][0]
        raise InputError(f"{name} must hold {len(array)} different labels; {repeated!r} repeats")
    return array


def _labels(name: str, labels: Iterable[Hashable] | None, count: int) -> NDArray[Any]:
    array = np.arange(count) if labels is None else as_labels(name, labels)
    if len(array) != count:
        raise InputError(f"{name} must hold {count} different labels")
    return array
