"""The examples in the docstrings of `dmfp.learning`, and on the page about exploration."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

MODULES = ("agents", "episodes", "experience", "field_agents", "robbins_monro", "soft_q")


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples_run(name):
    failed, tried = doctest.testmod(import_module(f"dmfp.learning.{name}"))
    assert tried
    assert not failed


def test_the_pages_programs_run(capsys):
    page = (Path(__file__).parents[2] / "docs/exploration.md").read_text("utf-8")
    programs = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec("\n".join(programs), {})
    assert len(capsys.readouterr().out.splitlines()) >= len(programs) > 0
