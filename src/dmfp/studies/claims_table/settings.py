"""Which data files the table of claims reads."""

from dmfp.schema import Section

SOURCES = (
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
    "deep_sea",
)


class Settings(Section):
    studies: list[str]  # those of SOURCES that the config runs, in the order of the inputs
