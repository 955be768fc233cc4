"""The belief that a log supports: each pair is Dirichlet over the outcomes that were seen."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from dmfp.arrays import Booleans, Floats, as_number
from dmfp.errors import DataWarning, InputError
from dmfp.io.tables.labels import MAX_PAIRS
from dmfp.logs.evidence import Coverage, Evidence
from dmfp.logs.grouped import Grouped
from dmfp.logs.log import Log
from dmfp.logs.rows import Rows
from dmfp.logs.starts import start_counts
from dmfp.logs.transitions import CUT_OFF, LoggedTransitions
from dmfp.models.belief import Belief
from dmfp.models.mdp import MDP
from dmfp.models.outcomes import Outcomes
from dmfp.models.space import Space
from dmfp.models.transitions import reciprocal
from dmfp.solvers.graph import Graph
from dmfp.solvers.objective import Objective

if TYPE_CHECKING:
    from dmfp.io.tables.table import Source

MAX_ENDINGS_MISSED = 7  # at the log's own rate of ending; seeing none of 7 has a chance of 0.001

PriorChoice = str | float | None


@dataclass(frozen=True, eq=False, repr=False)
class LogBelief(Belief):
    """The belief of a log, which keeps the rows that its error bars and checks need."""

    evidence: Evidence = field(kw_only=True)
    # What was found of the logged policy, by discount, horizon and temperature.
    baselines: dict[Any, Any] = field(init=False, default_factory=dict)

    @classmethod
    def of(cls, space: Space, evidence: Evidence, prior: Floats) -> "LogBelief":
        seen = evidence.transitions
        followed = seen.followed
        # Cut-off rows move the pair's mean reward; each outcome keeps its lead over the others.
        columns = (seen.pair, seen.target, seen.count, seen.lead)
        counts = Outcomes.create(space.shape, *(column[followed] for column in columns))
        return cls(space, counts, prior, seen.mean_reward, np.zeros(space.shape), evidence=evidence)

    def update(
        self, rows: "Source", *, reward_noise: ArrayLike | None = None, **reading: Any
    ) -> "LogBelief":
        """The belief of the joined log; see `Belief.update`."""
        from dmfp.logs.stored_belief import joined_belief

        if reward_noise is not None:
            raise InputError("a log's belief estimates the noise from its rows; drop reward_noise")
        joined = joined_belief(self, rows, reading)
        for note in joined.evidence.log.reading.notes:
            warnings.warn(note, DataWarning, stacklevel=2)
        return joined

    def sample(self, seed: int = 0) -> MDP:
        """One MDP, whose rewards are as uncertain as the rows leave them; see `Belief.sample`."""
        from dmfp.logs.uncertainty.optimum import widened
        from dmfp.logs.uncertainty.plugin import PluginPolicy

        return widened(PluginPolicy(self, Objective(0.0))).sample(seed)

    def _contents(self) -> list[str]:
        held = self.evidence.coverage
        episodes = "" if held.episodes is None else f" in {held.episodes:,} episodes"
        pairs = f"{held.pairs_seen:,} of {held.pairs_seen + held.pairs_never_seen:,} pairs seen"
        return [
            f"a log of {held.transitions:,} transitions{episodes}",
            f"{pairs}, a median of {held.median_visits:,g} times",
            *([] if held.prior == "none" else [f"prior {held.prior}"]),
        ]

    def with_transitions(self, transitions: LoggedTransitions) -> "LogBelief":
        return self.of(self.space, replace(self.evidence, transitions=transitions), self.prior)

    def valued_by(self, objective: Objective) -> "LogBelief":
        """Itself, unless the objective needs an end that the rows are too few to show."""
        return self._ending if objective.episodic else self

    @cached_property
    def _ending(self) -> "LogBelief":
        """One more row, which ends, for each state that a recording may have left unfinished.

        A recording that is cut off while it stays in a rare state makes that state look endless.
        """
        seen, graph = self.evidence.transitions, Graph(self.mean_mdp)
        trapped = graph.trapped(self.space.live)
        if not trapped.any():
            return self
        endings = seen.count[np.append(self.space.terminal, [True, False])[seen.target]].sum()
        rows = seen.visits.sum(axis=-1)
        rare = trapped & (endings > 0) & (rows * endings < MAX_ENDINGS_MISSED * rows.sum())
        ended = graph.looping & rare[:, None]
        return self.with_transitions(seen.with_endings(logged_policy(self)[0] * ended))


def belief_from_log(
    log: Log, *, dead_ends: str | None = None, prior: PriorChoice = None
) -> LogBelief:
    """Build the belief, whose `evidence.assumptions` says what was assumed.

    A dead end is entered without `done` and never left. As "terminal" it is worth 0. As "unknown",
    the default where there is a `done` column, the rows into it inform only the reward.
    `prior` is an α on every next state of each logged pair: "weak" is 1/N, and "flat" is 1.
    """
    if dead_ends not in (None, "terminal", "unknown"):
        raise InputError(f'dead_ends is {dead_ends!r}; choose "terminal" or "unknown"')
    _alpha(prior, 1)
    states, actions = int(np.count_nonzero(np.bincount(log.state))), len(log.actions)
    _require_size(states, actions)
    if not states or (log.count is not None and not log.count.any()):
        raise InputError("the log has no transitions")
    rows = Grouped.of(log)
    if dead_ends is None and log.done is None and rows.dead_ends.any():
        labels = Space(log.states, log.actions, None, None)
        raise InputError(
            f"the log enters {labels.name_states(rows.dead_ends)} but never leaves, and has no "
            'done column to say why; set dead_ends to "terminal" if the process ends there, '
            'or to "unknown" if the recording was cut off'
        )
    terminal = rows.dead_ends & (dead_ends == "terminal")
    acts = (rows.left > 0) & ~rows.absorbing  # if none does, the log is worth 0, not empty
    if (log.done is None or dead_ends == "terminal") and not _alpha(prior, 1) and acts.any():
        terminal |= rows.absorbing
    return _belief(log, rows, terminal, prior)


def _belief(log: Log, rows: Grouped, terminal: Booleans, prior: PriorChoice) -> LogBelief:
    """The belief, once it is settled which of the log's labels are `terminal`."""
    kept = rows.continuing(terminal)
    if not (kept & ~terminal).any():
        raise InputError(
            "nothing is left to value: every path through the log stops at a state that it never "
            'leaves; mark the ends in a done column, or set dead_ends to "terminal"'
        )
    shape = (int(kept.sum()), len(log.actions))
    _require_size(*shape)
    position = np.append(np.cumsum(kept) - 1, shape[0])
    pair = position[rows.state] * shape[1] + rows.action
    followed = np.append(kept, True)[rows.target] & kept[rows.state]
    available = np.zeros(shape, bool)
    available.ravel()[pair[followed]] = True
    used = kept[rows.state] & available.ravel()[pair]
    target = np.where(followed, position[rows.target], CUT_OFF)
    columns = (pair, target, rows.count, rows.reward, rows.scatter)
    seen = LoggedTransitions(shape, *(column[used] for column in columns))
    transition_of_row = np.append(np.where(used, np.cumsum(used) - 1, -1), -1).astype(np.int32)
    space = Space(log.states[kept], log.actions, available, terminal[kept])
    starts, start_rule = start_counts(log, rows, terminal, kept & ~terminal)
    assumptions = {
        **_log_facts(log, rows, terminal),
        "states": shape[0],
        "actions": shape[1],
        "terminal_states": int(terminal.sum()),
        "pairs_seen": int(space.live.sum()),
        "pairs_never_seen": int((~terminal[kept]).sum()) * shape[1] - int(space.live.sum()),
        "median_visits": float(np.median(seen.visits[space.live])),
        "cut_off_transitions": _plain(rows.count[~followed].sum()),
        "states_dropped": int(((rows.left > 0) & ~kept).sum()),
        "pairs_dropped": len(np.unique((rows.state * shape[1] + rows.action)[~used])),
        "prior": "none" if prior is None else prior,
        "start_rule": start_rule,
    }
    reward_range = _reward_range(rows, terminal, anywhere=bool(_alpha(prior, 1)))
    evidence = Evidence(
        seen,
        starts[kept],
        reward_range,
        Coverage(**assumptions),
        Rows(log, seen, transition_of_row[rows.of_row]),
    )
    return LogBelief.of(space, evidence, _alpha(prior, shape[0]) * space.live)


