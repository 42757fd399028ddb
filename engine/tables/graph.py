"""A graph as an RDF store keeps it: terms are numbered, and each predicate is a table of edges."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.common.errors import JoinlabError
from engine.tables.query import Query, check_length, unused
from engine.tables.table import Table

_LISTED = 12


@dataclass(frozen=True, eq=False)
class Graph:
    terms: Sequence[str]  # term n, counting from 1, is terms[n - 1]
    edges: dict[str, NDArray[np.int32]]  # by predicate: a (subject, object) row for each triple
    notes: tuple[str, ...] = ()

    def predicate(self, name: str) -> str:
        """The predicate that a typed name means: all of it, or the part after its prefix."""
        name = name.strip()
        found = [whole for whole in (name, f"<{name}>") if whole in self.edges][:1]
        found = found or [whole for whole in self.edges if local_name(whole) == name]
        if len(found) == 1:
            return found[0]
        problem = "are several predicates called" if found else "is no predicate"
        known = found or list(self.edges)
        if len(known) > _LISTED:
            known = get_close_matches(name[:200], known, _LISTED, cutoff=0)
        choices = ", ".join(each[:80] for each in known)
        raise JoinlabError(f"There {problem} {name[:80]!r}. Choose from: {choices}.")

    def query(self, path: str | Sequence[str] | None) -> Query:
        """Each edge's object is the next edge's subject, and their column has the edge's name."""
        if not path:
            some = ",".join(map(local_name, list(self.edges)[:_LISTED]))
            raise JoinlabError(f"Give a path of predicates, with commas between. There are: {some}")
        names = path.split(",") if isinstance(path, str) else path
        check_length(len(names), "predicates")
        tables, columns = [], ["start"]
        narrowest = np.min_scalar_type(-len(self.terms) - 1)  # a result has millions of these
        for predicate in map(self.predicate, names):
            columns.append(unused(local_name(predicate), set(columns)))
            frame = pd.DataFrame(self.edges[predicate].astype(narrowest), columns=columns[-2:])
            tables.append(Table(columns[-1], frame))
        keys = [[(column, column)] for column in columns[1:-1]]
        return Query(tables, keys, pd.CategoricalDtype(list(self.terms)))

    def lines(self) -> Iterator[str]:
        """A graph of prefixed names, in the WatDiv benchmark's format."""
        for predicate, edges in self.edges.items():
            for subject, target in edges.tolist():
                yield f"{self.terms[subject - 1]}\t{predicate}\t{self.terms[target - 1]} .\n"


def local_name(predicate: str) -> str:
    return re.split("[/#:]", predicate.removesuffix(">"))[-1] or predicate
