"""Settings of the study of growing data."""

from dmfp.schema import Axis, Count
from dmfp.studies.shared.belief_settings import Beliefs, LearnedSpec
from dmfp.studies.sweeps import settings as sweep


class Settings(sweep.Preset):
    environments: Beliefs
    visits: Axis[Count]
    draws: sweep.ReferenceDraws

    def sweeps(self) -> list[sweep.Settings]:
        for each in self.environments:
            if not isinstance(each, LearnedSpec):
                raise ValueError(
                    f"{each.label} is not learned on an MDP, so its visits cannot grow"
                )
        shared = self.model_dump(include={"seed", "draws"})
        return [sweep.Settings(beliefs=self.environments, vary={"visits": self.visits}, **shared)]
