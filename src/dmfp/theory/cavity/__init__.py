"""The cavity method: posterior means and variances in linear time, where rows are sparse."""

from dmfp.theory.cavity.recursion import cavity, cavity_iterates

__all__ = ["cavity", "cavity_iterates"]
