import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.common import limits
from engine.files.triples import read_triples

SAMPLE = (
    "# a comment\n"
    "wsdbm:User0\twsdbm:follows\twsdbm:User24 .\n"
    "<http://a.example/Zoë> <http://a.example/v#likes> _:b1 . # another\n"
    "\n"
    '_:b1 <http://a.example/v#name> "a:b c:d . \\"e\\"\\u00e9"@en .\n'
    'wsdbm:User24\tdc:Location\t"7"^^<http://www.w3.org/2001/XMLSchema#integer> .\n'
    ":a  :p  :b.c."
)
TRIPLES = [
    ("wsdbm:User0", "wsdbm:follows", "wsdbm:User24"),
    ("<http://a.example/Zoë>", "<http://a.example/v#likes>", "_:b1"),
    ("_:b1", "<http://a.example/v#name>", '"a:b c:d . \\"e\\"é"@en'),
    ("wsdbm:User24", "dc:Location", '"7"^^<http://www.w3.org/2001/XMLSchema#integer>'),
    (":a", ":p", ":b.c"),
]


def triples_in(data):
    graph = read_triples(data, "g.nt")
    return [tuple(line.removesuffix(" .\n").split("\t", 2)) for line in graph.lines()]


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n"), ("", " \r")])
def test_both_formats_are_read(start, line_end):
    assert triples_in((start + SAMPLE.replace("\n", line_end)).encode()) == TRIPLES


def test_a_predicate_is_named_in_full_or_by_its_last_part():
    graph = read_triples(f"{SAMPLE}\n:a other:follows :b .".encode(), "g.nt")
    for name in ("likes", "http://a.example/v#likes", " <http://a.example/v#likes>"):
        assert graph.predicate(name) == "<http://a.example/v#likes>"
    with pytest.raises(engine.JoinlabError, match="several predicates called 'follows'"):
        graph.predicate("follows")


def test_a_literal_is_not_the_node_that_it_spells():
    graph = read_triples(b':a :p ":b" .\n:a :p :b .\n:b :q :c .\n:b :q :c .', "g.nt")
    assert engine.chain(graph, path="p,q").result_rows == 2
    assert "repeats a triple on 1 of its lines" in graph.notes[0]


@pytest.mark.parametrize(
    "line",
    [b":a :p :b", b":a :p .", b":a :p :b :c .", b'"a" :p :b .', b':a :p "b .', b":a :p \xff ."],
)
def test_a_bad_line_is_named(line):
    with pytest.raises(engine.JoinlabError, match=r"g\.nt, line 2 "):
        read_triples(b":a :p :b .\n" + line + b"\n:a :p :c .\n", "g.nt")


def test_too_many_triples_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TRIPLES", 4)
    with pytest.raises(engine.JoinlabError, match="limit of 4 triples"):
        read_triples(SAMPLE.encode(), "g.nt")


PIECES = st.sampled_from([*'<>"\\.#:_@^ \t\n\r\0', "<<(", ")>>", "\\u12", "\u2028"]).map(str.encode)
EDITS = st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 6), PIECES | st.binary(max_size=3))


@settings(max_examples=200)
@given(edits=st.lists(EDITS, min_size=1, max_size=3))
def test_any_damage_is_read_whole_or_blamed_on_a_line(edits):
    data = SAMPLE.encode()
    for at, length, new in edits:
        data = data[:at] + new + data[at + length :]
    lines = data.splitlines()
    try:
        triples = triples_in(data)
    except engine.JoinlabError as error:
        number = int(re.match(r"g\.nt, line (\d+) ", str(error))[1])
        with pytest.raises(engine.JoinlabError, match="line 1 "):
            triples_in(lines[number - 1])
    else:
        assert len(triples) == sum(line.strip()[:1] not in (b"", b"#") for line in lines)
