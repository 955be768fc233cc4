"""A posterior over MDPs: independent Dirichlet rows and mean rewards (assumptions 1, 2 and 4)."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dmfp.arrays import (
    Floats,
    as_count,
    as_floats,
    broadcast,
    require_nonnegative,
    require_reward_sized,
)
from dmfp.errors import DataWarning, InputError
from dmfp.models.alignment import aligned, model_arguments
from dmfp.models.laws import RewardLaw
from dmfp.models.layouts import Layout, ModelArray, in_standard_layout
from dmfp.models.mdp import MDP
from dmfp.models.model_arrays import (
    Labels,
    available_weights,
    by_pair,
    checked_weights,
    pair_shape,
    pays_by_outcome,
    space_and_rewards,
)
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space
from dmfp.models.transitions import SparseTransitions, reciprocal

if TYPE_CHECKING:
    from scipy.stats.distributions import rv_frozen

    from dmfp.io.tables.columns import Chosen
    from dmfp.io.tables.table import Source
    from dmfp.logs.belief import LogBelief


@dataclass(frozen=True, eq=False)
class Belief:
    """A posterior distribution over MDPs, built by `from_arrays` or `from_log`.

    Each pair's transitions are Dirichlet over its `counts`, plus `prior` on every next state.
    An outcome pays the pair's mean reward ρ plus its own entry in `counts.reward`, which is 0 for
    the prior's outcomes. Unavailable pairs have no outcomes, and zeros in every array.

    Examples
    --------
    >>> import dmfp
    >>> belief = dmfp.Belief.from_arrays(alpha=1, reward_mean=[[1, 0], [0, 2]], reward_sd=0.5)
    >>> belief.concentration.tolist()
    [[2.0, 2.0], [2.0, 2.0]]
    >>> belief.mean_mdp
    MDP(2 states, 2 actions)
    """

    space: Space
    counts: Outcomes
    prior: Floats  # [state, action]
    reward_mean: Floats  # [state, action]
    reward_sd: Floats  # [state, action]
    reward_law: RewardLaw = field(default_factory=RewardLaw)

    @classmethod
    def from_arrays(
        cls,
        alpha: ModelArray,
        reward_mean: ModelArray,
        reward_sd: ArrayLike,
        *,
        available: ArrayLike | None = None,
        prior: ArrayLike = 0.0,
        reward_law: "rv_frozen | None" = None,
        states: Labels | None = None,
        actions: Labels | None = None,
        layout: Layout | None = None,
    ) -> Self:
        """Build a belief from Dirichlet parameters and the posterior of each mean reward.

        DataArrays, DataFrames and Series are matched by label, on state, action and next_state.

        Parameters
        ----------
        alpha : float, array, sparse matrix or list of sparse matrices
            The Dirichlet parameters: one number for every transition, which is never expanded,
            or any form that the transitions of `MDP.from_arrays` may have. A zero rules that
            transition out.
        reward_mean : array
            The posterior mean of each mean reward, in any form that the rewards of
            `MDP.from_arrays` may have. With a scalar `alpha`, its shape sets the model's size.
        reward_sd : float, array [state] or array [state, action]
            The posterior standard deviation of each mean reward; not the noise of one reward.
        available : array of bool [state, action], optional
            The actions that exist. Entries of the other pairs are ignored.
        prior : float or array [state, action], default 0
            Added to `alpha` for every next state, without making a sparse `alpha` dense.
        reward_law : frozen SciPy distribution, optional
            The shape of each mean reward's posterior, Gaussian by default. Its own mean and
            variance are ignored.
        states, actions : sequence, optional
            Labels. By default they are those of a labelled input, or else 0, 1, …
        layout : {"state_first", "action_first", "action_last"}, optional
            The axes of unlabelled arrays that have three, as in `MDP.from_arrays`.

        Returns
        -------
        Belief
            With independent rows and mean rewards.

        Examples
        --------
        >>> import dmfp
        >>> counts = [[[8, 2], [1, 3]], [[5, 5], [0, 4]]]
        >>> belief = dmfp.Belief.from_arrays(counts, [[1, 0], [0, 2]], reward_sd=0.1, prior=0.5)
        >>> dmfp.solve(belief.mean_mdp, discount=0.9).v.values.round(1)
        array([15.4, 17.8])
        """
        alpha, reward_mean = in_standard_layout(
            layout, ("alpha", "reward_mean"), alpha, reward_mean
        )
        states, actions, (alpha, reward_mean, reward_sd, available, prior) = model_arguments(
            states,
            actions,
            alpha=alpha,
            reward_mean=reward_mean,
            reward_sd=reward_sd,
            available=available,
            prior=prior,
        )
        floor = as_floats("prior", prior)
        require_nonnegative("prior", floor)
        weights: Any
        if sparse.issparse(alpha) or np.ndim(alpha):
            weights = checked_weights("alpha", alpha)
            shape = pair_shape(weights)
        else:
            require_nonnegative("alpha", as_floats("alpha", alpha))
            floor = floor + as_floats("alpha", alpha)
            shape = _shape_of_rewards(reward_mean, reward_sd)
            weights = sparse.csr_array((shape[0] * shape[1], shape[0]))
        space, mean = space_and_rewards(
            "reward_mean", reward_mean, shape, available, states, actions
        )
        weights, _ = available_weights("alpha", weights, space)
        weights = Outcomes.from_sparse(weights) if sparse.issparse(weights) else weights
        floor = broadcast("prior", floor, shape) * space.available
        sd = np.where(space.available, by_pair("reward_sd", reward_sd, shape), 0.0)
        require_nonnegative("reward_sd", sd)
        require_reward_sized("reward_sd", sd)

        if pays_by_outcome(mean):
            counts = _with_prior_listed(weights, floor).paying(mean)
            floor, mean = np.zeros(space.shape), np.zeros(space.shape)
        elif isinstance(weights, Outcomes):
            counts = weights
        else:
            # Counts plus a constant are stored as such, which keeps them sparse.
            least = weights.min(axis=-1)
            counts, floor = Outcomes.from_dense(weights - least[..., None]), floor + least

        empty = space.available & (counts.total(counts.weight) + floor == 0)
        if empty.any():
            raise InputError(
                f"alpha is zero for every next state of {space.name_pair(empty)}; "
                "give it a successor, or make the action unavailable"
            )
        inert = (mean == 0) & (sd == 0) & ((floor == 0) | (len(floor) == 1))
        space = replace(space, terminal=counts.absorbing() & inert.all(axis=-1))
        return cls(space, counts, floor, mean, sd, RewardLaw.create(reward_law, space.shape))

    @staticmethod
    def from_log(
        source: "Source",
        *,
        dead_ends: str | None = None,
        prior: str | float | None = None,
        columns: "Chosen | None" = None,
        bins: Mapping[str, int | Sequence[float]] | None = None,
        rewards: float | Mapping[Any, float] | None = None,
        step: float | str | timedelta | None = None,
        date_format: str | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> "LogBelief":
        """Build the belief that a log of transitions, or a panel of visits, supports.

        Parameters
        ----------
        source : path, DataFrame, Arrow table or dict of arrays
            The log. A file is CSV, Parquet, Arrow, Excel, JSON lines or `.npz`. Without a
            next-state column, the next state is that of the episode's next row. Without an
            action column, the log is a Markov chain.
        dead_ends : {"terminal", "unknown"}, optional
            What a state means that is entered without `done` and never left: the process ends
            there, or the recording was cut off.
        prior : {"weak", "flat"} or float, optional
            A Dirichlet weight on every next state. By default only what was seen can happen.
        columns : mapping, optional
            The column of each role whose name is unusual, such as ``{"time": "visit"}``. The roles
            are state, action, reward, cost, next_state, done, truncated, count, episode and time.
            A state, episode or time may be a list of columns.
            None turns a role off.
        bins : mapping, optional
            For a column of measurements, its inner edges, closed on the right, or a number of
            equally full bins: ``{"score": [1, 2, 4], "age": 5}``.
        rewards : float or mapping, optional
            Paid on each step from a state, in place of a reward column.
        step : "row", float, str or timedelta, optional
            The length of a step where a panel's rows are unequally spaced: "row" counts rows. A
            number in the time column's unit, or a duration such as "30D", lays a grid and carries
            the last state forward.
        date_format : str, optional
            The time column's format, such as "%d/%m/%Y", where day and month are in doubt.
        decimal : {".", ","}, optional
            The decimal mark, where a file leaves it in doubt.
        encoding : str
            Of a text file.

        Returns
        -------
        Belief
            Its `evidence.assumptions` says what was read and assumed.

        Warns
        -----
        DataWarning
            For each thing in the log that may not have been read as it was meant.

        Examples
        --------
        >>> import dmfp
        >>> visits = {
        ...     "id": [1, 1, 1, 2, 2],
        ...     "year": [2020, 2021, 2022, 2020, 2021],
        ...     "state": ["well", "ill", "dead", "well", "dead"],
        ... }
        >>> belief = dmfp.Belief.from_log(visits, rewards=1, dead_ends="terminal")
        >>> dmfp.solve(belief.mean_mdp, discount=1).v.sel(state="well").item()
        1.5
        """
        from dmfp.logs.belief import belief_from_log
        from dmfp.logs.reading.reader import read_log

        log = read_log(
            source,
            dead_ends=dead_ends,
            columns=columns,
            bins=bins,
            rewards=rewards,
            step=step,
            date_format=date_format,
            decimal=decimal,
            encoding=encoding,
        )
        belief = belief_from_log(log, dead_ends=dead_ends, prior=prior)
        for note in log.reading.notes:
            warnings.warn(note, DataWarning, stacklevel=2)
        return belief

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Belief":
        """Read a belief that `save` or the workflow wrote.

        Parameters
        ----------
        path : path
            A NetCDF file, such as ``results/paper/belief.nc``.

        Returns
        -------
        Belief
            It gives the same results as the one that was saved.

        Examples
        --------
        >>> import dmfp, pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "belief.nc")
        ...     dmfp.Belief.from_arrays(1.0, [[0.0, 1.0]], 0.5).save(path)
        ...     dmfp.Belief.load(path).reward_mean.tolist()
        [[0.0, 1.0]]
        """
        from dmfp.io.netcdf import read_dataset
        from dmfp.logs.stored_belief import stored_belief

        file = Path(path).expanduser()
        try:
            dataset = read_dataset(file)
        except OSError:
            fault = "cannot be read as NetCDF" if file.exists() else "does not exist"
            raise InputError(f"{path} {fault}; write a belief with belief.save(path)") from None
        return stored_belief(dataset, path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the belief to a NetCDF file, for `Belief.load` or a config's ``kind: file``.

        Parameters
        ----------
        path : path
            The file, which is replaced whole or not at all. That of a log's belief holds the rows.

        Examples
        --------
        >>> import dmfp, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     dmfp.Belief.from_arrays(1.0, [[0.0, 1.0]], 0.5).save(f"{folder}/belief.nc")
        """
        from dmfp.io.netcdf import write_dataset
        from dmfp.logs.stored_belief import belief_dataset

        write_dataset(belief_dataset(self), Path(path).expanduser())

    def update(
        self, rows: "Source", *, reward_noise: ArrayLike | None = None, **reading: Any
    ) -> "Belief":
        """Return the belief after further transitions. This one stays as it is.

        A log's belief becomes that of the joined log. Otherwise each row adds 1 to its Dirichlet
        parameter, and the mean rewards follow Bayes' rule for Gaussian noise. With another
        `reward_law`, their mean and sd are exact for this update, and the shape is kept.

        Parameters
        ----------
        rows : path, DataFrame, Arrow table or dict of arrays
            A log, as `from_log` takes it. Only a log's belief can gain states or actions.
        reward_noise : float or array [state, action], optional
            The sd of an observed reward about its mean. By default it is estimated from the rows.
            A log's belief always estimates it.
        **reading
            Arguments of `from_log` that say how to read the rows, such as `columns`. A log's
            belief remembers its own, so only `columns`, `decimal` and `encoding` may differ.

        Returns
        -------
        Belief

        Examples
        --------
        >>> import dmfp
        >>> belief = dmfp.Belief.from_arrays(1.0, [[0.0], [0.0]], 1.0)
        >>> rows = {"state": [0], "action": [0], "reward": [3.0], "next_state": [1]}
        >>> belief.update(rows, reward_noise=1.0).reward_mean.tolist()
        [[1.5], [0.0]]
        """
        from dmfp.logs.observations import observations
        from dmfp.logs.reading.reader import read_log
        from dmfp.models.updating import updated

        noise = None
        if reward_noise is not None:
            noise = as_floats("reward_noise", reward_noise)
            if noise.ndim:
                noise = aligned("reward_noise", reward_noise, self.space, ("state", "action"))
            require_nonnegative("reward_noise", noise)
            noise = np.broadcast_to(noise, self.space.shape).ravel()
        log = read_log(rows, **reading)
        for note in log.reading.notes:
            warnings.warn(note, DataWarning, stacklevel=2)
        return updated(self, observations(log, self), noise)

    def sample(self, seed: int = 0) -> MDP:
        """Draw one MDP from the belief.

        Parameters
        ----------
        seed : int
            The same seed gives the same MDP.

        Returns
        -------
        MDP
            With the belief's labels, drawn transitions, and each pair's drawn mean reward.

        Examples
        --------
        >>> import dmfp
        >>> belief = dmfp.Belief.from_arrays(1.0, [[0.0, 1.0], [2.0, 3.0]], 0.0)
        >>> dmfp.solve(belief.sample(seed=7), discount=0).v.values.tolist()
        [1.0, 3.0]
        """
        from dmfp.sampling.draws import Sampler
        from dmfp.sampling.variates import generator

        drawn = Sampler(self).draw(generator(as_count("seed", seed)), 1)
        rewards = np.ascontiguousarray(drawn.rewards(self.reward_sd)[0])
        return MDP(self.space, drawn.transitions.in_double_precision(), rewards)

    @cached_property
    def concentration(self) -> Floats:
        """α₀, the sum of each pair's Dirichlet parameters."""
        return self.counts.total(self.counts.weight) + self.prior * len(self.prior)

    @cached_property
    def mean_mdp(self) -> MDP:
        """The plug-in model, P̄ and the mean rewards."""
        paid = self.counts.total(self.counts.weight * self.counts.reward)
        rewards = self.reward_mean + paid * reciprocal(self.concentration)
        return MDP(self.space, SparseTransitions.from_outcomes(self.counts, self.prior), rewards)

    def return_moment(self, values: Floats, discount: float, order: int = 2) -> Floats:
        """The second or third central moment of y = r + discount * V(s') under P̄, for each pair."""
        counts, share = self.counts, reciprocal(self.concentration)
        listed, anywhere = counts.returns(values, discount), discount * values
        mean = (counts.total(counts.weight * listed) + self.prior * anywhere.sum()) * share
        moment = counts.total(counts.weight * (listed - counts.of_pair(mean)) ** order)
        if self.prior.any():
            gap, spread = anywhere.mean() - mean, anywhere - anywhere.mean()
            second, third = np.mean(spread**2), np.mean(spread**3)
            shifted = second + gap**2 if order == 2 else third + 3 * second * gap + gap**3
            moment += self.prior * len(values) * shifted
        return moment * share

    def return_cumulant(self, values: Floats, discount: float, order: int = 2) -> Floats:
        """The second or third cumulant [state, action] of Σ P y over each pair's Dirichlet row P.

        Here y = r + discount * V(s'), with the `values` V held fixed.
        """
        moment = self.return_moment(values, discount, order)
        return dirichlet_cumulant(moment, self.concentration, order)

    def step_variance(self, values: Floats, discount: float) -> Floats:
        """The posterior variance [state, action] of one Bellman backup of fixed `values`."""
        return self.reward_sd**2 + self.return_cumulant(values, discount)

    def __repr__(self) -> str:
        states, actions = self.space.shape
        size = f"{states:,} state{'s' * (states != 1)}, {actions:,} action{'s' * (actions != 1)}"
        if self.space.terminal.any():
            size += f", {self.space.terminal.sum():,} terminal"
        return f"Belief({'; '.join([size, *self._contents()])})"

    def _contents(self) -> list[str]:
        """What the belief holds, in a few words for each part."""

        def span(values: Floats) -> str:
            live = values[self.space.live] if self.space.live.any() else values
            return " to ".join(dict.fromkeys(f"{end:.3g}" for end in (live.min(), live.max())))

        counts = f"counts of {self.counts.weight.sum():,.6g} on {len(self.counts):,} outcomes"
        law = "Gaussian" if self.reward_law.gaussian else self.reward_law.distribution.dist.name
        return [
            *[f"alpha {span(self.prior)} on every next state"] * bool(self.prior.any()),
            *[counts] * bool(len(self.counts)),
            f"mean rewards {span(self.mean_mdp.rewards)}, {law} with sd {span(self.reward_sd)}",
        ]


