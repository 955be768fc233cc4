"""Which column of a table plays which role."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from dmfp.errors import InputError

# The usual names of each role, as `name_key` spells them. A name of an earlier group wins.
NAMES: dict[str, tuple[str, ...]] = {
    "state": (
        "state",
        "s st statet states stateid currentstate fromstate statefrom idstatefrom from obs "
        "observation observations",
    ),
    "action": ("action", "a at actiont act actions actionid idaction"),
    "reward": ("reward", "r rt rewardt rew rewards payoff"),
    "cost": ("cost", "costs"),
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
    "time": (),
    "probability": ("probability", "p prob probs probabilities"),
    "share": ("share",),
}
NUMERIC = frozenset({"reward", "cost", "count", "probability", "share", "time"})
LABELS = frozenset({"state", "action", "next_state"})

# The user's column for a role, or several columns; None for no column.
Chosen = Mapping[str, str | Sequence[str] | None]


def name_key(name: str) -> str:
    """A column's name without case, spacing, punctuation or a unit in brackets."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    name = re.sub(r"(?<=\w)['’′]$", "prime", re.sub(r"(?<=\w)\s+[(\[].*[)\]]$", "", name))
    return re.sub(r"[\W_]", "", re.sub(r"(?<=t) *[-−] *1", "before", name))  # s_t-1 is not s_t+1


def named(header: Sequence[str], name: object) -> list[int]:
    """The columns of that name: exactly, or else as `name_key` spells it."""
    exact = [i for i, other in enumerate(header) if other.strip() == str(name).strip()]
    return exact or [i for i, other in enumerate(header) if name_key(other) == name_key(str(name))]


@dataclass(frozen=True)
class Plan:
    """The columns to load, by their places in the header."""

    roles: dict[str, list[int]]
    numbers: frozenset[int]  # which are likely to hold numbers
    spare: frozenset[int]  # of which a rough copy is enough
    places: list[int]


