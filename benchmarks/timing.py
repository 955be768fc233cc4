"""Clocks, memory, and how they are printed."""

import math
import resource
import time
from functools import partial


def seconds(work, budget=1.5, clock=time.process_time):
    """The best of as many runs as fit in the budget, and of at least one. By default, CPU time."""
    times = []
    while not times or sum(times) < budget:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def side_by_side(*clocks, rounds=5):
    """The best reading of each clock, taken in turns, so that a busy spell slows them all."""
    readings = [[clock() for clock in clocks] for _ in range(rounds)]
    return [min(column) for column in zip(*readings, strict=True)]


def per_item(work, least=0.3):
    """A clock for `work(count)`: seconds per item, with a count that takes `least` seconds."""
    count = 1
    while (duration := seconds(partial(work, count), budget=0)) < least / 3:
        count *= 4
    count = max(count, round(count * least / duration))
    return lambda: seconds(partial(work, count), budget=0) / count


def peak_memory(who=resource.RUSAGE_SELF):
    """Of this process so far, imports included, or of its largest child."""
    return f"{resource.getrusage(who).ru_maxrss / 1024:.0f} MB"


def shown(duration):
    if math.isnan(duration):
        return ""
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if duration >= size or unit == "µs":
            return f"{float(f'{duration / size:.3g}'):g} {unit}"


def ratio(value):
    if math.isnan(value):
        return ""
    return f"{float(f'{value:.2g}' if value < 10 else f'{value:.3g}'):g}×"
