"""The one way in which a config describes a belief. `beliefs.py` builds what is described."""

import re
from collections.abc import Mapping
from math import isqrt
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    ValidationError,
    model_validator,
)

from dmfp.logs.reading.settings import ReadingSettings
from dmfp.logs.settings import AssumptionSettings
from dmfp.paths import located
from dmfp.references import load
from dmfp.schema import (
    Count,
    Discount,
    NonNegative,
    Nullable,
    Number,
    Positive,
    Section,
    Seeded,
    typed_value,
)

STORED_READER = "dmfp.studies.shared.stored_beliefs:read_belief"

MAX_STATES = 1_000_000
LAW_NAMES = {"gaussian": "norm", "normal": "norm", "exponential": "expon"}  # as SciPy has them
PLAIN_LAWS = {*LAW_NAMES, "laplace", "uniform"}  # valid without asking SciPy, which is slow to load


def frozen_law(law: str) -> Any:
    """The SciPy distribution that "laplace", "beta(2, 5)" or "mine.py:my_law" stands for."""
    if ":" in law:
        return load(law)
    from scipy import stats  # late, so that most configs are checked without it

    name, _, shapes = law.removesuffix(")").partition("(")
    family = getattr(stats, LAW_NAMES.get(name.strip(), name.strip()), None)
    if not isinstance(family, stats.rv_continuous):
        raise ValueError('Input should name a law of scipy.stats, such as laplace or "beta(2, 5)"')
    numbers = [float(shape) for shape in re.findall(r"[^,\s]+", shapes)]
    if len(numbers) != family.numargs or not 0 < family(*numbers).std() < float("inf"):
        written = f'"{name}({family.shapes})"' if family.numargs else name
        raise ValueError(f"Input should be written {written}, and have a finite variance")
    return family(*numbers)


def _known_law(law: str) -> str:
    if law not in PLAIN_LAWS:
        frozen_law(law)
    return law


def _existing(path: str) -> str:
    if not located(path).is_file():
        raise ValueError(f"Input should be a file, by its path from {Path.cwd()}")
    return path


def first_fault(error: ValidationError) -> str:
    """One line, for a check of settings that were derived from the user's."""
    fault = error.errors()[0]
    place = "".join(f"{key} = {fault['input']!r}: " for key in fault["loc"][:1])
    return place + fault["msg"].removeprefix("Value error, ")


States = Annotated[Count, Field(le=MAX_STATES)]
Law = Annotated[str, AfterValidator(_known_law)]


class Description(Section):
    """What every kind of belief has. Only an entry of a list may bring its own `discount`."""

    kind: str
    name: Nullable[str] = None
    discount: Nullable[Discount] = None
    reward_law: Nullable[Law] = None  # the shape of the mean rewards; by default Gaussian

    @property
    def label(self) -> str:
        """Its name in data and figures, which also picks its random numbers."""
        return self.name or self.kind

    @classmethod
    def keys_allowed(cls) -> set[str]:
        return cls.model_fields.keys() - {"kind", "name", "discount"}

    def at(self, **changes: Any) -> Self:
        """The same description with some keys changed, and checked again."""
        for key in changes.keys() - self.keys_allowed():
            raise ValueError(f"a belief of kind {self.kind} has no {key} to set")
        try:
            return self.model_validate(self.model_dump() | changes)
        except ValidationError as error:
            raise ValueError(first_fault(error)) from None


class IsotropicSpec(Description):
    """The paper's belief: one Dirichlet parameter, and uniformly drawn means of the rewards."""

    kind: Literal["isotropic"] = "isotropic"
    states: States = 50
    actions: Count = 2
    alpha: Positive = 1.0
    reward_mean_range: tuple[Number, Number] = (0.0, 1.0)
    reward_sd: NonNegative = 1.0

    @model_validator(mode="after")
    def _ascending(self) -> Self:
        if self.reward_mean_range[0] > self.reward_mean_range[1]:
            raise ValueError("reward_mean_range must be [low, high]")
        return self


class LearnedSpec(Description):
    """The posterior after `visits` tries of each pair of a known MDP."""

    visits: Count = 20
    reward_noise: NonNegative = 1.0  # the sd of an observed reward
    prior: NonNegative = 0.0  # a Dirichlet parameter on every next state