@dataclass(frozen=True)
class Form:
    """The roles that one kind of table has."""

    kind: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    telling: tuple[str, ...] = ()  # the roles that mark the header, beside the required ones
    several: tuple[str, ...] = ()  # the roles that may take several columns
    # Names that suggest a role. Such columns are loaded, for the caller to judge by their cells.
    hints: Mapping[str, Collection[str]] = field(default_factory=dict)
    spare_columns: int = 0  # how many columns with no role to load
    choosable: bool = True  # whether the user has a setting by which to choose its columns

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
            if name is None and role in (*self.required, "state"):
                raise InputError(f"columns gives {role} no column, but a {self.kind} needs one")
            if isinstance(name, list | tuple) and len(name) != 1 and role not in self.several:
                raise InputError(f"columns gives {role} {len(name)} columns; give it one")

    def candidates(self, header: Sequence[str], chosen: Chosen) -> dict[str, list[list[int]]]:
        """For each part of each role, the columns that could be it. Absent roles are left out."""
        keys = [name_key(name) for name in header]
        found = {
            role: [named(header, part) for part in self._parts(role, name, header)]
            for role, name in chosen.items()
            if name is not None
        }
        taken = {place for parts in found.values() for part in parts for place in part}

        def among(names: Collection[str]) -> list[int]:
            return [i for i, key in enumerate(keys) if key in names and i not in taken]

        # A reward and a cost exclude each other. One that was chosen wins, and else the reward.
        unwanted = {*chosen, *(("reward", "cost") if found.keys() & {"reward", "cost"} else ())}
        for role in self.roles:
            if role not in unwanted and not (role == "cost" and "reward" in found):
                usual = (among(group.split()) for group in NAMES[role])
                found |= {role: [places]} if (places := next(filter(None, usual), [])) else {}
        if "next_state" in self.roles and "next_state" not in chosen and "state" in found:
            stems = [keys[part[0]] for part in found["state"] if part]
            following = [among((f"next{stem}", f"{stem}next")) for stem in stems]
            if stems and all(following) and len(found.get("next_state", ())) != len(stems):
                found["next_state"] = following
        return {role: found[role] for role in self.roles if role in found}

    def _parts(self, role: str, name: object, header: Sequence[str]) -> list[object]:
        if isinstance(name, list | tuple):
            return list(name)
        listing = role in self.several and not named(header, name)
        return list(str(name).split(",")) if listing else [name]

    def recognised(self, header: Sequence[str], chosen: Chosen) -> set[str]:
        """The roles that a line names, by which the header is told from titles and rows."""
        keys = {name_key(name) for name in header}
        found = {role for role, parts in self.candidates(header, chosen).items() if any(parts)}
        hinted = {role for role, names in self.hints.items() if not keys.isdisjoint(names)}
        return (found | hinted) & {*self.required, *self.telling}

    def plan(
        self, header: Sequence[str], chosen: Chosen, measured: Collection[str], where: str
    ) -> Plan:
        """`measured` names the columns, or the roles, that are to be put in bins."""
        roles = self._places(header, chosen, where)
        used = {place for places in roles.values() for place in places}
        free = [i for i, name in enumerate(header) if name and i not in used]
        hinted = {
            i: role for role, names in self.hints.items() for i in free
            if name_key(header[i]) in names
        }  # fmt: skip
        spare = [i for i in free if i not in hinted][: self.spare_columns]
        binned = {i for name in measured for i in named(header, name) or roles.get(name, [])}
        pairs = zip(roles.get("state", []), roles.get("next_state", []), strict=False)
        binned |= {following for place, following in pairs if place in binned}
        labels = {place for role in LABELS for place in roles.get(role, [])}
        numbers = {place for role in NUMERIC for place in roles.get(role, [])}
        numbers |= {place for place, role in hinted.items() if role in NUMERIC}
        numbers = (numbers - labels) | (binned & used)
        return Plan(roles, frozenset(numbers), frozenset(spare), sorted({*used, *hinted, *spare}))

    def _places(self, header: Sequence[str], chosen: Chosen, where: str) -> dict[str, list[int]]:
        found, faults = self.candidates(header, chosen), []
        for role, parts in found.items():
            for i, places in enumerate(parts):
                if len(places) > 1:
                    rivals = " and ".join(f"{i + 1} ({header[i]!r})" for i in places[:2])
                    faults.append(
                        f"columns {rivals} could both be the {role}; rename one, or choose with "
                        f"the setting columns ({role}=NAME)"
                    )
                elif not places:
                    faults.append(
                        f"columns gives {self._parts(role, chosen[role], header)[i]!r} as the "
                        f"{role}, but the header has only {listed(header, 20)}"
                    )
        if missing := [role for role in self.required if role not in found]:
            free = [name for i, name in enumerate(header) if [[i]] not in found.values()]
            choices = ",".join(suggestion(role, free) for role in missing)
            faults.append(
                f"no {' or '.join(missing)} column among {listed(header, 20)}. A {self.kind} needs "
                f"a header with {', '.join(self.required)}; rename the column"
                + f", or choose it with the setting columns ({choices})"
                * self.choosable
            )
        if faults:
            raise InputError(f"{where}: {in_one_message(faults)}")
        roles = {role: [places[0] for places in parts] for role, parts in found.items()}
        # A number may also be a label, as where the state holds the age that orders the rows.
        for sharing in (NUMERIC, LABELS):
            places = [place for role in roles.keys() - sharing for place in roles[role]]
            if len(set(places)) < len(places):
                raise InputError(f"{where}: columns gives one column two roles; give each its own")
        return roles


def suggestion(role: str, names: Sequence[str]) -> str:
    """Such as "state=stage": the setting that gives a role the nearest of the `names`."""
    return f"{role}={(get_close_matches(role, names, n=1, cutoff=0.7) or ['NAME'])[0]}"


def in_one_message(faults: Sequence[str]) -> str:
    if len(faults) == 1:
        return faults[0]
    return f"{len(faults)} things need settling:" + "".join(f"\n- {fault}" for fault in faults)


def shown(text: object, most: int = 40) -> str:
    """A cell or a label as messages quote it: short, on one line, with no control characters."""
    return repr(text[: most - 1] + "…" if isinstance(text, str) and len(text) > most else text)


def listed(texts: Sequence[object], most: int = 5) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(shown, texts[:most])) + more