def logged_policy(belief: LogBelief) -> tuple[Floats, Floats]:
    """The log's own action frequencies [state, action], and the counts behind them."""
    counts = belief.evidence.visits * belief.space.live
    return counts * reciprocal(counts.sum(axis=-1, keepdims=True)), counts


def lead_over_logged(belief: LogBelief, by_pair: Floats) -> Floats:
    """Values [state, action], less their state's mean under the log's action frequencies."""
    return by_pair - np.vecdot(logged_policy(belief)[0], by_pair)[:, None]


def _alpha(prior: PriorChoice, states: int) -> float:
    if isinstance(prior, str):
        if prior not in ("weak", "flat"):
            raise InputError(f'prior is {prior!r}; choose "weak", "flat" or a number')
        return 1 / states if prior == "weak" else 1.0
    return 0.0 if prior is None else as_number("prior", prior)


def _require_size(states: int, actions: int) -> None:
    if states * actions > MAX_PAIRS:
        raise InputError(
            f"the log has {states:,} states and {actions:,} actions, and the limit is "
            f"{MAX_PAIRS:,} pairs; if a column holds measurements or identifiers, put it in bins"
        )


def _reward_range(rows: Grouped, terminal: Booleans, anywhere: bool) -> Floats:
    """With a prior, any reward may lead `anywhere`; so may that of a cut-off row."""
    ends = np.append(terminal, True)[rows.target]
    real = ~terminal[rows.state]
    kinds = (real & (~ends | anywhere), real & (ends | (anywhere and terminal.any())))
    return np.array(
        [
            (rows.least[kind].min(), rows.greatest[kind].max()) if kind.any() else (np.nan, np.nan)
            for kind in kinds
        ]
    )


def _log_facts(log: Log, rows: Grouped, terminal: Booleans) -> dict[str, Any]:
    dead = rows.dead_ends
    treatment = "terminal" if terminal[dead].any() else "unknown"
    return {
        "rows": len(log.state),
        "transitions": _plain(rows.count.sum()),
        "episodes": None if log.episode is None else int(log.episode.max()) + 1,
        "dead_ends": int(dead.sum()),
        "dead_ends_as": treatment if dead.any() else None,
        "dead_end_examples": log.states[dead][:5].tolist(),
    }


def _plain(count: float) -> float:
    return int(count) if float(count).is_integer() else float(count)
