from dmfp.settings.base import Count, Discount
from dmfp.settings.isotropic import Several, Sweep


class Settings(Sweep):
    discount: Discount
    fit_from: Count
    iterated_states: Several
    iterations: Several
