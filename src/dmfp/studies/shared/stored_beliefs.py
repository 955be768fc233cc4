"""The beliefs that come from a user's file.

They are loaded by name, so that a change to the code for logs reruns only the jobs that read one.
"""

from dmfp.models.belief import Belief
from dmfp.paths import located
from dmfp.studies.shared.belief_settings import Description, FileSpec, StoredSpec


def read_belief(description: StoredSpec) -> Belief:
    if isinstance(description, FileSpec):
        return Belief.load(located(description.path))
    reading = description.model_dump(exclude={*Description.model_fields, "path"})
    return Belief.from_log(located(description.path), **reading)
