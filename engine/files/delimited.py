"""CSV and TSV. chardet names the encoding, and CleverCSV the separator."""

import csv
import io
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import chardet
import clevercsv

from engine.common.errors import JoinlabError
from engine.files.content import decoded
from engine.files.grid import HEAD_ROWS, Loaded, read_grid

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp932", "gb18030", "cp949"),
)
# Code pages score nearly alike on names: left to itself, chardet reads Muñoz as Muńoz.
_HEAD_START = {"Windows-1252": 0.01}
_SAMPLE_CHARACTERS = 20_000
_WORDS_SHOWN = 6
_DOCUMENT = re.compile(r'(?i)\s*(\{\s*"|\[\s*[\[{]|<(\?xml|!doctype|html|table)|%PDF|\{\\rtf)')


def read_csv(data: bytes, name: str, source: str) -> Loaded:
    encoding = max(
        chardet.detect_all(data, True, include_encodings=ENCODINGS, max_bytes=len(data) + 1),
        key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0),
    )["encoding"]
    if encoding is None:
        raise _not_a_table(source)
    text = decoded(data, encoding, source)
    table, notes = read_delimited(text, name, source)
    if not (text.isascii() or encoding.lower().startswith("utf")):
        words = ", ".join(map(repr, _telling_words(text)))
        guess = f"{source} was read as {encoding}. If any of {words} is wrong, save it as UTF-8."
        notes = (guess, *notes)
    return Loaded(table, notes)


def read_delimited(text: str, name: str, source: str, separator: str = "") -> Loaded:
    if _DOCUMENT.match(text):
        raise _not_a_table(source)
    separator = separator or _separator(text)
    if '" ' in text:  # padding after a closing quote, which the strict parser would refuse
        text = re.sub(rf'("[^"]*")(?: +(?=[{separator}\r\n]|\Z))?', r"\1", text)
    utf8 = text.encode(errors="replace")  # a StringIO would take four bytes a letter

    def parse() -> Any:
        lines = io.TextIOWrapper(io.BytesIO(utf8), "utf-8")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)

    def place(index: int | None) -> str:
        """A quoted cell may span lines, so read up to this row, or else up to the faulty one."""
        reader, lines = parse(), 0
        with suppress(csv.Error):
            for _ in islice(reader, index):
                lines = reader.line_num
        return f"{source}, line {lines + 1}"

    try:
        return read_grid(parse(), name, source, place)
    except csv.Error as error:
        raise JoinlabError(
            f"{place(None)} has a quote that does not close at the end of its cell ({error}). "
            'Close it, and write a quote inside a quoted cell as "".'
        ) from None


def _not_a_table(source: str) -> JoinlabError:
    return JoinlabError(f"{source} is not a table. Give a CSV, TSV, xlsx or Parquet file.")


def _telling_words(text: str) -> list[str]:
    """A word for each of the first letters beyond ASCII. Code pages agree on some, such as é."""
    start = len(re.split(r"[^\0-\x7f]", text, maxsplit=1)[0])
    sample = text[max(start - 9, 0) : start + _SAMPLE_CHARACTERS]
    words = re.findall(r"\w{0,9}[^\0-\x7f]\w{0,9}", sample)
    by_letter = {letter: word for word in words for letter in word if not letter.isascii()}
    return list(dict.fromkeys(by_letter.values()))[:_WORDS_SHOWN]


def _separator(text: str) -> str:
    unquoted = re.sub(r'"[^"]*"|\0', "text", text[:_SAMPLE_CHARACTERS])
    lines = [line for line in unquoted.splitlines() if line.strip()][:HEAD_ROWS]
    # A mark that only a few lines hold is part of their cells.
    marks = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in lines) > len(lines)]
    dialect = clevercsv.Sniffer().sniff("\n".join(lines), delimiters=marks) if marks else None
    return str((dialect and dialect.delimiter) or [*marks, ","][0])
