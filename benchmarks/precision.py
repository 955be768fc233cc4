"""Time to a given Monte Carlo error of the posterior mean, with the control variate."""

from functools import partial

import dmfp
from benchmarks.draws import our_draw, peer_draw
from benchmarks.models import flat, learned, random_sparse
from benchmarks.timing import ratio, shown, side_by_side
from dmfp.models.environments import grid


def compared(make, discount):
    belief = make()
    result = dmfp.posterior(belief, discount=discount, draws=4000, control_variate=True)
    cut = float(result.q_var.mean() / (4000 * result.q_mean_se**2).mean())
    name, their_clock = peer_draw(belief, discount)
    our_clock = our_draw(belief, discount=discount, control_variate=True)
    ours, theirs = side_by_side(our_clock, their_clock)
    return {
        "dmfp, a draw": shown(ours),
        "Variance cut": ratio(cut),
        "Fastest peer": name,
        "Its draw": shown(theirs),
        "Speed-up": ratio(cut * theirs / ours),
    }


CASES = {
    "the paper's settings": partial(compared, lambda: flat(50, 2), 0.9),
    "Garnet 60 × 4": partial(compared, lambda: learned(random_sparse(60, 4)), 0.95),
    "grid 49 × 4": partial(compared, lambda: learned(grid(7)), 0.95),
}
