"""The findings of a log as flat tables, in the log's own terms: a cost is a positive number."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from scipy.special import ndtri

from dmfp.arrays import Booleans, Floats
from dmfp.logs.findings import Findings
from dmfp.models.transitions import reciprocal

INTERVAL = {"q05": 0.05, "q95": 0.95}


class Tables:
    """Each table is the CSV file of its name. States stand in their natural order."""

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self.measure = "cost" if findings.facts.reading.costs else "value"

    @cached_property
    def changes(self) -> pd.DataFrame:
        """A row for each advised change, largest first. For costs, a gain is a saving.

        The advice's own gains are to first order, and from the rows that chose it. Here they only
        share out the mean and the variance of the recommended policy's gain, which is neither.
        """
        advice, whole = self.findings.advice, self.findings.policies.sel(policy="recommended")
        visits, labels = advice["visits"].values, advice["action"].values
        pairs = state, action = np.nonzero(advice["change"].values > 0)
        usual = visits[state].argmax(axis=-1)
        rise = advice["policy"].values - self._logged
        loser = rise[state].argmin(axis=-1)
        # A new mix also moves visits to actions that end up rarer. Those earn none of the gain.
        credit = rise.clip(0) * reciprocal(rise.clip(0).sum(axis=-1, keepdims=True))
        part, spread = (
            (credit * np.nansum(advice[name].values, axis=-1, keepdims=True))[pairs]
            for name in ("gain", "gain_sd")
        )
        part = part if part.sum() > 0 else credit[pairs]
        part = part / (part.sum() or 1)
        gain = part * whole["gain_mean"].item()
        # What the parts' own errors leave of the whole's variance is taken to be common to them.
        sd, own = whole["gain_sd"].item(), np.linalg.norm(spread)
        variance = (spread * sd / own) ** 2 if own > sd else spread**2 + part**2 * (sd**2 - own**2)
        margin = ndtri(0.95) * np.sqrt(variance)
        columns = {
            "state": advice["state"].values[state],
            "usual_action": labels[usual],
            "action": labels[action],
            "share": advice["change"].values[pairs],
            "visits": visits[pairs],
            "usual_visits": visits[state, usual],
            "gain": gain,
            "gain_q05": gain - margin,
            "gain_q95": gain + margin,
            "share_of_gain": part,
            "logged_probability": self._logged[pairs],
            "advised_probability": advice["policy"].values[pairs],
            "instead_of": labels[loser],
            "instead_of_visits": visits[state, loser],
        }
        table = pd.DataFrame(columns)
        return table.sort_values("share_of_gain", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def policies(self) -> pd.DataFrame:
        """Each policy's value from the start states, and its gain over the logged one."""
        scores = self.findings.policies
        rival = scores["policy"].values != "logged"
        gains = {"prob_beats_logged": scores["prob_beats"], "gain_mean": scores["gain_mean"]}
        for name, level in INTERVAL.items():
            gains[f"gain_{name}"] = scores["gain_quantile"].sel(quantile=level)
        columns = {
            "policy": scores["policy"].values,
            "mean": self._signed(scores["mean"].values),
            "sd": scores["sd"].values,
            **self._quantiles(scores["value_quantile"], INTERVAL),
            "mean_se": scores["mean_se"].values,
            "plugin": self._signed(scores["plugin"].values),
            **{name: np.where(rival, column.values, np.nan) for name, column in gains.items()},
            "measure": self.measure,
            "remark": scores["remark"].values,
        }
        return pd.DataFrame(columns)

    @cached_property
    def states(self) -> pd.DataFrame:
        """Each state's value under each policy."""
        values = self.findings.state_values.transpose(..., "state", "policy")
        columns = {
            "state": values["state"].values[:, None],
            "policy": values["policy"].values,
            "mean": self._signed(values["v_mean"].values),
            "sd": values["v_sd"].values,
            **self._quantiles(values["v_quantile"], INTERVAL),
            "visits": self.findings.advice["visits"].values.sum(axis=-1, keepdims=True),
        }
        return _rows(np.ones(values["v_mean"].shape, bool), columns).assign(measure=self.measure)

    @cached_property
    def transitions(self) -> pd.DataFrame:
        """Each logged transition's probability, and its mean reward or cost."""
        table = self.findings.transitions
        if self.measure == "cost":
            return table.assign(cost=self._signed(table["reward"])).drop(columns="reward")
        return table

    @cached_property
    def checks(self) -> pd.DataFrame:
        """A row for each check of the log."""
        names = ("check", "passed", "p_value", "size", "finding", "suggestion")
        return pd.DataFrame({name: self.findings.checks[name].values for name in names})

    @cached_property
    def policy(self) -> pd.DataFrame:
        """A row for each action that the recommended policy takes."""
        advice = self.findings.advice
        columns = {"probability": advice["policy"].values}
        columns |= {name: advice[name].values for name in ("prob_optimal", "visits")}
        return _rows(columns["probability"] > 0, self._pair_labels | columns)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The optimal Q of each logged pair, and the V of its state. No one policy earns them."""
        posterior = self.findings.posterior
        columns = self._pair_labels | {"visits": posterior["visits"].values}
        for value in "qv":
            own = {name: posterior.get(f"{value}_{name}") for name in ("mean", "sd", "mean_se")}
            found = {name: column.values for name, column in own.items() if column is not None}
            found["mean"] = self._signed(found.get("mean", np.full(len(self._logged), np.nan)))
            if f"{value}_quantile" in posterior:
                levels = {"q05": 0.05, "q50": 0.5, "q95": 0.95}
                found |= self._quantiles(posterior[f"{value}_quantile"], levels)
            for name, column in found.items():
                columns[f"{value}_{name}"] = column.reshape(len(column), -1)
        if "prob_optimal" in posterior:
            columns["prob_optimal"] = posterior["prob_optimal"].values
        valued = np.broadcast_to(~np.isnan(columns["q_mean"]), self._logged.shape)
        return _rows(valued, columns).assign(measure=self.measure)

    @cached_property
    def increases(self) -> pd.DataFrame:
        """The changes that make an action more frequent, which are those worth telling."""
        rows = self.changes
        return rows[rows["advised_probability"] > rows["logged_probability"]]

    @property
    def distinct_policies(self) -> pd.DataFrame:
        """Where nothing is advised, the recommended policy would only repeat the logged one."""
        rows = self.policies
        return rows[rows["policy"] != "recommended"] if self.changes.empty else rows

    @property
    def has_choices(self) -> bool:
        """Whether the log took two actions in any state."""
        return bool((np.count_nonzero(self._logged, axis=-1) > 1).any())

    @cached_property
    def _logged(self) -> Floats:
        """The share of each state's rows that took each action."""
        visits = self.findings.advice["visits"].values
        return np.asarray(visits * reciprocal(visits.sum(axis=-1, keepdims=True)))

    @property
    def _pair_labels(self) -> dict[str, NDArray]:
        advice = self.findings.advice
        return {"state": advice["state"].values[:, None], "action": advice["action"].values}

    def _signed(self, reward: Floats) -> Floats:
        """Subtracting, unlike negating, leaves no minus sign on a zero."""
        return 0.0 - reward if self.measure == "cost" else reward

    def _quantiles(self, quantiles: xr.DataArray, levels: Mapping[str, float]) -> dict[str, Floats]:
        """The least rewards are the greatest costs."""
        return {
            name: self._signed(
                quantiles.sel(
                    quantile=round(1 - level, 6) if self.measure == "cost" else level
                ).values
            )
            for name, level in levels.items()
        }


def _rows(chosen: Booleans, columns: Mapping[str, NDArray]) -> pd.DataFrame:
    """A row for each chosen cell of a grid, to which every column is broadcast."""
    cells = np.nonzero(chosen)
    return pd.DataFrame(
        {name: np.broadcast_to(column, chosen.shape)[cells] for name, column in columns.items()}
    )
