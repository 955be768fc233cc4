"""Clocks, memory, and how they are printed."""

import resource
import time


def seconds(work, budget=1.5):
    """The best of as many runs as fit in the budget, and of at least two that take under 5 s."""
    times = []
    while sum(times) < budget or (len(times) < 2 and sum(times) < 5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(who=resource.RUSAGE_SELF):
    """Of this process so far, imports included, or of its largest child."""
    return f"{resource.getrusage(who).ru_maxrss / 1024:.0f} MB"


def shown(duration):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if duration >= size or unit == "µs":
            return f"{float(f'{duration / size:.3g}'):g} {unit}"


def ratio(value):
    return f"{float(f'{value:.2g}' if value < 10 else f'{value:.3g}'):g}×"
