"""The built-in rules of exploration and their settings, as plain data that a config can check."""

# The settings that each rule needs.
RULES: dict[str, tuple[str, ...]] = {
    "greedy": (),
    "epsilon_greedy": ("epsilon",),
    "psrl": (),
    "rmax": ("visits", "reward_max"),
    "ucbvi": ("bonus", "correction", "reward_max"),
    "reward_bonus": ("bonus",),
    "pombu": ("bonus",),
    "exact_ube": ("bonus",),
    "paper": ("bonus",),
    "dmfp_everywhere": ("spread", "bonus"),
    "dmfp": ("spread", "bonus"),
    "closure": ("spread", "bonus"),
}
# The rules that rest on the mean-field theory. The others are their rivals.
THEORY_RULES = ("paper", "dmfp_everywhere", "dmfp", "closure")

# Settings that may be left out: those of every rule, and those of some.
SHARED_OPTIONS = ("reward_weight", "transition_weight", "learn_noise", "seen_only", "softness")
OWN_OPTIONS: dict[str, tuple[str, ...]] = {
    "pombu": ("closed_form",),
    "exact_ube": ("closed_form",),
    "dmfp": ("optimism", "row_noise"),
    "closure": ("optimism",),
}


def _tuned(
    reward_weight: float, transition_weight: float, softness: float, **own: float
) -> dict[str, float]:
    shared = (reward_weight, transition_weight, True, True, softness)
    return dict(zip(SHARED_OPTIONS, shared, strict=True)) | own


# What benchmarks/tune_agents.py chooses.
TUNED = {
    "greedy": _tuned(29, 4.3, 0.58),
    "epsilon_greedy": _tuned(19, 10, 0.62, epsilon=0.016),
    "psrl": _tuned(120, 18, 0.15),
    "rmax": _tuned(13, 9.4, 0.11, visits=1.3, reward_max=1.2),
    "ucbvi": _tuned(8.2, 4.3, 0.17, bonus=0.24, correction=0.091, reward_max=1.3),
    "reward_bonus": _tuned(49, 9.8, 0.27, bonus=0.78),
    "pombu": _tuned(21, 8.4, 0.26, bonus=1.6, closed_form=True),
    "exact_ube": _tuned(35, 5.3, 0.23, bonus=1.3, closed_form=True),
    "paper": _tuned(33, 6, 0.39, bonus=0.79, seen_only=False),
    "dmfp_everywhere": _tuned(26, 7.5, 0.39, spread=0.86, bonus=0.64, seen_only=False),
    "dmfp": _tuned(23, 4, 0.27, spread=0.086, optimism=0.63, bonus=0.0, row_noise=True),
}
# The closure is too slow for that search, and takes the settings of dmfp.
TUNED["closure"] = {name: value for name, value in TUNED["dmfp"].items() if name != "row_noise"}
