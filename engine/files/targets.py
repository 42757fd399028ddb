"""Files to write: checked before the work starts, and written whole or not at all."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from engine.common.errors import JoinlabError
from engine.files.content import split_sheet


def check_targets(targets: Iterable[str | Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any work is done, to write over an input or twice to one file."""
    taken = [(split_sheet(path)[0], "is an input, and is never overwritten") for path in inputs]
    for target in map(Path, targets):
        with _explained(target):
            for other, why in taken:
                both_exist = target.exists() and other.exists()
                if target.samefile(other) if both_exist else target.resolve() == other.resolve():
                    raise JoinlabError(f"{target} {why}. Choose another name.")
            if target.exists() and not target.is_file():
                raise JoinlabError(f"Cannot write {target}: it is not a file. Name a file.")
            if not target.parent.is_dir():
                raise JoinlabError(f"Cannot write {target}: there is no folder {target.parent}.")
        taken.append((target, "is named for two outputs"))


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """A file that appears at `path` only once the block has ended without an error."""
    target = Path(path).resolve()
    draft = target.with_name(f".joinlab-{secrets.token_hex(6)}.part")
    with _explained(path):
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise JoinlabError(f"Cannot write {path}: {error.strerror or error}.") from None
