"""The tables, figures and summary of a log."""

import json
from dataclasses import asdict

from dmfp.io.netcdf import netcdf_bytes, provenance
from dmfp.io.tables.spreadsheet import csv_bytes
from dmfp.logs.findings import Findings
from dmfp.logs.report import actions_figure as log_actions
from dmfp.logs.report import policies_figure as log_policies
from dmfp.logs.report import values_figure as log_values
from dmfp.logs.report.summary import summary
from dmfp.logs.report.tables import policies_table, policy_table, values_table
from dmfp.logs.result_folder import FORMATS, SETTINGS
from dmfp.plotting.style import rendered

FIGURES = {"policies": log_policies.draw, "values": log_values.draw, "actions": log_actions.draw}


def files(found: Findings) -> dict[str, bytes]:
    attributes = provenance(found.settings, found.settings["seed"])
    posterior = found.posterior.assign_attrs(attributes)
    policies = found.policies.assign_attrs(attributes, facts=json.dumps(asdict(found.facts)))
    made = {
        SETTINGS: (json.dumps(json.loads(attributes["settings"]), indent=2) + "\n").encode(),
        "posterior.nc": netcdf_bytes(posterior),
        "policies.nc": netcdf_bytes(policies),
        "summary.txt": summary(found).encode(),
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
