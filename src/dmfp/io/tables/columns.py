"""Which column of a table plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from dmfp.errors import InputError

# The usual names of each role, as `name_key` spells them. A name of an earlier group wins.
# Names that often mean something else (n, weight, cost, id) are left out on purpose.
NAMES = {
    "state": (
        "state",
        "s st statet states stateid currentstate fromstate statefrom idstatefrom from obs "
        "observation observations",
    ),
    "action": ("action", "a at actiont act actions actionid idaction"),
    "reward": ("reward", "r rt rewardt rew rewards payoff"),
    "next_state": (
        "nextstate",
        "nextstates nextstateid statenext newstate tostate stateto idstateto to nexts snext "
        "sprime stateprime sp s2 st1 statet1 nextobs obsnext newobs nextobservation "
        "nextobservations",
    ),
    "done": (
        "terminated isterminated",
        "done",
        "dones isdone episodedone terminal terminals isterminal termination terminations",
    ),
    "truncated": ("truncated", "istruncated truncation truncations timeout timeouts"),
    "count": ("count", "counts"),
    "episode": ("episode", "episodes episodeid ep trajectory trajectoryid traj trajid"),
    "probability": ("probability", "p prob probs probabilities"),
}
NUMERIC = frozenset({"reward", "count", "probability"})

Chosen = Mapping[str, str | None]  # the user's column for a role; None for no column


def name_key(name: str) -> str:
    """A column's name without case, spacing, punctuation or a unit in brackets."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    name = re.sub(r"(?<=\w)['’′]$", "prime", re.sub(r"(?<=\w) +[(\[].*[)\]]$", "", name))
    return re.sub(r"[\W_]", "", re.sub(r"(?<=t) *[-−] *1", "before", name))  # s_t-1 is not s_t+1


@dataclass(frozen=True)
class Form:
    """The roles that one kind of table has."""

    kind: str
    required: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def roles(self) -> tuple[str, ...]:
        return self.required + self.optional

    def check(self, chosen: Chosen) -> None:
        if not isinstance(chosen, Mapping):
            raise InputError('columns must map roles to names, such as {"state": "ward"}')
        for role, name in chosen.items():
            if role not in self.roles:
                raise InputError(
                    f"columns has the key {role!r}; the roles in a {self.kind} are "
                    f"{', '.join(self.roles)}, and each maps to the name of its column"
                )
            if name is None and role in self.required:
                raise InputError(f"columns gives {role} no column, but a {self.kind} needs one")

    def candidates(self, header: Sequence[str], chosen: Chosen) -> dict[str, list[int]]:
        """The columns that could play each role. Roles with none are left out."""
        keys = [name_key(name) for name in header]
        found = {}
        for role, name in chosen.items():
            if name is not None:
                exact = [i for i, other in enumerate(header) if other.strip() == str(name).strip()]
                found[role] = exact or [i for i, k in enumerate(keys) if k == name_key(str(name))]
        taken = {place for places in found.values() for place in places}
        for role in self.roles:
            for group in () if role in chosen else NAMES[role]:
                names = group.split()
                places = [i for i, key in enumerate(keys) if key in names and i not in taken]
                found[role] = found.get(role) or places
        return {role: found[role] for role in self.roles if found.get(role)}

    def places(self, header: Sequence[str], chosen: Chosen, where: str) -> dict[str, int]:
        """The one column of each role."""
        found = self.candidates(header, chosen)
        for role in self.roles:
            name, places = chosen.get(role), found.get(role, [])
            if len(places) > 1:
                rivals = " and ".join(f"{i + 1} ({header[i]!r})" for i in places[:2])
                raise InputError(
                    f"{where}: columns {rivals} could both be the {role}; rename one, or choose "
                    f"with the setting columns ({role}=NAME)"
                )
            if not places and name is not None:
                raise InputError(
                    f"{where}: columns gives {name!r} as the {role}, but the header has only "
                    f"{listed(header, 20)}"
                )
            if not places and role in self.required:
                free = [name for i, name in enumerate(header) if [i] not in found.values()]
                close = get_close_matches(role, free, n=1, cutoff=0.7) or ["NAME"]
                raise InputError(
                    f"{where}: no {role} column among {listed(header, 20)}. A {self.kind} needs a "
                    f"header with {', '.join(self.required)}; rename the column, or choose it with "
                    f"the setting columns ({role}={close[0]})"
                )
        places_of = {role: places[0] for role, places in found.items()}
        if len(set(places_of.values())) < len(places_of):
            raise InputError(f"{where}: columns gives one column two roles; give each its own")
        return places_of


def shown(text: object, most: int = 40) -> str:
    """A cell or a label as messages quote it: short, on one line, with no control characters."""
    return repr(text[: most - 1] + "…" if isinstance(text, str) and len(text) > most else text)


def listed(texts: Sequence[object], most: int = 5) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(shown, texts[:most])) + more
