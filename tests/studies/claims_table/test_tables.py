import io

import pandas as pd
from claim_checks import run_study

from dmfp.studies.claims_table.compute import run
from dmfp.studies.claims_table.settings import Settings
from dmfp.studies.claims_table.tables import files

COLUMNS = "claim where statement study quantity measured measured_se low high verdict"


def test_the_textbook_results_stand_last_and_apart():
    judges = {name: f"dmfp.studies.{name}.claims:claims" for name in ("actions", "size")}
    few = {"draws": 20, "fewest_draws": 20}
    data = run_study("actions", actions=[2], states=2, **few), run_study("size", states=[4], **few)
    written = files(run(Settings(judges=judges), *data))
    table = pd.read_csv(io.BytesIO(written["claims.csv"]))
    assert list(table) == COLUMNS.split()
    assert list(table.study) == ["actions"] * 2 + ["size"] * 3 + ["actions"] * 3
    paper, textbook = written["claims.md"].decode().split("## Textbook results")
    assert (paper.count("| **"), textbook.count("| **")) == (5, 3)
    assert "Jensen" in textbook
