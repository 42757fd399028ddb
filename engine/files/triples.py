"""RDF triples: N-Triples, and the WatDiv benchmark's lines, which have prefixed names.

WatDiv declares no prefixes, so each such name is wrapped up as an IRI. Oxigraph parses the result.
"""

from collections import defaultdict
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import limits
from engine.common.errors import JoinlabError
from engine.files.content import check_bytes, decoded
from engine.tables.cells import TEXT
from engine.tables.graph import Graph

_WRAPPED = "prefixed-name:"
_NAME = r'((?:\pL[\pL\pN_.-]*)?:[^\s<>"]*)'
_NAME_PLACES = (
    rf"(?m)^([ \t]*){_NAME}([ \t])",
    rf"(?m)^([ \t]*\S+[ \t]+){_NAME}([ \t])",
    rf"(?m)^([ \t]*\S+[ \t]+\S+[ \t]+){_NAME}([ \t]*\.[ \t]*(?:#.*)?)$",
)
_FORM = 'A line is `subject predicate object .` with <IRIs>, prefixed:names or a "literal" last.'


def read_triples(data: bytes, source: str) -> Graph:
    from pyoxigraph import RdfFormat, parse  # only now, as most chains read no triples

    check_bytes(source, len(data))
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    numbers: dict[Any, int] = defaultdict(lambda: len(numbers) + 1)
    ends: dict[Any, list[int]] = defaultdict(list)
    triples = parse(_as_n_triples(data, source), RdfFormat.N_TRIPLES)
    try:
        for triple in islice(triples, limits.MAX_TRIPLES):
            ends[triple.predicate] += numbers[triple.subject], numbers[triple.object]
        if next(triples, None):
            raise JoinlabError(
                f"{source} has more than the limit of {limits.MAX_TRIPLES:,} triples. "
                "Keep only the lines whose predicates are on your path."
            )
    except SyntaxError as error:
        raise _not_a_triple(data, source, error) from None
    except MemoryError:  # the parser's word for a term that outgrows its buffer
        raise JoinlabError(f"{source} has a term of many megabytes. Remove its line.") from None
    if not ends:
        raise JoinlabError(f"{source} has no triples. {_FORM}")
    edges = {_spelled(p): np.array(flat, np.int32).reshape(-1, 2) for p, flat in ends.items()}
    repeats = sum(int(pd.DataFrame(pairs).duplicated().sum()) for pairs in edges.values())
    note = f"{source} repeats a triple on {repeats:,} of its lines. Each line is joined as a row."
    return Graph(list(map(_spelled, numbers)), edges, (note,) if repeats else ())


def _as_n_triples(data: bytes, source: str) -> str:
    text = pa.scalar(decoded(data, "UTF-8", source) + "\n", TEXT)
    for pattern in _NAME_PLACES:
        text = pc.replace_substring_regex(text, pattern, rf"\1<{_WRAPPED}\2>\3")
    return str(text.as_py())


def _not_a_triple(data: bytes, source: str, error: SyntaxError) -> JoinlabError:
    # Where a line ends too soon, the parser points just past it, at the start of the next.
    line = max((error.lineno or 1) - (error.offset == error.end_offset == 1), 1)
    shown = data.split(b"\n", line)[:line][-1].decode()
    reason = (
        error.msg.partition(": ")[2]
        .replace(_WRAPPED, "")
        .replace("Quads", "Triples")[:120]
        .rstrip(".")
    )
    return JoinlabError(
        f"{source}, line {line} is not a triple: {shown[:120]!r} ({reason!r}). {_FORM}"
    )


def _spelled(term: Any) -> str:
    """As in N-Triples, but a prefixed name as it was written."""
    text = str(term)
    return text[len(_WRAPPED) + 1 : -1] if text.startswith(f"<{_WRAPPED}") else text
