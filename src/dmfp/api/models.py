"""The public MDP and Belief, which add the constructors that read files."""

from dmfp.models import belief, mdp


class MDP(mdp.MDP):
    """A known Markov decision process. Build one with a `from_` method."""


class Belief(belief.Belief):
    """A posterior over MDPs. Build one with a `from_` method."""
