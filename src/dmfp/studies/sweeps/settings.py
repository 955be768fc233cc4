"""The settings of a sweep, and the cells that they cross."""

from collections.abc import Iterator
from itertools import product
from math import isfinite, prod
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from dmfp.schema import Count, Draws, Label, NonNegative, Nullable, Seeded, typed_value
from dmfp.studies.shared.belief_settings import (
    AnyBelief,
    Beliefs,
    DescribesBeliefs,
    IsotropicSpec,
    Kinds,
    OneBelief,
    first_fault,
)
from dmfp.studies.shared.method_settings import Methods, MethodSpec

MAX_CELLS = 10_000

ReferenceDraws = Annotated[Count, Field(ge=40)]  # two in each of the reference's batches


def _axis(values: list[Any]) -> list[Label]:
    labels = typed_value(values)
    numeric = all(type(label) in (int, float) and isfinite(label) for label in labels)
    if not (numeric or all(isinstance(label, str) for label in labels)):
        raise ValueError("Input should be all numbers or all text; list several beliefs in beliefs")
    if len(set(labels)) < len(labels):
        raise ValueError("Input should not repeat a value")
    return sorted(labels) if numeric else list(labels)


class Question(Seeded):
    """Which values are asked for, and how many draws stand for the truth."""

    discount: Nullable[Annotated[NonNegative, Field(le=1)]] = None
    horizon: Nullable[Count] = None
    temperature: NonNegative = 0.0
    policy: Literal["optimal", "greedy", "uniform", "logged"] = "optimal"
    draws: ReferenceDraws = 2000


class Cell(Question):
    """One belief and one question, on which all methods are compared."""

    discount: Annotated[NonNegative, Field(le=1)]
    belief: AnyBelief


class Settings(Question, DescribesBeliefs):
    """Users add sweeps of their own, so the defaults stand here and not in the config."""

    belief: OneBelief = Field(default_factory=IsotropicSpec)
    beliefs: Nullable[Beliefs] = None
    methods: Annotated[Methods, Field(min_length=1)] = Field(
        default=["plugin", "dmfp", "closure"], validate_default=True
    )
    vary: dict[str, Annotated[list[Any], Field(min_length=1), AfterValidator(_axis)]] = Field(
        default_factory=dict
    )
    repeats: Draws = 3
    timed: bool = False

    @model_validator(mode="after")
    def _every_cell_is_valid(self) -> Self:
        if self.beliefs and self.belief != IsotropicSpec():
            raise ValueError("give either belief or beliefs")
        if prod(map(len, [self.described, *self.vary.values()])) > MAX_CELLS:
            raise ValueError(f"a sweep may cross at most {MAX_CELLS:,} cells")
        for key in self.option_axes:
            if not self.takers(key):
                known = sorted(self._cell_keys.union(*(m.named_options() for m in self.methods)))
                raise ValueError(
                    f"no belief or method here has the key {key} to vary; they have "
                    f"{', '.join(known)}. Several kinds of belief are listed under beliefs"
                )
            for method, value in product(self.takers(key), self.vary[key]):
                method.require_option(key, value)
        list(self.cells())
        return self

    @property
    def described(self) -> list[Kinds]:
        return self.beliefs or [self.belief]

    @property
    def _cell_keys(self) -> set[str]:
        return set(Question.model_fields).union(*(b.keys_allowed() for b in self.described))

    @property
    def option_axes(self) -> dict[str, list[Label]]:
        """What is varied in the methods. All its values share one sample for the truth."""
        given = {key for method in self.methods for key in method.options}
        return {k: v for k, v in self.vary.items() if k in given or k not in self._cell_keys}

    @property
    def dims(self) -> list[str]:
        """The dimensions of the cells."""
        varied = [key for key in self.vary if key not in self.option_axes]
        return ["belief", *varied] if self.beliefs else varied

    def takers(self, key: str) -> list[MethodSpec]:
        return [method for method in self.methods if key in method.named_options()]

    def cells(self) -> Iterator[tuple[dict[str, Label], Cell]]:
        """Each cell, with its coordinates. A belief ignores what only the others have."""
        axes = {key: self.vary[key] for key in self.dims if key != "belief"}
        shared = self.model_dump(include=set(Question.model_fields))
        for described, *labels in product(self.described, *axes.values()):
            varied = dict(zip(axes, labels, strict=True))
            belief = described.at(
                **{k: varied[k] for k in varied.keys() & described.keys_allowed()}
            )
            asked = shared | ({} if belief.discount is None else {"discount": belief.discount})
            asked |= {key: varied[key] for key in varied.keys() & shared.keys()}
            if asked["discount"] is None:
                raise ValueError(f"the belief {belief.label} needs a discount")
            if asked["policy"] == "logged" and belief.kind not in ("log", "file"):
                raise ValueError(f"the belief {belief.label} has no logged policy")
            try:
                cell = Cell(belief=belief, **asked)
            except ValidationError as error:
                raise ValueError(first_fault(error)) from None
            # As the schema reads them, so that an alpha of 1 is the same cell as one of 1.0.
            coords = {key: (vars(belief) | vars(cell)).get(key, varied[key]) for key in varied}
            yield ({"belief": belief.label} if self.beliefs else {}) | coords, cell


class Preset(DescribesBeliefs):
    """A study that is made of sweeps, under config keys of its own."""

    def sweeps(self) -> list[Settings]:
        raise NotImplementedError

    @model_validator(mode="after")
    def _valid_sweeps(self) -> Self:
        try:
            self.sweeps()
        except ValidationError as error:
            raise ValueError(first_fault(error)) from None
        return self
