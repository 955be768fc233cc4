"""From the scores of single logs to the figures by which advice is judged."""

import numpy as np
import xarray as xr

from dmfp.arrays import Booleans, Floats

OURS = "dmfp"
NOT_RIVALS = (OURS, "usual")
MEASURES = ("mean", "tail", "harmed")
ENTRANTS = ("ours", "best_rival", "tuned_rivals")
TAIL = 0.05
ROUNDING = 1e-9
RESAMPLES = 100


def measures(scores: Floats) -> Floats:
    """[measure, …, advisor] from scores […, log, advisor]."""
    logs = scores.shape[-2]
    # The worst 5% need not be a whole number of logs.
    weights = np.clip(TAIL * logs - np.arange(logs), 0, 1) / (TAIL * logs)
    tail = weights @ np.sort(scores, axis=-2)
    return np.array([scores.mean(axis=-2), tail, (scores < -ROUNDING).mean(axis=-2)])


def scored_worlds(data: xr.Dataset) -> xr.Dataset:
    """Without the worlds in which no action matters."""
    return data.sel(world=data["score"].notnull().any(["size", "log", "advisor"]))


def parts(data: xr.Dataset) -> dict[str, Floats]:
    """Scores [world, size, log, advisor] of the development worlds, the blind ones, and all."""
    data = scored_worlds(data)
    scores = data["score"].transpose("world", "size", "log", "advisor").values
    blind = data["blind"].values == 1
    found = {"development": scores[~blind], "blind": scores[blind], "all": scores}
    return {name: part for name, part in found.items() if len(part)}


def is_rival(data: xr.Dataset) -> Booleans:
    return ~np.isin(data["rule"].values, NOT_RIVALS)


def best_rival(cells: Floats, rivals: Booleans) -> int:
    """The one advisor with the best mean score, from measures [measure, world, size, advisor]."""
    return int(np.where(rivals, cells[0].mean(axis=(0, 1)), -np.inf).argmax())


def entrants(cells: Floats, rivals: Booleans, best: int) -> Floats:
    """[entrant, measure, world, size]. Tuned rivals are picked afterwards for each figure."""
    theirs = cells[..., rivals]
    tuned = np.concatenate([theirs[:2].max(axis=-1), theirs[2:].min(axis=-1)])
    return np.array([cells[..., 0], cells[..., best], tuned])


def standings(data: xr.Dataset, rng: np.random.Generator) -> xr.Dataset:
    """Each entrant's measures, averaged over the worlds and sizes of each part."""
    rivals, logs, found = is_rival(data), data.sizes["log"], parts(data)
    figures, errors, names = [], [], []
    for scores in found.values():
        best = best_rival(measures(scores), rivals)
        samples = [np.arange(logs), *rng.integers(logs, size=(RESAMPLES, logs))]
        cells = [entrants(measures(scores[:, :, sample]), rivals, best) for sample in samples]
        averages = np.mean(cells, axis=(-2, -1))
        figures.append(averages[0])
        errors.append(averages[1:].std(axis=0, ddof=1))
        names.append(str(data["advisor"].values[best]))
    dims = ("part", "entrant", "measure")
    return xr.Dataset(
        {"standing": (dims, figures), "standing_se": (dims, errors), "best_rival": ("part", names)},
        {"part": list(found), "entrant": list(ENTRANTS), "measure": list(MEASURES)},
    )
