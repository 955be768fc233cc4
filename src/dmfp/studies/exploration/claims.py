"""The paper's claims that the exploration study tests."""

from collections.abc import Iterator

import xarray as xr

from dmfp.learning.rules import THEORY_RULES
from dmfp.studies.shared.verdicts import Claim, Measured, below

USEFUL = 0.8  # of the best rival's regret
STATEMENTS = {
    "paper": "A bonus on the DMFP posterior explores better than other methods",
    "dmfp": "The theory yields a useful exploration bonus, with our changes",
}


def claims(data: xr.Dataset) -> Iterator[Claim]:
    rival = str(data.best_rival.item())
    if data.rule.sel(agent=rival).item() in THEORY_RULES:
        return
    for agent, statement in STATEMENTS.items():
        if agent in data.agent:
            quantity = f"regret of {agent} ÷ that of {rival}, over {data.sizes['task']} tasks"
            ratio = Measured.of(data.sel(agent=agent), "ratio")
            yield Claim("§6.2, a proposal", statement, quantity, ratio, below(USEFUL))
