from dmfp.schema import Count, Discount
from dmfp.studies.shared.isotropic_settings import Sweep


class Settings(Sweep):
    discount: Discount
    fit_from: Count
