"""Changes to a logged policy that are likely to gain: see `search.advise`."""

from dmfp.logs.advice.result import Advice
from dmfp.logs.advice.search import DEFAULT_CAUTION, advise

__all__ = ["DEFAULT_CAUTION", "Advice", "advise"]
