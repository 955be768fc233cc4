"""Numbers and labels as a report shows them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

MAX_LABEL = 30  # characters, where there is no room for more
HARMLESS = "\u00a0\u202f\u3000\u200c\u200d"  # spaces and joiners that ordinary writing uses


@dataclass(frozen=True)
class Precision:
    """One number of decimals for values that are read together."""

    form: str

    @classmethod
    def of(cls, means: Iterable[float], sds: Iterable[float]) -> "Precision":
        """Two digits of the lower median sd; where nothing is uncertain, six of the values."""
        sds = list(sds)
        size = max(map(abs, [*means, *sds]), default=0)
        if not size:
            return cls(".0f")
        real = sorted(sd for sd in sds if sd > 1e-9 * size)
        sd = real[(len(real) - 1) // 2] if real else 1e-4 * size
        decimals = max(0, 1 - math.floor(math.log10(sd)))
        return cls(f",.{decimals}f" if decimals < 9 and size < 1e12 else ".4e")

    def number(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}z{self.form}}"

    def interval(self, low: float, high: float, sign: str = "") -> str:
        return f"{self.number(low, sign)} to {self.number(high, sign)}"


def counted(number: float, noun: str) -> str:
    return f"{number:,.15g} {noun}{'s' * int(number != 1)}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if math.isnan(share):
        return ""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def part(share: float) -> str:
    """A part of a whole, of which there may be hundreds."""
    if 0 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
    return percent(max(share, 0.01) if share else share)


def chance(probability: float) -> str:
    """A sample cannot show certainty."""
    return percent(min(max(probability, 0.001), 0.999))


def printable(label: object) -> str:
    """With any character that could move the cursor, or hide text, written as its code."""
    if (text := str(label)).isprintable():
        return text
    return "".join(c if c.isprintable() or c in HARMLESS else ascii(c)[1:-1] for c in text)


def shortened(texts: list[str], width: int = MAX_LABEL) -> list[str]:
    """Cut long labels where that leaves the most of them different."""

    def cut(head: int) -> list[str]:
        tail = width - 1 - head
        return [t if len(t) <= width else f"{t[:head]}…{t[len(t) - tail :]}" for t in texts]

    return max(map(cut, (width // 2, width - 1, 0)), key=lambda short: len(set(short)))


def sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}{'' if text[-1] in '.?' else '.'}"
