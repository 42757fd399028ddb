"""A file's bytes, within the size limit, and its text."""

import os
from pathlib import Path

from engine.common import limits
from engine.common.errors import JoinlabError


def file_bytes(path: str | Path) -> bytes:
    try:
        with open(path, "rb") as file:
            check_bytes(str(path), Path(path).stat().st_size)
            data = file.read(limits.MAX_FILE_BYTES + 1)  # a pipe has no size to ask for
    except OSError as error:
        raise JoinlabError(f"Cannot read {path}: {error.strerror}.") from None
    check_bytes(str(path), len(data))
    return data


def split_sheet(path: str | Path) -> tuple[Path, str | None]:
    """`book.xlsx:Sales` names a sheet, unless a file has that very name."""
    file, _, sheet = str(path).rpartition(":")
    if os.path.isfile(file) and not os.path.exists(path):
        return Path(file), sheet
    return Path(path), None


def check_bytes(source: str, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        problem = f"{source} holds more than the limit of {limits.MAX_FILE_BYTES:,} bytes."
        raise JoinlabError(f"{problem} Keep only the rows and columns that you need.")


def decoded(data: bytes, encoding: str, source: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"{source}, line {line} is not {encoding} text. Save it as UTF-8."
    except (LookupError, ValueError):
        problem = f"There is no encoding {encoding[:40]!r}. Name one such as cp1252."
    raise JoinlabError(problem)
