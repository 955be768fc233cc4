"""Every public name documents its parameters, and has an example that gives what it shows."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import dmfp

INTERNAL = {
    "MDP.from_outcomes",
    "Belief.return_moment",
    "Belief.return_cumulant",
    "Belief.step_variance",
}


def public():
    for name in dmfp.__all__:
        thing = getattr(dmfp, name)
        if not inspect.isclass(thing):
            yield name, thing
        elif not issubclass(thing, Exception):
            for method, function in inspect.getmembers(thing, inspect.isroutine):
                if method[0] != "_" and getattr(function, "__module__", "").startswith("dmfp"):
                    yield f"{name}.{method}", function


FUNCTIONS = {
    name: thing for name, thing in public() if name not in INTERNAL and inspect.isroutine(thing)
}
CLASSES = {"MDP": dmfp.MDP, "Belief": dmfp.Belief}


@pytest.mark.parametrize("name", FUNCTIONS | CLASSES)
def test_the_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc((FUNCTIONS | CLASSES)[name])
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, tried = doctest.DocTestRunner(optionflags=flags).run(example)
    assert tried
    assert not failed


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_parameter_is_documented_and_typed(name):
    text = inspect.getdoc(FUNCTIONS[name]).partition("Parameters\n---")[2]
    headings = re.findall(r"^([\w*, ]+?)(?: :.*)?$", text, re.MULTILINE)
    documented = set(re.findall(r"\w+", " ".join(line for line in headings if line[0] != " ")))
    for parameter in inspect.signature(FUNCTIONS[name]).parameters.values():
        if parameter.name != "self":
            assert parameter.name in documented
            assert (
                parameter.kind is parameter.VAR_KEYWORD or str(parameter.annotation) != "typing.Any"
            )


def test_the_examples_of_the_library_manual_run():
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    example = doctest.DocTestParser().get_doctest(manual.replace("```", "\n"), {}, "", None, None)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert tried
    assert not failed
