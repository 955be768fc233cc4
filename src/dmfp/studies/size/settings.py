"""Settings of the study of DMFP's errors against the number of states."""

from dmfp.schema import Count, Discount
from dmfp.studies.shared.size_settings import OverSizes


class Settings(OverSizes):
    discount: Discount
    fit_from: Count  # the smallest size in the fitted exponents and limits
