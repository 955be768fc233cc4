"""Which data files the table of claims reads."""

from dmfp.schema import Section

# The order of the table. Any other study that has a claims.py follows these.
ORDER = (
    "figure1",
    "figure2",
    "size",
    "chaos",
    "horizon",
    "actions",
    "reward_laws",
    "policy_evaluation",
    "data",
    "sparsity",
    "dependence",
    "exploration",
)


class Settings(Section):
    judges: dict[str, str]  # each data file's `claims` function, in the order of the inputs
