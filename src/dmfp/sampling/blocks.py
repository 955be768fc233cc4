"""Run a Monte Carlo experiment block by block, on threads or as one shard of several."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from dmfp.arrays import Floats, keep_freed_memory
from dmfp.sampling.tally import Moments, Statistic, Tally
from dmfp.sampling.variates import generator

Progress = Callable[[int], object]  # told how many more draws are done


@dataclass(frozen=True, eq=False)
class Experiment:
    """A Monte Carlo experiment, run in blocks of draws.

    `observe(rng, count)` returns each quantity of `statistics` as an array [count, ...].

    Each block has its own random stream, so the result depends on the seed, not on who ran it.
    """

    observe: Callable[[np.random.Generator, int], Mapping[str, Floats]]
    statistics: Mapping[str, Statistic]
    draws: int
    block_size: int
    seed: int

    def run(
        self, threads: int | None = None, progress: Progress | None = None
    ) -> dict[str, Moments]:
        """Make all the draws, and return the moments of each observed quantity."""
        return self.tally(threads=threads, progress=progress).summary(self.statistics)

    def tally(
        self,
        shard: int = 0,
        shards: int = 1,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> Tally:
        """One shard's share of the blocks. `Tally.merged` joins the shards."""
        total = -(-self.draws // self.block_size)
        blocks = range(total * shard // shards, total * (shard + 1) // shards)

        def reporting(tallies: Iterator[Tally]) -> Iterator[Tally]:
            for tally in tallies:
                if progress is not None:
                    progress(tally.runs[0].draws)
                yield tally

        keep_freed_memory()
        with one_blas_thread():
            workers = min(threads or default_threads(), len(blocks))
            return Tally.merged(reporting(_in_order(self._block, blocks, workers)))

    def _block(self, block: int) -> Tally:
        first = block * self.block_size
        count = min(self.block_size, self.draws - first)
        observed = self.observe(generator(self.seed, block), count)
        return Tally.of_block(block, first, observed, self.statistics)


def default_threads() -> int:
    """The cores that this process may use. Snakemake states them in OMP_NUM_THREADS."""
    stated = os.environ.get("OMP_NUM_THREADS", "")
    if stated.isdecimal() and int(stated):
        return int(stated)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_blas_thread() -> AbstractContextManager[object]:
    """Threads inside BLAS fight ours, spin between small products, and change the rounding."""
    return _libraries().limit(limits=1)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _in_order(work: Callable[[int], Tally], blocks: range, workers: int) -> Iterator[Tally]:
    """Like Executor.map, but with few results waiting, so that memory stays bounded."""
    if workers <= 1:
        yield from map(work, blocks)
        return
    with ThreadPoolExecutor(workers) as pool:
        waiting: deque[Future[Tally]] = deque()
        for block in blocks:
            waiting.append(pool.submit(work, block))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
