"""The other MDP solvers, behind one signature, and the search for the fastest accurate one."""

import multiprocessing
import time
import warnings
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy import sparse

PILOT_SECONDS = 5


@dataclass
class Problem:
    transitions: object  # [state, action, next_state], or CSR with a row for each pair
    rewards: np.ndarray
    discount: float
    tolerance: float
    horizon: int | None = None
    policy: np.ndarray | None = None  # an action for each state
    guess: np.ndarray | None = None


# Each peer builds its model from a Problem, and returns a function that solves it for V.


def quantecon(method, problem):
    from quantecon.markov import DiscreteDP, backward_induction

    states, actions = problem.rewards.shape
    if sparse.issparse(problem.transitions):
        pairs = np.divmod(np.arange(states * actions), actions)
        model = DiscreteDP(problem.rewards.ravel(), problem.transitions, problem.discount, *pairs)
    else:
        model = DiscreteDP(problem.rewards, problem.transitions, problem.discount)
    if problem.horizon:
        return lambda: backward_induction(model, problem.horizon)[0][0]
    if problem.policy is not None:
        return lambda: model.evaluate_policy(problem.policy)
    name, *sweeps = method.split()
    options = {"epsilon": 2 * problem.tolerance, "max_iter": 10**6, "v_init": problem.guess}
    return lambda: model.solve(name, k=int(sweeps[0]) if sweeps else 0, **options).v


def mdpsolver(method, problem):
    import mdpsolver

    states, actions = problem.rewards.shape
    if sparse.issparse(problem.transitions):
        rows = problem.transitions.tolil()
        given = {
            "tranMatProbs": rows.data.reshape(states, actions).tolist(),
            "tranMatColumns": rows.rows.reshape(states, actions).tolist(),
        }
    else:
        given = {"tranMatWithZeros": problem.transitions.tolist()}
    model = mdpsolver.model()
    model.mdp(problem.discount, problem.rewards.tolist(), **given)
    algorithm, update = method.split()
    guess = [] if problem.guess is None else problem.guess.tolist()

    def solve():
        model.solve(algorithm, problem.tolerance, update, initValueVector=guess, parallel=False)
        return np.array(model.getValueVector())

    return solve


def pymdptoolbox(method, problem):
    from mdptoolbox import mdp

    actions = problem.rewards.shape[1]
    if sparse.issparse(problem.transitions):
        by_action = [sparse.csr_matrix(problem.transitions[a::actions]) for a in range(actions)]
    else:
        by_action = np.ascontiguousarray(problem.transitions.swapaxes(0, 1))
    options = {"epsilon": problem.tolerance} if method != "PolicyIteration" else {}
    if problem.horizon:
        method, options = "FiniteHorizon", {"N": problem.horizon}
    model = getattr(mdp, method)(by_action, problem.rewards, problem.discount, **options)

    def solve():
        model.run()
        return model.V[:, 0] if problem.horizon else np.array(model.V)

    return solve


def candidates(problem):
    methods = {
        quantecon: ["pi", "mpi 2", "mpi 5", "mpi 20", "mpi 200", "vi"],
        mdpsolver: ["mpi standard", "mpi gs", "pi standard", "vi standard"],
        pymdptoolbox: ["PolicyIteration", "PolicyIterationModified", "ValueIteration"],
    }
    if not sparse.issparse(problem.transitions) and problem.transitions.size > 2e6:
        methods[mdpsolver] = ["mpi standard"]  # its lists take seconds to build for each trial
    if problem.horizon:
        methods = {quantecon: ["backward"], pymdptoolbox: ["FiniteHorizon"]}
    if problem.policy is not None:
        methods = {quantecon: ["evaluate"]}
    if len(problem.rewards) > 3000:  # it makes dense copies of sparse models
        methods.pop(pymdptoolbox, None)
    return {
        f"{peer.__name__} {method}": partial(peer, method)
        for peer, names in methods.items()
        if find_spec("mdptoolbox" if peer is pymdptoolbox else peer.__name__)
        for method in names
    }


def fastest(problem, exact):
    """The name and builder of the quickest method that gets within the tolerance, if any does."""
    if find_spec("quantecon"):  # compile once, before forking
        for form in (np.ones((1, 1, 1)), sparse.csr_matrix(np.ones((1, 1)))):
            for method in ("pi", "mpi 2", "vi"):
                quantecon(method, Problem(form, np.ones((1, 1)), 0.5, 1e-3))()
    peers, best, least = candidates(problem), None, np.inf
    for name, build in peers.items():
        duration = _pilot(build, problem, exact, least)
        if duration < least:
            best, least = name, duration
    return best, peers.get(best)


def _pilot(build, problem, exact, to_beat):
    """Seconds, or infinity for a method that fails, misses the tolerance or takes too long."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def attempt():
        warnings.simplefilter("ignore")
        for _ in range(5):
            begun = time.perf_counter()
            error = np.abs(build(problem)() - exact).max()
            duration = time.perf_counter() - begun
            sender.send(duration if error <= problem.tolerance else np.inf)
            if time.perf_counter() - begun > 0.3:
                break

    child, times = multiprocessing.get_context("fork").Process(target=attempt), [np.inf]
    child.start()
    sender.close()
    patience = min(PILOT_SECONDS, 0.2 + 3 * to_beat)
    try:
        while receiver.poll(patience):
            times.append(receiver.recv())
    except EOFError:
        pass
    child.kill()
    child.join()
    return min(times)
