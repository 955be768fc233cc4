"""NetCDF files that say how they were made, and hold no clock time."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import xarray as xr

from dmfp import __version__
from dmfp.errors import InputError
from dmfp.io.atomic import write_whole

FORMAT_VERSION = 1
FINGERPRINT = "code_fingerprint"


def provenance(settings: Mapping[str, Any], seed: int | None) -> dict[str, Any]:
    """Global attributes. Settings are JSON, since NetCDF has no None, bool or nested values."""
    text = json.dumps(settings, ensure_ascii=False, sort_keys=True, default=lambda x: x.tolist())
    attributes = {"settings": text, "dmfp_version": __version__, "format_version": FORMAT_VERSION}
    if seed is not None:
        attributes["seed"] = seed if seed < 2**63 else str(seed)
    return attributes


def settings_of(dataset: xr.Dataset) -> dict[str, Any]:
    return dict(json.loads(dataset.attrs["settings"]))


def write_dataset(dataset: xr.Dataset, path: Path) -> None:
    write_whole(path, netcdf_bytes(dataset))


def netcdf_bytes(dataset: xr.Dataset) -> bytes:
    unnamed = [name for name in dataset.variables if "long_name" not in dataset[name].attrs]
    if unnamed:
        raise ValueError(f"no long_name on {unnamed}")
    # Built in memory, because HDF5 can crash the process when the disk is full.
    return bytes(_signed(dataset).drop_encoding().to_netcdf(engine="h5netcdf"))


def read_dataset(path: Path) -> xr.Dataset:
    return _supported(xr.load_dataset(path, engine="h5netcdf"), path)


def write_parts(parts: Mapping[int, xr.Dataset], attributes: Mapping[str, Any], path: Path) -> None:
    """Numbered datasets, as the groups of one file."""
    groups = {
        "/": _signed(xr.Dataset(attrs=attributes)),
        **{f"part{n}": part for n, part in parts.items()},
    }
    write_whole(path, xr.DataTree.from_dict(groups).to_netcdf(engine="h5netcdf"))


def read_parts(paths: Sequence[Path]) -> list[xr.Dataset]:
    """The parts of several files, in the order of their numbers."""
    parts = {}
    for path in paths:
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            _supported(tree.to_dataset(), path)
            for name, node in tree.children.items():
                parts[int(name.removeprefix("part"))] = node.to_dataset().compute()
    return [parts[number] for number in sorted(parts)]


def _signed(dataset: xr.Dataset) -> xr.Dataset:
    """A job names the code that it used. Any other file gets the hash of the whole package."""
    if FINGERPRINT in dataset.attrs:
        return dataset
    return dataset.assign_attrs({FINGERPRINT: _package_hash()})


@cache
def _package_hash() -> str:
    sources = sorted(path.read_bytes() for path in Path(__file__).parents[1].rglob("[!.]*.py"))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]


def _supported(dataset: xr.Dataset, path: Path) -> xr.Dataset:
    if dataset.attrs.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise InputError(f"{path} was written by dmfp {dataset.attrs['dmfp_version']}; upgrade")
    return dataset
