"""The moment closure: approximate posterior means and variances of the values, for any belief."""

from dmfp.theory.closure.fixed_point import Settled, closure, settle

__all__ = ["Settled", "closure", "settle"]
