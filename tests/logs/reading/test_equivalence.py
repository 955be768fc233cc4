"""The same runs give the same transitions and the same values, however they are written down."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from reading_checks import logged_value, tally

import dmfp
from dmfp.logs.reading.reader import read_log

SEEDS = range(6)
STEP = ["state", "action", "reward", "next_state", "done"]
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "arrow": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(
        path, orient="records", lines=True, date_format="iso"
    ),
    "npz": lambda frame, path: np.savez(path, **{name: frame[name].to_numpy() for name in frame}),
}


def runs(seed, cut_off=0.3):
    """Monthly runs as pairs and as a panel, which has one more row where a run is cut off."""
    rng, pairs, panel = np.random.default_rng(seed), [], []
    for run in range(25):
        length, ends = rng.integers(1, 8), rng.random() >= cut_off
        states = np.append(rng.integers(0, 2), rng.integers(0, 4, length))
        dates = pd.date_range(f"2023-{rng.integers(1, 13)}-01", periods=length + 1, freq="MS")
        for t in range(length + (not ends)):
            row = {"id": run, "date": dates[t], "state": states[t], "action": rng.integers(0, 2)}
            row |= {"reward": rng.integers(-4, 5) / 4, "done": ends and t == length - 1}
            panel.append(row)
            pairs += [row | {"next_state": states[t + 1]}] if t < length else []
    return pd.DataFrame(pairs), pd.DataFrame(panel)


def assert_same(source, pairs, **settings):
    """`pairs` is tallied here, so that the reader is not compared with itself alone."""
    expected = Counter(
        (str(state), str(action), reward, None if done else str(following))
        for state, action, reward, following, done in pairs[STEP].itertuples(index=False)
    )
    assert tally(read_log(source, **settings)) == expected
    values = [logged_value(dmfp.Belief.from_log(source, **settings), 0.9)]
    values.append(logged_value(dmfp.Belief.from_log(pairs), 0.9))
    assert values[0] == pytest.approx(values[1], abs=1e-9)


def shuffled(frame, seed):
    return frame.sample(frac=1, random_state=seed, ignore_index=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_as_a_panel_or_as_pairs_in_any_order(seed):
    pairs, panel = runs(seed)
    for frame in (pairs, panel):
        assert_same(shuffled(frame, seed), pairs)
        once, again = read_log(frame), read_log(shuffled(frame, seed))
        for name in ("state", "action", "reward", "episode", "time"):
            assert np.array_equal(getattr(once, name), getattr(again, name))
    assert_same(panel.drop(columns="date"), pairs)
    assert_same(shuffled(panel, seed), pairs, step="1M")


@pytest.mark.parametrize("seed", SEEDS)
def test_without_the_rows_that_a_grid_carries_forward(seed):
    pairs, panel = (frame.assign(action=0, reward=1.0) for frame in runs(seed))
    inner = (panel.id.diff() == 0) & (panel.id.diff(-1) == 0)
    changes = panel[~inner | (panel.state.diff() != 0)].drop(columns="reward")
    assert len(changes) < len(panel)
    assert_same(shuffled(changes, seed), pairs, step="1M", rewards=1)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("keys", "name"), [([], "count"), ([], "n"), (["id"], "count")])
def test_merged_into_counts(seed, keys, name):
    pairs, _ = runs(seed, cut_off=0)
    assert_same(pairs.groupby(keys + STEP).size().rename(name).reset_index(), pairs)


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("seed", SEEDS[:2])
def test_in_each_file_format(tmp_path, suffix, seed):
    pairs, panel = runs(seed)
    for frame in (pairs, panel):
        WRITERS[suffix](shuffled(frame, seed), path := tmp_path / f"log.{suffix}")
        assert_same(path, pairs)


@pytest.mark.parametrize("seed", SEEDS[:3])
def test_as_arrays_or_an_arrow_table(seed):
    pairs, panel = runs(seed)
    names = {"state": "observations", "action": "actions", "reward": "rewards", "done": "terminals"}
    arrays = {name: panel[role].to_numpy() for role, name in names.items()}
    assert_same(arrays | {"timeouts": (panel.id.diff(-1) != 0) & ~panel.done}, pairs)
    assert_same(pa.table(panel), pairs)
