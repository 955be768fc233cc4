"""The cases of the other groups that docs/performance.md shows beside those of `growth`."""

from benchmarks import chains, commands, draws, growth, known, logs

SHOWN = {
    draws: (
        "flat, 50 × 2",
        "flat, 1,000 × 4",
        "observed, Garnet 60 × 4",
        "observed, Garnet 10,000 × 4",
    ),
    chains: chains.CASES,
    logs: logs.CASES,
    known: (
        "dense, 300 × 4, β = 0.95",
        "dense, 1,200 × 4, β = 0.95",
        "Garnet 300 × 4, β = 0.95",
        "Garnet 1,000 × 4, β = 0.95",
        "Garnet 3,000 × 5, β = 0.95",
        "Garnet 60,000 × 3, β = 0.95",
        "Garnet 5,000 × 4, horizon 200",
    ),
    commands: (
        "`dmfp analyse`, the example",
        "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 1",
        "`dmfp analyse`, ICU-Sepsis, 18,400 patients, β = 0.999",
        "the same at β = 1, as a dataset of the workflow",
    ),
    growth: (f"`recommend`, {growth.LOG}",),
}
CASES = {name: group.CASES[name] for group, names in SHOWN.items() for name in names}
