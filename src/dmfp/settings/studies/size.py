from dmfp.settings.base import Count, Discount
from dmfp.settings.isotropic import Sweep


class Settings(Sweep):
    discount: Discount
    fit_from: Count