class GarnetSpec(LearnedSpec):
    kind: Literal["garnet"]
    states: States = 50
    actions: Count = 4
    branching: Count = 5

    @model_validator(mode="after")
    def _enough_states(self) -> Self:
        if self.branching > self.states:
            raise ValueError(f"branching is {self.branching}, above the {self.states} states")
        return self


class RiverSwimSpec(LearnedSpec):
    kind: Literal["river_swim"]
    states: Annotated[States, Field(ge=2)] = 6


class GridSpec(LearnedSpec):
    """Its size is given as `side`, or as a square number of `states`."""

    kind: Literal["grid"]
    side: Annotated[Count, Field(ge=2, le=isqrt(MAX_STATES))] = 7
    slip: Annotated[NonNegative, Field(le=1)] = 0.2

    @classmethod
    def keys_allowed(cls) -> set[str]:
        return super().keys_allowed() | {"states"}

    @model_validator(mode="before")
    @classmethod
    def _side_from_states(cls, keys: Any) -> Any:
        if not (isinstance(keys, Mapping) and "states" in keys):
            return keys
        states = str(keys["states"])
        if not states.isdecimal() or isqrt(int(states)) ** 2 != int(states):
            raise ValueError(f"a grid has a square number of states, such as 900, not {states}")
        return {key: keys[key] for key in keys if key != "states"} | {"side": isqrt(int(states))}


class GymnasiumSpec(LearnedSpec):
    kind: Literal["gymnasium"]
    id: str
    # For gymnasium.make.
    options: dict[str, Annotated[Any, BeforeValidator(typed_value)]] = Field(default_factory=dict)


class StoredSpec(Description):
    path: Annotated[
        str, Field(validation_alias=AliasChoices("path", "log")), AfterValidator(_existing)
    ]


class FileSpec(StoredSpec):
    """What `Belief.save` wrote."""

    kind: Literal["file"]


class LogSpec(StoredSpec, ReadingSettings, AssumptionSettings):
    """The other keys are those of `Belief.from_log`."""

    kind: Literal["log"]


Kinds = IsotropicSpec | GarnetSpec | RiverSwimSpec | GridSpec | GymnasiumSpec | FileSpec | LogSpec
KINDS: dict[str, type[Description]] = {
    get_args(kind.model_fields["kind"].annotation)[0]: kind for kind in get_args(Kinds)
}


def without_discount(belief: Description) -> Description:
    if belief.discount is not None:
        raise ValueError("the discount belongs beside the belief, not inside it")
    return belief


def _distinct(beliefs: list[Description]) -> list[Description]:
    if len({belief.label for belief in beliefs}) < len(beliefs):
        raise ValueError("Input should not repeat a name")
    return beliefs


AnyBelief = Annotated[Kinds, Field(discriminator="kind")]
OneBelief = Annotated[AnyBelief, AfterValidator(without_discount)]
Beliefs = Annotated[list[AnyBelief], Field(min_length=1), AfterValidator(_distinct)]


class DescribesBeliefs(Seeded):
    """A block whose own keys, such as `states`, stand in for those that its beliefs leave out.

    A key that the block varies, and so holds as a list, is left to `Description.at`.
    """

    @model_validator(mode="before")
    @classmethod
    def _share_keys(cls, block: Any) -> Any:
        if not isinstance(block, Mapping):
            return block

        def completed(belief: Any) -> Any:
            if isinstance(belief, list):
                return list(map(completed, belief))
            if not isinstance(belief, Mapping):
                return belief
            belief = {"kind": "isotropic", **belief}
            kind = KINDS.get(str(belief["kind"]), Description)
            shared = kind.keys_allowed() & kind.model_fields.keys() & block.keys()
            return {key: block[key] for key in shared if cls._is_single(key)} | belief

        given = {"belief": {}, **block} if "belief" in cls.model_fields else dict(block)
        holders = given.keys() & {"belief", "beliefs", "environments"}
        return given | {key: completed(given[key]) for key in holders}

    @classmethod
    def _is_single(cls, key: str) -> bool:
        field = cls.model_fields.get(key)
        return field is not None and getattr(field.annotation, "__origin__", None) is not list


class BeliefStudy(DescribesBeliefs):
    """A block with one `belief`, which is isotropic unless the config says otherwise."""

    belief: OneBelief
