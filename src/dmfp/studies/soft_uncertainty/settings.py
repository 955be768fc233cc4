"""Settings of the study of uncertainty at a temperature."""

from typing import Annotated

from pydantic import AfterValidator, Field

from dmfp.schema import Axis, Count, Discount, Draws, Positive
from dmfp.studies.shared.belief_settings import Beliefs, DescribesBeliefs, without_discount
from dmfp.studies.shared.size_settings import Several


class Settings(DescribesBeliefs):
    beliefs: Annotated[
        Beliefs, Field(max_length=5), AfterValidator(lambda each: list(map(without_discount, each)))
    ]
    temperatures: Axis[Positive]
    states: Annotated[Several, Field(le=2000)]
    actions: Annotated[Several, Field(le=100)]
    discount: Annotated[Discount, Field(gt=0)]
    branching: Count
    visits: Count
    draws: Draws
