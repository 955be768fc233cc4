from dmfp.schema import Count, Discount
from dmfp.studies.shared.isotropic_settings import Several, Sweep


class Settings(Sweep):
    discount: Discount
    fit_from: Count
    iterated_states: Several
    iterations: Several
