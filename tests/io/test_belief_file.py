from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from statistics_checks import assert_within_errors

import dmfp
from dmfp.models.environments import garnet, grid
from dmfp.models.learned import isotropic_belief, learned_belief

FORMAT_1 = Path(__file__).parents[1] / "cases" / "belief_format_1.nc"


def labelled(rng):
    alpha, rewards = rng.random((2, 3, 2, 3))
    labels = {"states": ["01", "1", "é, <b>"], "actions": [7, -2]}
    available = [[1, 1], [0, 1], [1, 1]]
    return dmfp.Belief.from_arrays(alpha, rewards, 0.3, available=available, **labels)


def frozen_lake(rng):
    environment = pytest.importorskip("gymnasium").make("FrozenLake-v1")
    return learned_belief(dmfp.MDP.from_gymnasium(environment), 9, rng, prior=0.01)


BELIEFS = {
    "flat": lambda rng: isotropic_belief(4, 2, rng),
    "labelled": labelled,
    "weak prior": lambda rng: learned_belief(garnet(60, 2, 3, rng), 5, rng, prior=1 / 60),
    "terminal states": lambda rng: learned_belief(grid(3), 6, rng),
    "endings": frozen_lake,
    "plain law": lambda rng: isotropic_belief(3, 2, rng, reward_law=stats.expon()),
    "law by pair": lambda rng: isotropic_belief(
        3, 2, rng, reward_law=stats.beta(1 + rng.random((3, 2)), b=5, scale=2)
    ),
}


@pytest.mark.parametrize("kind", BELIEFS)
def test_a_loaded_belief_gives_the_same_results(kind, rng, tmp_path):
    belief = BELIEFS[kind](rng)
    belief.save(tmp_path / "belief.nc")
    loaded = dmfp.Belief.load(str(tmp_path / "belief.nc"))
    assert repr(loaded) == repr(belief)
    xr.testing.assert_identical(
        *(dmfp.posterior(b, discount=0.9, draws=5) for b in (belief, loaded))
    )


@pytest.mark.parametrize("kind", BELIEFS)
def test_sampled_mdps_have_the_posteriors_values(kind, rng):
    belief, count = BELIEFS[kind](rng), 60
    values = xr.concat([dmfp.solve(belief.sample(n), discount=0.7).v for n in range(count)], "draw")
    posterior = dmfp.posterior(belief, discount=0.7, draws=1000)
    se = posterior.v_sd * np.sqrt(1 / count + 1 / 1000)
    assert_within_errors(values.mean("draw"), posterior.v_mean, se)
    assert ((values.std("draw") > 0) == (posterior.v_sd > 0)).all()
    assert (dmfp.solve(belief.sample(seed=3), discount=0.7).v == values[3]).all()


def test_a_law_of_ones_own_is_stored_as_a_table(rng, tmp_path):
    class Wedge(stats.rv_continuous):
        def _cdf(self, x):
            return x**2

        def _ppf(self, level):
            return np.sqrt(level)

    belief = isotropic_belief(2, 3, rng, reward_law=Wedge(a=0, b=1, name="beta")())
    belief.save(tmp_path / "belief.nc")
    both = (belief, dmfp.Belief.load(tmp_path / "belief.nc"))
    means = [dmfp.posterior(each, discount=0.5, method="dmfp").q_mean for each in both]
    np.testing.assert_allclose(*means, atol=1e-4)


def test_a_belief_of_format_1_loads():
    belief, stored = dmfp.Belief.load(FORMAT_1), xr.load_dataset(FORMAT_1)
    built = dmfp.Belief.from_arrays(0.5, stored.reward_mean.values, 2.0)
    xr.testing.assert_equal(*(dmfp.posterior(b, discount=0.9, draws=5) for b in (belief, built)))


def test_other_files_are_refused(tmp_path):
    (tmp_path / "log.csv").write_text("state,action\n")
    dmfp.posterior(dmfp.Belief.load(FORMAT_1), discount=0, draws=2).to_netcdf(tmp_path / "q.nc")
    for name, message in {"log.csv": "NetCDF", "q.nc": "no belief", "gone": "not exist"}.items():
        with pytest.raises(dmfp.InputError, match=message):
            dmfp.Belief.load(tmp_path / name)


def test_the_repr_says_what_a_belief_holds():
    belief = dmfp.Belief.from_arrays(0.5, [[0, 1], [2, 3]], 2.0, reward_law=stats.laplace())
    assert repr(belief) == (
        "Belief(2 states, 2 actions; alpha 0.5 on every next state; "
        "mean rewards 0 to 3, laplace with sd 2)"
    )
    learned = learned_belief(grid(2), 10, np.random.default_rng(0))
    assert "1 terminal; counts of 160 on" in repr(learned)
