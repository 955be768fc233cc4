"""The beliefs that come from a user's file.

They are loaded by name, so that a change to the code for logs reruns only the jobs that read one.
"""

from dmfp.api.of_logs import calibrated
from dmfp.models.belief import Belief
from dmfp.paths import located
from dmfp.solvers.objective import Objective
from dmfp.studies.shared.belief_settings import Description, FileSpec, StoredSpec


def read_belief(description: StoredSpec, widen_at: float | None) -> Belief:
    """With the discount `widen_at`, a log gives the belief that the theories of `posterior` see."""
    belief = _as_stored(description)
    return belief if widen_at is None else calibrated(belief, Objective(widen_at))


def _as_stored(description: StoredSpec) -> Belief:
    if isinstance(description, FileSpec):
        return Belief.load(located(description.path))
    reading = description.model_dump(exclude={*Description.model_fields, "path"})
    return Belief.from_log(located(description.path), **reading)
