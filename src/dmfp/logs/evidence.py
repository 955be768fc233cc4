"""What a belief remembers of its log, beyond the counts of outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dmfp.arrays import Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    visits: Floats  # [state, action]: rows, cut-off recordings included
    reward_scatter: Floats  # [state, action]: Σ (r - the mean reward of that row's outcome)²
    start_counts: Floats  # [state]: how often each state was seen to start
    reward_range: Floats  # [2, 2]: least and greatest, of the rows that go on and that end; or NaN
    assumptions: Mapping[str, Any]  # for the summary; plain JSON values