def dirichlet_cumulant(moment: Floats | float, concentration: Floats, order: int = 2) -> Floats:
    """The second or third cumulant of Σ P y, where P is Dirichlet with total `concentration` α₀.

    `moment` is the central moment cₙ of y under the mean of P. The variance is c₂ / (α₀ + 1), and
    the third cumulant 2 c₃ / ((α₀ + 1)(α₀ + 2)).
    """
    if order == 2:
        return moment / (concentration + 1)
    return 2 * moment / ((concentration + 1) * (concentration + 2))


def _shape_of_rewards(reward_mean: ArrayLike, reward_sd: ArrayLike) -> tuple[int, int]:
    shape = as_floats("reward_mean", reward_mean).shape or as_floats("reward_sd", reward_sd).shape
    if len(shape) not in (2, 3):
        raise InputError(
            f"reward_mean has shape {shape}; with a scalar alpha it sets the size of the model, "
            "so it must be (states, actions) or (states, actions, states)"
        )
    return shape[0], shape[1]


def _with_prior_listed(weights: Floats | Outcomes, prior: Floats) -> Outcomes:
    """List the prior's outcomes too, since each has a reward of its own."""
    if isinstance(weights, Outcomes):
        if not prior.any():
            return weights
        listed, weights = weights, np.zeros((*prior.shape, len(prior)))
        np.add.at(weights.reshape(prior.size, -1), (listed.pair, listed.next_state), listed.weight)
    return Outcomes.from_dense(weights + prior[..., None])
