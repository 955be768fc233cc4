"""The tables, figures and summary of a log."""

import xarray as xr

from dmfp.io.tables.spreadsheet import csv_bytes
from dmfp.logs.report import actions_figure as log_actions
from dmfp.logs.report import policies_figure as log_policies
from dmfp.logs.report import values_figure as log_values
from dmfp.logs.report.summary import summary
from dmfp.logs.report.tables import policies_table, policy_table, values_table
from dmfp.plotting.style import rendered

FIGURES = {"policies": log_policies.draw, "values": log_values.draw, "actions": log_actions.draw}
FORMATS = ("png", "pdf")


def files(posterior: xr.Dataset, policies: xr.Dataset) -> dict[str, bytes]:
    made = {
        "summary.txt": summary(posterior, policies).encode(),
        "values.csv": csv_bytes(values_table(posterior), ("state", "action")),
        "policy.csv": csv_bytes(policy_table(posterior, policies), ("state", "action")),
        "policies.csv": csv_bytes(policies_table(policies), ("policy",)),
    }
    for name, draw in FIGURES.items():
        for kind, image in zip(
            FORMATS, rendered(draw, [posterior, policies], FORMATS), strict=True
        ):
            made[f"{name}.{kind}"] = image
    return made
