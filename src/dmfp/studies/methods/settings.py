"""Settings of the study of error against CPU time."""

from dmfp.schema import Axis, Count, Draws
from dmfp.studies.shared.belief_settings import Beliefs
from dmfp.studies.sweeps import settings as sweep

FORMULAS = ["dmfp", "closure", "ube", "pombu"]
SAMPLERS: list[dict[str, object]] = [
    {"method": "exact_ube"},
    {"method": "exact_ube", "name": "floored_ube", "u_min": 0.0},
    {"method": "sampling"},
]


class Settings(sweep.Preset):
    beliefs: Beliefs
    visits: Count
    reference_draws: sweep.ReferenceDraws
    draws: Axis[Draws]
    repeats: Draws

    def sweeps(self) -> list[sweep.Settings]:
        timed = sweep.Settings(
            seed=self.seed,
            beliefs=self.beliefs,
            methods=[*FORMULAS, *(each | {"draws": self.draws[0]} for each in SAMPLERS)],
            # The rivals evaluate the plug-in's greedy policy, so that is the fair comparison.
            vary={"policy": ["optimal", "greedy"], "draws": self.draws},
            draws=self.reference_draws,
            repeats=self.repeats,
            timed=True,
        )
        return [timed]
