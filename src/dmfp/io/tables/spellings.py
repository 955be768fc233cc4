"""Which labels are one label spelt in two ways, and which only look alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from dmfp.models.space import label_text

NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
VECTOR = re.compile(rf"(?:array\()?[(\[]\s*(?:{NUMBER.pattern}(?:[,\s]+|(?=[)\]])))+[)\]]\)?")
WHOLE_AS_FLOAT = re.compile(r"(-?[0-9]+)[.,]0+")
NUMPY_SCALAR = re.compile(r"np\.(?:u?int|float|str_)\d*\(([^()]*)\)")
FRACTION = re.compile(r"(?<![\w.])\d+\.\d{5,}(?:e-\d+)?(?![\w.])")


def tidied(texts: Sequence[str]) -> list[str]:
    """Without what cannot be seen: spaces around a label, and how its accents are stored."""
    trimmed = [_trimmed(text) for text in texts]
    # In a picture of a board, all of one width, "X  " and "  X" are different states.
    if len({len(text) for text in texts if text}) == 1 and len(set(trimmed)) < len(set(texts)):
        trimmed = list(texts)
    return [label_text(text.replace("\0", "")) for text in trimmed]


def _trimmed(text: str) -> str:
    bare = text.strip().strip("\ufeff\u200b\0")
    # After a space, a CSV parser no longer takes quotes as quotes.
    quoted = text[:1] == " " and len(bare) > 1 and bare[0] == bare[-1] == '"'
    bare = bare[1:-1].replace('""', '"').strip() if quoted else bare
    return NUMPY_SCALAR.sub(r"\1", bare) if "np." in bare else bare


def without_point_zero(text: str) -> str:
    match = WHOLE_AS_FLOAT.fullmatch(text)
    return match[1] if match else text


def with_one_spelling(columns: Sequence[list[str]]) -> tuple[list[list[str]], bool]:
    """Join labels that differ only in how a program stored them. Also say if 1.0 became 1.

    0.1 and its single-precision copy 0.10000000149011612 are always one label. 1 and 1.0, or (0, 1)
    and [0 1], are one only if no column has both, since a column that does may mean two things.
    """
    joined = _joined(columns, _without_rounding_error)
    if len(columns) < 2:
        return joined, False
    loose = _joined(joined, value_key)
    if any(len(set(a)) < len(set(b)) for a, b in zip(loose, joined, strict=True)):
        return joined, False
    if loose == joined:
        return joined, False
    return [[without_point_zero(text) for text in texts] for texts in loose], True


def _joined(columns: Sequence[list[str]], key: Callable[[str], str]) -> list[list[str]]:
    """Each label as the shortest one that has its key."""
    keys = {text: key(text) for text in set().union(*columns)}
    if len(set(keys.values())) == len(keys):
        return list(columns)
    longest_first = sorted(keys, key=lambda text: (len(text), text), reverse=True)
    shortest = {keys[text]: text for text in longest_first}
    return [[shortest[keys[text]] for text in texts] for texts in columns]


def _without_rounding_error(text: str) -> str:
    def short(match: re.Match[str]) -> str:
        value = float(match[0])
        single = value < 1e30 and float(np.float32(value)) == value
        return str(np.float32(value)) if single else repr(float(f"{value:.15g}"))

    return FRACTION.sub(short, text) if "." in text else text


def value_key(text: str) -> str:
    """The same for numbers, and vectors of numbers, that are equal in single precision."""
    if VECTOR.fullmatch(text):
        entries = [re.sub(r"\.0*$", "", entry) for entry in NUMBER.findall(text)]
        text = f"({', '.join(entries)})"
    if "." not in text and "," not in text:
        return text
    return FRACTION.sub(_in_single_precision, without_point_zero(text))


def _in_single_precision(match: re.Match[str]) -> str:
    return str(np.float32(match[0])) if float(match[0]) < 1e30 else match[0]


def lookalike_key(text: str) -> str:
    """The same for labels that differ only in case, spacing, leading zeros or a full stop."""
    plain = without_point_zero(unicodedata.normalize("NFKC", text).casefold())
    plain = " ".join(plain.split()) if plain == plain.strip() else re.sub(r"\s+", " ", plain)
    return re.sub(r"^0+(?=\d)|(?<=\w\w)\.$", "", plain.replace(", ", ","))


def lookalikes(labels: Iterable[Any]) -> list[tuple[int, int]]:
    """The positions of each label that looks like an earlier one, after that one's."""
    seen: dict[str, int] = {}
    firsts = (seen.setdefault(lookalike_key(str(label)), i) for i, label in enumerate(labels))
    return [(first, i) for i, first in enumerate(firsts) if first != i]


def natural_order(texts: Iterable[str]) -> list[str]:
    """Numbers by value, then other labels with "s2" before "s10"."""

    def key(text: str) -> tuple[Any, ...]:
        if NUMBER.fullmatch(number := text.replace(",", ".")):
            return 0, float(number), text
        padded = re.sub("[0-9]+", lambda digits: digits[0].zfill(20), text.casefold())
        return 1, padded, text

    return sorted(texts, key=key)
