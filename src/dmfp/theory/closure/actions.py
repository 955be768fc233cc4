"""What each action offers its state, in the closure's linear response."""

import numpy as np

from dmfp.arrays import Floats
from dmfp.models.belief import dirichlet_cumulant
from dmfp.theory.choice import ActionMoments, Choice, Maximisation, chosen, normalised
from dmfp.theory.closure.response import Response


def action_moments(
    response: Response, resolvent: Floats, values: Floats, noise: Floats
) -> ActionMoments:
    """Each pair's moments, given the mean `values` and the variance of each state's `noise`."""
    belief, discount, going = response.belief, response.discount, response.going
    shape, share, visits = belief.space.shape, 1 / (belief.concentration + 1), resolvent.diagonal()
    backup = response.backup(values)

    back, first, second = _visits_back(response, resolvent)
    joint = going.total(response.chance * back * going.returns(values, discount))
    joint += discount**2 * response.uniform * (values @ resolvent)[:, None]
    reaction = share * (joint - first * (backup - belief.reward_mean)) / visits[:, None]

    onward, apart = np.zeros((2, backup.size))
    scatter = np.zeros(shape)
    if noise.any():
        scaled = resolvent * np.sqrt(noise)
        for pairs, rows in response.onward(scaled):
            state = pairs // shape[1]
            rows *= discount
            onward[pairs] = np.vecdot(rows, rows)
            rows -= scaled[state]
            rows[np.arange(len(pairs)), state] = 0
            apart[pairs] = np.vecdot(rows, rows)
        # The variance over outcomes of βδV(s'). The state's own noise would feed on itself.
        scatter = discount**2 * response.expect(np.vecdot(scaled, scaled)) - onward.reshape(shape)
        scatter -= (second - first**2) * noise[:, None]
    local = belief.step_variance(values, discount) + share * np.maximum(scatter, 0)
    return ActionMoments(
        advantage=backup - values[:, None],
        own_variance=local * belief.space.live,
        third_cumulant=belief.return_cumulant(values, discount, order=3),
        return_probability=first / visits[:, None],
        reaction=reaction,
        downstream_variance=apart.reshape(shape),
    )


def return_variance(response: Response, resolvent: Floats) -> Floats:
    """Var g [state, action], from the noise in the pair's own row."""
    _, first, second = _visits_back(response, resolvent)
    spread = np.maximum(second - first**2, 0) / resolvent.diagonal()[:, None] ** 2
    return dirichlet_cumulant(spread, response.belief.concentration)


def _visits_back(response: Response, resolvent: Floats) -> tuple[Floats, Floats, Floats]:
    """βG[s', s], the visits that each outcome pays to its own state; and two moments under P̄."""
    going, discount, uniform = response.going, response.discount, response.uniform
    back = discount * resolvent[going.next_state, going.pair // uniform.shape[1]]
    weighted = response.chance * back
    first = going.total(weighted) + discount * uniform * resolvent.sum(axis=0)[:, None]
    second = going.total(weighted * back)
    second += discount**2 * uniform * np.einsum("ts,ts->s", resolvent, resolvent)[:, None]
    return back, first, second


def best_choice(response: Response, pair: ActionMoments, values: Floats, policy: Floats) -> Choice:
    """The choice of the best action, given each `pair`'s moments under the last `policy`."""
    belief, largest = response.belief, np.abs(values).max()
    rules = Maximisation(
        belief.space.live, belief.reward_sd, belief.reward_law, response.discount, largest
    )
    # Independent variables with these variances differ as much as the correlated ones do.
    chances = normalised(policy * (1 - pair.return_probability))
    return chosen(pair, pair.downstream_variance / np.maximum(1 - chances, 1e-9), rules)
