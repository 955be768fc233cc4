"""The public MDP and Belief, which add labelled arrays and the constructors that read files."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, Self

from numpy.typing import ArrayLike

from dmfp.api.alignment import model_arguments
from dmfp.io.model_tables import gymnasium_model, read_model
from dmfp.io.tables.columns import Chosen
from dmfp.io.tables.table import Source
from dmfp.logs.belief import Prior, belief_from_log
from dmfp.logs.reading.reader import read_log
from dmfp.models import belief, mdp


class MDP(mdp.MDP):
    """A known Markov decision process. Build one with a `from_` method.

    `from_arrays` matches DataArrays and DataFrames by label, on state, action and next_state.
    """

    @classmethod
    def from_arrays(
        cls,
        transitions: Any,
        rewards: ArrayLike,
        *,
        available: ArrayLike | None = None,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
    ) -> Self:
        arguments = model_arguments(
            states, actions, transitions=transitions, rewards=rewards, available=available
        )
        return super().from_arrays(**arguments)

    @classmethod
    def from_table(
        cls,
        path_or_frame: Source,
        *,
        dead_ends: str | None = None,
        columns: Chosen | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read rows of state, action, next_state, probability, reward and, if wanted, done.

        Rows that repeat a next state add up, and a pair with no rows is unavailable. A state with
        no rows at all is refused, unless `dead_ends` is "terminal". The other arguments are those
        of `Belief.from_log`.
        """
        return cls.from_outcomes(*read_model(path_or_frame, columns, decimal, encoding, dead_ends))

    @classmethod
    def from_gymnasium(cls, env: Any) -> Self:
        """Read a toy-text environment. `terminated` ends the value; time limits are left out."""
        return cls.from_outcomes(*gymnasium_model(env))


class Belief(belief.Belief):
    """A posterior over MDPs. Build one with a `from_` method.

    `from_arrays` matches DataArrays and DataFrames by label, on state, action and next_state.
    """

    @classmethod
    def from_arrays(
        cls,
        alpha: Any,
        reward_mean: ArrayLike,
        reward_sd: ArrayLike,
        *,
        available: ArrayLike | None = None,
        prior: ArrayLike = 0.0,
        reward_law: Any = None,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
    ) -> Self:
        arguments = model_arguments(
            states,
            actions,
            alpha=alpha,
            reward_mean=reward_mean,
            reward_sd=reward_sd,
            available=available,
            prior=prior,
        )
        return super().from_arrays(**arguments, reward_law=reward_law)

    @classmethod
    def from_log(
        cls,
        path_or_frame: Source,
        *,
        dead_ends: str | None = None,
        prior: Prior = None,
        columns: Chosen | None = None,
        decimal: str | None = None,
        encoding: str = "utf-8",
    ) -> Self:
        """Read rows of state, action, reward, next_state and, if wanted, done, count and episode.

        A dead end is entered without `done` and never left: "terminal" makes it worth 0, and
        "unknown" a recording that was cut off. `prior` is "weak", "flat", or an α for every next
        state; by default only what was seen can happen. `columns` maps roles to the names in the
        header, where those are unusual. `decimal` is "." or ",", if a file leaves it in doubt.
        `evidence.assumptions` says what was read and assumed.
        """
        log, facts = read_log(
            path_or_frame, columns=columns, decimal=decimal, encoding=encoding, dead_ends=dead_ends
        )
        built = belief_from_log(log, dead_ends=dead_ends, prior=prior)
        assert built.evidence is not None
        evidence = replace(built.evidence, assumptions={**facts, **built.evidence.assumptions})
        built = replace(built, evidence=evidence)
        return cls(*(getattr(built, field.name) for field in fields(built)))
