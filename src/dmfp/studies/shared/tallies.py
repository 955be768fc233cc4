"""A shard's tally as a dataset and back, to the last bit."""

import numpy as np
import xarray as xr

from dmfp.arrays import Floats
from dmfp.sampling.tally import Run, Tally


def stored(tally: Tally) -> xr.Dataset:
    arrays = {"runs": np.array([(run.first, run.length, run.draws) for run in tally.runs], int)}
    for name in tally.runs[0].sums if tally.runs else ():
        arrays[f"sums_{name}"] = np.stack([run.sums[name] for run in tally.runs])
    for name, pieces in tally.samples.items():
        arrays[f"sample_{name}"] = np.concatenate(pieces)
    return xr.Dataset(
        {
            name: ([f"{name}_{axis}" for axis in range(array.ndim)], array, {"long_name": name})
            for name, array in arrays.items()
            if array.size
        }
    )


def restored(dataset: xr.Dataset) -> Tally:
    def arrays(prefix: str) -> dict[str, Floats]:
        names = [str(name) for name in dataset if str(name).startswith(prefix)]
        return {name.removeprefix(prefix): dataset[name].values for name in names}

    sums = arrays("sums_")
    runs = [
        Run(first, length, draws, {name: sums[name][index] for name in sums})
        for index, (first, length, draws) in enumerate(
            dataset["runs"].values.tolist() if sums else []
        )
    ]
    return Tally(runs, {name: [sample] for name, sample in arrays("sample_").items()})
