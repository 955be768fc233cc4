"""A study's work, cut into tasks that carry their coordinates, and put together on them."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import xarray as xr

from dmfp.errors import InputError
from dmfp.schema import Label
from dmfp.studies.shared.common import along


@dataclass(frozen=True)
class Task:
    """One cell of a study: where its result belongs, and how to compute it.

    Any shard may run it, so `compute` must take its seed from the settings and the coordinates.
    """

    coords: Mapping[str, Label]
    compute: Callable[[], xr.Dataset]

    def __call__(self) -> xr.Dataset:
        """The result, with the coordinates as JSON in its `task` attribute."""
        coords = json.dumps(dict(self.coords), default=lambda label: label.item())
        return self.compute().assign_attrs(task=coords)


def crossed(
    function: Callable[..., xr.Dataset], /, *arguments: Any, **axes: Iterable[Label]
) -> list[Task]:
    """A task for each combination of labels, which calls `function(*arguments, *labels)`.

    >>> tasks = crossed(lambda n, law: xr.Dataset({"twice": 2 * n}), states=[5, 8], law=["beta"])
    >>> assemble([task() for task in tasks], "states", "law").twice.values.tolist()
    [[10], [16]]
    """
    return [
        Task(dict(zip(axes, labels, strict=True)), partial(function, *arguments, *labels))
        for labels in product(*axes.values())
    ]


def assemble(results: Sequence[xr.Dataset], *dims: str) -> xr.Dataset:
    """Stack the results of the tasks whose coordinates are exactly `dims`, on those dimensions.

    Other results are left out, so a study may have several tables. Labels stand in the order in
    which they first appear. A cell that no task filled is NaN.
    """
    cells = {}
    for result in results:
        coords = json.loads(result.attrs["task"])
        if coords.keys() == set(dims):
            labels = tuple(coords[dim] for dim in dims)
            if labels in cells:
                raise InputError(f"two tasks have the coordinates {coords}")
            cells[labels] = result.copy()
            del cells[labels].attrs["task"]
    if not cells:
        raise ValueError(f"no task has the coordinates {dims}")
    order = {dim: list(dict.fromkeys(cell[n] for cell in cells)) for n, dim in enumerate(dims)}
    return _stacked(cells, dims).sel(order)


def _stacked(cells: Mapping[tuple[Label, ...], xr.Dataset], dims: Sequence[str]) -> xr.Dataset:
    if not dims:
        return cells[()]
    groups: dict[Label, dict[tuple[Label, ...], xr.Dataset]] = {}
    for labels, cell in cells.items():
        groups.setdefault(labels[0], {})[labels[1:]] = cell
    return along(dims[0], list(groups), [_stacked(group, dims[1:]) for group in groups.values()])
