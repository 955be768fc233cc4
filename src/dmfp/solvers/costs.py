"""The solvers' cost model: predicted nanoseconds for one model of a batch, and tuning constants.

These choose between routes to the same certified answer, so a wrong constant costs time and never
accuracy. Only the ratios between costs matter.

`python -m benchmarks.costs` measures them: it takes the least CPU time of each priced operation on
one core, counts Newton's steps, and prints both beside the prediction. The thresholds under "When
to change method" are rules of thumb, to be judged by the times of `python -m benchmarks known`.
"""

import numpy as np

from dmfp.models.transitions import Chain, DenseChain, DenseTransitions, SparseChain, Transitions

# Unit costs in nanoseconds: the CPU time of one operation, over its size.
NUMPY_CALL = 2_000.0  # a call on a small array, which all models of a batch share
DENSE_BYTES_PER_NS = 40  # of weights, in a matrix-vector product
SPARSE_ENTRY = 1  # in a matrix-vector product
SPARSE_ROW = 3  # scaling and rearranging the product's result
MAXIMUM_ENTRY = 1.0  # for each entry of Q, to reduce it to V
SOFT_MAXIMUM_ENTRY = 8.0
EXPECTED_MAXIMUM_ENTRY = 1000.0
DENSE_LU_CUBES_PER_NS = 40  # states³
DENSE_LU_ENTRY = 12.0  # states², to build the matrix
BANDED_LU_STATE = 100
BANDED_LU_ENTRY = 12.0  # states × diagonals
SPARSE_LU_STATE = 500
SPARSE_LU_SQUARES_PER_NS = 4  # the sum over states of the envelope's width squared

# The work in one step of each method: (NumPy calls, nanoseconds a state or pair).
SERIES_TERM = (5, 1.5)
BICGSTAB_ITERATION = (40, 20)
SWEEP_CALLS = 5
CHAIN_BUILDING = (130, 3)
CHAIN_COPY_PRODUCTS = 2  # copying a policy's rows costs this many products with them
SINGLE_PRECISION_CHAIN = 5  # times as much, as the rows must be widened first

# Newton steps that replace n sweeps of value iteration: the least of these (base + n / ratio).
NEWTON_STEPS = ((0.5, 6), (3, 20), (12, np.inf))
# Products that a Krylov method needs in place of n sweeps: this many √n, up to a limit.
KRYLOV_PRODUCTS_PER_ROOT = 30
MAX_KRYLOV_PRODUCTS = 1e4

# When to change method: value iteration and Newton's method.
MANY_SWEEPS = 12  # they repay a second copy of a sparse model, in a faster order
UNCHECKED_SWEEPS = 16  # between checks of the error bound
UNCHECKED_SHARE = 0.85  # and at most this share of those that seem to be needed
DRAW_ACCURACY = 1e-5  # a drawn model's tolerance, as a typical share of its distance from the guess
ACYCLIC_SWEEPS = 50  # tried first at β = 1 on a model without cycles, where sweeps become exact
MAX_CREEPING_SWEEPS = 200  # after a Newton step that barely helped
START_FORCING, START_TERMS = 1e-3, 30  # how far a starting policy is evaluated
FIRST_FORCING = 0.1  # the first Newton step solves to this share of its residual
FORCING_FALL = 3  # and each later one this many times more exactly
SHORTLIST_MARGIN = 1.5  # of the residual: an action this near the best may still overtake it
LATE_MARGIN = 4.0  # the same, for the rivals that are kept once the first sweeps are done
MAX_SHORTLIST_PAIRS = 2.2  # for each state
SHORTLIST_SWEEPS = 80  # at most, before the whole model is backed up
SHORTLIST_FALL = 1e-3  # if those leave more of the residual, the chain mixes too slowly for them
MAX_SHORTLISTS = 8  # in one solution
ROUGH_FACTORISATIONS = 4  # rough steps may spend what this many cheap factorisations would
CHEAP_LU_STATE = 1200.0  # nanoseconds a state, for such a factorisation
ROUGH_SERIES_SHARE = 1.5  # a rough step sums terms for this many times its other costs
SLOW_MIXING = 1.6  # rough steps stop once the residual's span exceeds this many half-spans before

# When to change method: linear systems.
DIRECT_TERMS = 12  # factorise at once if that costs less than this many terms of the series
SERIES_STRIDE = 3  # terms between checks
SLOW_RATE = 0.8  # a series that falls more slowly gives way to BiCGSTAB
SHORT_EPISODE = 12  # terms taken first where episodes end, since the series may stop dead
FEW_TERMS = 60  # unless this many more will do, which cost less than any factorisation
FIRST_ITERATIONS = 10  # of BiCGSTAB, before it is worth asking what a factorisation costs
MIN_AFFORDABLE_ITERATIONS = 40  # BiCGSTAB goes on only if a factorisation costs more
MAX_FACTOR_COST = 1e11  # beyond it, a factorisation would also exhaust the memory
MAX_BAND = 20  # diagonals; SuperLU is faster on more
MAX_ESTIMATED_BAND = 128  # diagonals, up to which the band alone predicts the cost
MAX_ARRIVALS = 64  # into one state; minimum-degree ordering takes quadratic time in them
HUB_DEGREE = (20, 4)  # a state with more edges than base + multiple × mean is eliminated last
MAX_INVERSE_STATES = 2000  # a dense inverse of 32 MB
SPARSE_SOLVE_SLOWDOWN = 30  # an entry of a sparse factor, over one of a dense matrix product


