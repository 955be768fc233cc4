"""Load the columns of a CSV or TSV file, in as little memory as they need."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dmfp.arrays import Integers
from dmfp.errors import InputError
from dmfp.io.tables.cells import MISSING
from dmfp.io.tables.delimited import Dialect
from dmfp.io.tables.table import Origin, require_few_rows


def text_columns(layout: Dialect, decimal: str | None) -> tuple[Origin, int, dict[int, Any]]:
    """The origin, the number of rows, and the cells of each column of the plan."""
    # Semicolons, and some tabs, come from the countries where 1.234 is a thousand and more.
    plain = decimal == "." or (decimal is None and layout.separator not in ";\t")
    floats = set(layout.plan.numbers if plain else ())
    while (loaded := _loaded(layout, floats)) is None:
        pass
    name = str(layout.file.path)
    if not loaded[0]:
        raise InputError(f"{name} has no rows below its header on line {layout.header_line}")
    origin = Origin(
        name, lambda row: f"line {layout.line_of(row)}", True, decimal, layout.separator
    )
    return origin, *loaded


def _loaded(layout: Dialect, floats: set[int]) -> tuple[int, dict[int, Any]] | None:
    """Most numbers are plain, and need not be kept as text.

    A column that proves otherwise is taken out of `floats`. If part of its text is gone by then,
    the result is None, and the file must be read again.
    """
    plan, rows = layout.plan, 0
    rough = set(plan.spare)
    chunks: dict[int, list[Any]] = {place: [] for place in plan.places}
    for batch in layout.batches():
        for place, cells in batch.items():
            if place in floats or place in rough:
                numbers = _plain_numbers(cells, gaps=place in rough)
                if numbers is not None:
                    chunks[place].append(numbers)
                    continue
                floats.discard(place)
                if place in rough:
                    rough.remove(place)
                    chunks[place] = [_packed(each.cast(pa.string())) for each in chunks[place]]
                elif rows:
                    return None
            chunks[place].append(cells if place in plan.numbers else _packed(cells))
        rows += len(cells)
        require_few_rows(str(layout.file.path), rows)
    if not rows:
        return 0, {}
    whole, columns = plan.numbers | rough, {}
    for place in plan.places:
        # In one piece, NumPy can use numbers where they are. Text could outgrow one piece.
        join = pa.concat_arrays if place in floats else pa.chunked_array
        columns[place] = (join if place in whole else _joined)(chunks.pop(place))
        pa.default_memory_pool().release_unused()
    return rows, columns


def _plain_numbers(cells: pa.Array, gaps: bool) -> pa.Array | None:
    if gaps:
        cells = pc.if_else(pc.is_in(cells, pa.array(sorted(MISSING))), None, cells)
    try:
        return cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _packed(cells: pa.Array) -> tuple[pa.Array, Integers]:
    """A batch's distinct texts, and its codes in as few bytes as they need."""
    encoded = cells.fill_null("").dictionary_encode()
    codes = encoded.indices.to_numpy().astype(np.min_scalar_type(len(encoded.dictionary)))
    return encoded.dictionary, codes


def _joined(batches: list[tuple[pa.Array, Integers]]) -> pa.DictionaryArray:
    texts = pa.concat_arrays([texts.cast(pa.large_string()) for texts, _ in batches])
    distinct = texts.dictionary_encode()
    overall = distinct.indices.to_numpy()
    narrowest = np.min_scalar_type(-len(distinct.dictionary))
    codes, row = np.empty(sum(len(own) for _, own in batches), narrowest), 0
    for texts, own in batches:
        codes[row : row + len(own)] = overall[own]
        row, overall = row + len(own), overall[len(texts) :]
    return pa.DictionaryArray.from_arrays(codes, distinct.dictionary)
