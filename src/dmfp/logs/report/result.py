"""The result of `dmfp.analyse`, and the files that it makes."""

import json
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import xarray as xr

from dmfp.io.netcdf import netcdf_bytes, provenance
from dmfp.io.tables.spreadsheet import csv_bytes
from dmfp.logs import result_folder
from dmfp.logs.findings import Findings
from dmfp.logs.report.charts import charts
from dmfp.logs.report.page import article, page
from dmfp.logs.report.painter import Images, Painter, paint
from dmfp.logs.report.summary import summary
from dmfp.logs.report.tables import Tables

# The columns that hold a user's labels, or sentences that quote them.
LABELS = ("state", "action", "usual_action", "instead_of", "next_state", "policy")
SENTENCES = ("check", "finding", "suggestion", "remark")


class Analysis(Tables):
    """All that `dmfp.analyse` found in a log. A notebook shows it as the report.

    Attributes
    ----------
    summary : str
        What `dmfp analyse` prints.
    changes, policies, states, transitions, checks, policy, values : DataFrame
        The CSV file of that name. For a log of costs, these hold costs.
    posterior : Dataset
        The optimal values, as `dmfp.posterior` returns them.
    """

    def __init__(self, findings: Findings, inputs: list[Path]) -> None:
        super().__init__(findings)
        self.posterior, self._inputs = findings.posterior, inputs

    @cached_property
    def summary(self) -> str:
        return summary(self)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the report, tables, figures and NetCDF files, as `dmfp analyse` does.

        Parameters
        ----------
        folder : path
            Made if need be. Earlier results in it are replaced. Any other file in the way, such as
            a result that was edited, is moved to a subfolder, with a warning.

        Examples
        --------
        >>> import dmfp, os, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     dmfp.analyse("dmfp:example.csv", discount=0.95).save(folder)
        ...     "report.html" in os.listdir(folder)
        True
        """
        path = Path(folder).expanduser()
        result_folder.require_inputs_safe(path, self._inputs)
        if kept := result_folder.fill(path, self.files()):
            warnings.warn(result_folder.KEPT.format(kept), stacklevel=2)

    def files(self, painter: Painter | None = None) -> dict[str, bytes]:
        """The content of each file, by name. A `painter` draws while the others are made."""
        if painter is None:
            made, images = self._data_files(), self._images
        else:
            with ThreadPoolExecutor(1) as thread:
                painting = thread.submit(painter, charts(self))
                made, images = self._data_files(), painting.result()
        return made | images | {"report.html": page(self, images).encode()}

    @cached_property
    def _images(self) -> Images:
        return paint(charts(self))

    def _data_files(self) -> dict[str, bytes]:
        settings = self.findings.settings
        attributes = provenance(settings, settings["seed"])
        facts = json.dumps(asdict(self.findings.facts))
        record = json.dumps(settings, indent=2, sort_keys=True)
        made = {
            result_folder.SETTINGS: f"{record}\n".encode(),
            "summary.txt": self.summary.encode(),
            "posterior.nc": netcdf_bytes(self.posterior.assign_attrs(attributes)),
            "policies.nc": netcdf_bytes(self._scores().assign_attrs(attributes, facts=facts)),
        }
        for name in result_folder.TABLES:
            table = getattr(self, name)
            made[f"{name}.csv"] = csv_bytes(
                table, tuple(table.columns.intersection(LABELS + SENTENCES))
            )
        return made

    def _scores(self) -> xr.Dataset:
        """The comparison and the advice, in one dataset."""
        advice = self.findings.advice[["policy", "change"]].rename(policy="recommended")
        scores = self.findings.policies.rename(prob_beats="prob_beats_logged").assign(advice)
        described = {
            "prob_beats_logged": "probability that the policy beats the logged one",
            "gain_mean": "posterior mean of the gain over the logged policy",
        }
        return scores.assign(
            {name: scores[name].assign_attrs(long_name=text) for name, text in described.items()}
        )

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return article(self, self._images)
