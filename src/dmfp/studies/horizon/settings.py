from dmfp.schema import Axis, Discount, Draws
from dmfp.studies.shared.isotropic_settings import Several, Sweep


class Settings(Sweep):
    discounts: Axis[Discount]
    horizons: Axis[Several]
    tail_states: Axis[Several]
    tail_draws: Draws