def product_cost(kernel: Transitions | Chain) -> float:
    """The cost of one expectation P V."""
    if isinstance(kernel, DenseTransitions | DenseChain):
        return kernel.weights[0].nbytes / DENSE_BYTES_PER_NS
    if isinstance(kernel, SparseChain):
        draws, per_row = kernel.draws, SPARSE_ROW
    else:
        draws, per_row = len(kernel.scale), SPARSE_ROW if kernel.by_action is None else 0
    return float(sum(SPARSE_ENTRY * p.nnz + per_row * p.shape[0] for p in kernel.parts)) / draws


def term_cost(product: float, draws: int, states: int) -> float:
    """The cost of one term of the series Σ (βP)ᵏ b, given that of a `product` with the chain."""
    calls, per_state = SERIES_TERM
    return product + per_state * states + calls * NUMPY_CALL / draws


def bicgstab_cost(product: float, draws: int, states: int) -> float:
    """The cost of one BiCGSTAB iteration, given that of a `product` with the chain."""
    calls, per_state = BICGSTAB_ITERATION
    return 2 * product + per_state * states + calls * NUMPY_CALL / draws


def dense_lu_cost(states: int) -> float:
    """The cost of solving one dense linear system."""
    return states**3 / DENSE_LU_CUBES_PER_NS + DENSE_LU_ENTRY * states**2


def banded_lu_cost(states: int, diagonals: int) -> float:
    """The cost of solving one banded system; infinite where the band is too wide to tell."""
    if diagonals > MAX_ESTIMATED_BAND:
        return np.inf
    return (BANDED_LU_STATE + BANDED_LU_ENTRY * diagonals) * states


def sparse_lu_cost(envelope: np.ndarray) -> float:
    """The cost of solving one sparse system, from the width of its `envelope` [state]."""
    return float(np.sum(SPARSE_LU_STATE + envelope**2 / SPARSE_LU_SQUARES_PER_NS))


def sweep_cost(transitions: Transitions, reducing: float) -> float:
    """The cost of one sweep of value iteration, where `reducing` is that of one entry of Q."""
    draws, states, actions = transitions.scale.shape
    entries = (1 + reducing) * states * actions
    return product_cost(transitions) + entries + SWEEP_CALLS * NUMPY_CALL / draws


def newton_step_cost(transitions: Transitions, reducing: float) -> float:
    """The cost of one Newton step, without its linear system: a sweep, and the policy's chain."""
    draws, states, actions = transitions.scale.shape
    calls, per_pair = CHAIN_BUILDING
    copying = CHAIN_COPY_PRODUCTS * product_cost(transitions) / actions
    chain = copying + per_pair * states * actions + calls * NUMPY_CALL / draws
    widening = SINGLE_PRECISION_CHAIN if transitions.single_precision else 1
    return sweep_cost(transitions, reducing) + chain * widening


def newton_steps(sweeps: float) -> float:
    """How many Newton steps an optimum needs, where value iteration would need `sweeps`."""
    steps = min(base + (sweeps / ratio if ratio < np.inf else 0) for base, ratio in NEWTON_STEPS)
    return max(steps, 1)


def newton_is_faster(
    transitions: Transitions, reducing: float, sweeps: float, fixed_policy: bool
) -> bool:
    """Whether Newton's method should finish sooner than that many more `sweeps` would."""
    draws, states, actions = transitions.scale.shape
    steps = 1.0 if fixed_policy else newton_steps(sweeps)
    terms = min(sweeps, KRYLOV_PRODUCTS_PER_ROOT * np.sqrt(sweeps), MAX_KRYLOV_PRODUCTS)
    term = term_cost(product_cost(transitions) / actions, draws, states)
    solving = min(steps * dense_lu_cost(states), terms * term)
    newton = steps * newton_step_cost(transitions, reducing) + solving
    return bool(newton < sweeps * sweep_cost(transitions, reducing))


def unchecked_sweeps(needed: float) -> int:
    """How many sweeps to make before the next check, when that many seem to be `needed`."""
    return int(min(UNCHECKED_SHARE * needed, UNCHECKED_SWEEPS)) if needed < np.inf else 0


def rough_step_budget(states: int) -> float:
    """What Newton's method may spend on steps that only sum a few terms of the series."""
    return ROUGH_FACTORISATIONS * min(dense_lu_cost(states), CHEAP_LU_STATE * states)
