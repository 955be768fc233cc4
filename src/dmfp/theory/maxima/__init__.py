"""The maximum of independent variables: exactly, approximately, or by a bound."""

from dmfp.theory.maxima.methods import BOUNDS, GAUSSIAN, MAXIMA, Maximum, maximum, require_defined

__all__ = ["BOUNDS", "GAUSSIAN", "MAXIMA", "Maximum", "maximum", "require_defined"]
