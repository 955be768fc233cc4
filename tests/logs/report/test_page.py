"""The summary, the page and the figures, whatever the labels and however many."""

import io
import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import dmfp
from dmfp.logs.report import figures, wording
from dmfp.logs.report.charts import charts
from dmfp.logs.report.page import page

LABELS = ["<script>alert(1)</script>", "$x^$ & $\\frac$", "=1+1", "低风险\x1b[2J", "Бала", "010"]
LABELS += [f"{'long ' * 20}{n}" for n in (1, 2)]
NO_IMAGES = {f"{name}.png": b"" for name in figures.DRAW}


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def one_step_log(rng, states, actions=("stay", "<b>go</b>"), lead=2.0, visits=20):
    """The second action pays `lead` more."""
    rows = pd.MultiIndex.from_product(
        [states, actions, range(visits)], names=["state", "action", "n"]
    )
    rows = rows.to_frame(index=False).drop(columns="n").assign(next_state="end", done=True)
    rows["reward"] = rng.normal(size=len(rows)) + lead * (rows["action"] != actions[0])
    return rows.sample(frac=1, random_state=0)


def test_labels_stay_text_in_every_file(rng):
    analysis = dmfp.analyse(one_step_log(rng, LABELS), discount=1, draws=50)
    with warnings.catch_warnings(action="error"):  # a missing glyph, or a collapsed layout
        files = analysis.files()
    for html in (files["report.html"].decode(), analysis._repr_html_()):
        parsed = Parsed(html)
        assert not parsed.tags & {"script", "b"}
        assert {*parsed.texts} >= {*LABELS[:3], *LABELS[4:], "低风险\\x1b[2J", "<b>go</b>"}
        assert len(parsed.addresses) >= 3
        assert all(address.startswith("data:") for address in parsed.addresses)
    assert b"\x1b" not in files["summary.txt"]
    for name in ("changes", "states", "transitions", "policy", "values"):
        states = pd.read_csv(io.BytesIO(files[f"{name}.csv"]), dtype=str)["state"]
        assert {"'=1+1", "'010"} <= {*states}
    drawn = [
        text.get_text() for text in figures.values.draw(charts(analysis)).axes[0].get_yticklabels()
    ]
    assert len({*drawn}) == len(LABELS)


@pytest.mark.parametrize("actions", [("stay", "go"), ("stay",)])
def test_many_states_stay_readable_and_in_natural_order(rng, actions):
    names = [f"s{n}" for n in range(400)]
    analysis = dmfp.analyse(one_step_log(rng, names, actions), discount=1, draws=20)
    assert analysis.states["state"].unique().tolist() == names
    assert len(analysis.summary.splitlines()) < 50
    html = page(analysis, NO_IMAGES)
    unfolded = "".join(part.partition("<details>")[0] for part in html.split("</details>"))
    assert unfolded.count("<tr>") < 40
    assert {*Parsed(html).texts} >= {*names}
    for draw in figures.DRAW.values():
        figure = draw(charts(analysis))
        assert figure.get_figheight() < 9
        assert all(len(axes.get_yticks()) <= 30 for axes in figure.axes)


def test_rounding_error_is_not_drawn_as_a_difference():
    rows = pd.DataFrame(
        {"state": [*"abcab"], "next_state": [*"bcaab"], "action": "x", "reward": 0.1}
    )
    figure = figures.values.draw(charts(dmfp.analyse(rows, discount=0.9, draws=20)))
    assert np.ptp(figure.axes[0].get_xlim()) > 1e-3


def test_the_verdict_is_no_surer_than_the_interval(rng):
    analysis = dmfp.analyse(one_step_log(rng, [*"abc"]), discount=1, draws=50)
    assert analysis.summary.startswith("Change what is done in 3 of 3 states.")
    analysis.policies.loc[1, "gain_q05"] = -0.1
    assert "not enough to show it" in wording.verdict(analysis)[0]
    analysis.policies.loc[1, "prob_beats_logged"] = 0.48
    assert "toss-up" in wording.verdict(analysis)[-1]


def test_a_failed_check_is_warned_of_once_and_stands_in_the_verdict(rng):
    shop = np.arange(400) // 20
    rows = pd.DataFrame({"episode": shop, "reward": 10 * (shop % 2) + rng.normal(size=400)})
    with pytest.warns(dmfp.DataWarning) as warned:
        analysis = dmfp.analyse(rows.assign(state="a", action="x", next_state="a"), discount=0.9)
    failed = analysis.checks.query("~passed")
    assert [str(each.message) for each in warned] == failed["finding"].tolist()
    assert f"failed {len(failed)} of" in " ".join(wording.verdict(analysis))
    assert "episode: failed" in Parsed(page(analysis, NO_IMAGES)).texts


def test_many_failed_columns_share_a_paragraph(rng):
    rows = one_step_log(rng, [*"abc"])
    leaks = {f"x{i}": rows["reward"] + i * rng.normal(size=len(rows)) / 4 for i in range(3)}
    with pytest.warns(dmfp.DataWarning):
        told = wording.checks(dmfp.analyse(rows.assign(**leaks), discount=1, draws=20))
    assert len(told) == 2
    assert told[0].index("'x0'") < told[0].index("'x2'")
