"""Changes to a logged policy that are likely to gain: see `search.advise`."""

from dmfp.logs.advice.search import DEFAULT_CAUTION, Advice, advise

__all__ = ["DEFAULT_CAUTION", "Advice", "advise"]
