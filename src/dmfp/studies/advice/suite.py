"""The study's worlds by name, each with three sizes of log."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dmfp.logs.log import Log
from dmfp.studies.advice import applied_worlds as applied
from dmfp.studies.advice import blind_worlds as blind
from dmfp.studies.advice import development_worlds as development
from dmfp.studies.advice import field_worlds as field
from dmfp.studies.advice.world import World

Trial = tuple[World, Log]


@dataclass(frozen=True)
class Benchmark:
    world: World | Callable[[np.random.Generator], World]  # fixed, or drawn anew for each log
    sizes: tuple[int, int, int]  # episodes, or the rows of one long run
    blind: bool = False

    def trials(self, rng: np.random.Generator, logs: int) -> list[list[Trial]]:
        """So many logs of each size."""
        if isinstance(fixed := self.world, World):
            return [[(fixed, log) for log in fixed.logs(rng, size, logs)] for size in self.sizes]
        worlds = [fixed(rng) for _ in range(logs)]
        return [[(world, world.logs(rng, size)[0]) for world in worlds] for size in self.sizes]


GARNET_SIZES = (30, 120, 480)  # of 50 rows each
SUITE = {
    "random_mdp": Benchmark(field.random_mdp, (10, 50, 200)),
    "wet_chicken": Benchmark(field.wet_chicken(), (1000, 5000, 15000)),
    "expert": Benchmark(development.expert, GARNET_SIZES),
    "mistaken": Benchmark(development.mistaken, GARNET_SIZES),
    "uninformed": Benchmark(development.uninformed, (10, 30, 120)),
    "wrong": Benchmark(development.wrong, (10, 30, 120)),
    "gambles": Benchmark(development.gambles, (10, 30, 120)),
    "grid": Benchmark(development.slippery_grid, (20, 80, 320)),
    "replacement": Benchmark(development.replacement(), (500, 2000, 8000)),
    "indifferent": Benchmark(development.indifferent, (10, 30, 120)),
    "river_swim": Benchmark(applied.river_swim(), (4, 16, 64)),
    "many_actions": Benchmark(applied.many_actions, (20, 80, 320)),
    "inventory": Benchmark(applied.inventory, (10, 40, 160)),
    "customers": Benchmark(applied.customers, (100, 400, 1600)),
    "funnel": Benchmark(applied.funnel, (100, 400, 1600)),
    "queue": Benchmark(blind.queue, (500, 2000, 8000), blind=True),
    "pricing": Benchmark(blind.pricing, (50, 200, 800), blind=True),
    "dosing": Benchmark(blind.dosing, (30, 120, 480), blind=True),
    "heavy_tails": Benchmark(blind.heavy_tails, (8, 32, 128), blind=True),
}
