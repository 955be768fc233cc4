"""Time per draw of a Markov chain's mean times to absorption, against deeptime.

Its Bayesian Markov model, when not reversible, has the same Dirichlet rows as ours.
"""

from functools import partial

import numpy as np

import dmfp
from benchmarks.draws import our_draw
from benchmarks.models import rng
from benchmarks.timing import peak_memory, per_item, ratio, shown, side_by_side

CHECKED_DRAWS = 100


def chain_counts(states, successors=5, visits=100):
    """Each state leads to the next one, and to a few others at random."""
    generator, counts = rng(), np.roll(np.eye(states), 1, axis=1)
    for row in counts:
        chances = generator.dirichlet(np.ones(successors))
        row[generator.choice(states, successors)] += generator.multinomial(visits, chances)
    return counts


def compared(states):
    counts, ending = chain_counts(states), np.arange(states) % 20 == 0
    belief = dmfp.Belief.from_arrays(np.where(ending[:, None], np.eye(states), counts), ~ending, 0)
    our_clock, memory = our_draw(belief, discount=1), peak_memory()

    from deeptime.markov.msm import BayesianMSM
    from deeptime.markov.tools.analysis import mfpt

    def their_draws(count):
        model = BayesianMSM(count, n_steps=1, reversible=False).fit_fetch(counts)
        return [mfpt(each.transition_matrix, np.flatnonzero(ending)) for each in model.samples]

    result = dmfp.posterior(belief, discount=1).isel(state=1)
    gap = np.mean(their_draws(CHECKED_DRAWS), axis=0)[1] - float(result.v_mean)
    if abs(gap) > 5 * float(result.v_sd) / np.sqrt(CHECKED_DRAWS):
        raise RuntimeError(f"the two posteriors differ: their means are {gap:.3g} apart")
    their_clock = per_item(lambda count: their_draws(50 * count))
    ours, theirs = side_by_side(our_clock, lambda: their_clock() / 50, rounds=2)
    return {
        "dmfp": shown(ours),
        "Memory": memory,
        "Fastest peer": "deeptime",
        "Its time": shown(theirs),
        "Speed-up": ratio(theirs / ours),
    }


CASES = {f"chain of {states} states": partial(compared, states) for states in (20, 300)}
