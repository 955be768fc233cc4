from dmfp.settings.base import Axis, Discount, Draws
from dmfp.settings.isotropic import Several, Sweep


class Settings(Sweep):
    discounts: Axis[Discount]
    horizons: Axis[Several]
    tail_states: Axis[Several]
    tail_draws: Draws
