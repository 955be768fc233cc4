"""Timings of dmfp beside its peers. Run `python -m benchmarks`; docs/performance.md has results."""
