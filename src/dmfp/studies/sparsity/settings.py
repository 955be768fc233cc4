"""Settings of the study of sparse beliefs."""

from dmfp.schema import Axis, Count, Discount, Positive
from dmfp.studies.shared.belief_settings import Beliefs, IsotropicSpec, States
from dmfp.studies.sweeps import settings as sweep


class Settings(sweep.Preset):
    states: States
    actions: Count
    discount: Discount
    alphas: Axis[Positive]
    environments: Beliefs
    visits: Count
    draws: sweep.ReferenceDraws

    def sweeps(self) -> list[sweep.Settings]:
        shared = self.model_dump(include={"seed", "discount", "draws"})
        isotropic = IsotropicSpec(name="rewards", states=self.states, actions=self.actions)
        return [
            sweep.Settings(belief=isotropic, vary={"alpha": self.alphas}, **shared),
            sweep.Settings(beliefs=self.environments, **shared),
        ]
