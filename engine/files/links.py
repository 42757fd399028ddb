"""A scenario as the parameters of a link, with its own tables. See docs/reference/formats.md."""

import base64
import zlib
from collections.abc import Mapping
from urllib.parse import urlencode

from pydantic import TypeAdapter

from engine.common import limits
from engine.common.errors import JoinlabError
from engine.common.options import link_parameters
from engine.files.stored_tables import StoredTable
from engine.runs.scenario import Scenario
from engine.tables.table import Table

VERSION = "1"
_MAX_UNPACKED_BYTES = 200_000
_TABLES = TypeAdapter(list[StoredTable])


class TooLargeForLink(JoinlabError):
    def __init__(self) -> None:
        super().__init__("These tables are too large for a link. Share a scenario file instead.")


def to_link(scenario: Scenario) -> dict[str, str]:
    """Raises `TooLargeForLink` unless `fits_in_link(scenario)`."""
    parameters = {"v": VERSION, **option_parameters(scenario)}
    if scenario.inputs:
        parameters["tables"] = _pack(scenario.inputs)
        if len(urlencode(parameters)) > limits.MAX_LINK_CHARACTERS:
            raise TooLargeForLink
    return parameters


def fits_in_link(scenario: Scenario) -> bool:
    try:
        to_link(scenario)
    except TooLargeForLink:
        return False
    return True


def option_parameters(scenario: Scenario) -> dict[str, str]:
    """Everything but the tables. `from_link(parameters, inputs)` puts the two together again."""
    return link_parameters({k: v for k, v in scenario.given().items() if k != "inputs"})


def from_link(parameters: Mapping[str, str], inputs: tuple[Table, ...] = ()) -> Scenario:
    """`step` is left to the player. `inputs` are tables that did not travel in the link."""
    options = {name: value for name, value in parameters.items() if name != "step"}
    if (version := options.pop("v", VERSION)) != VERSION:
        raise JoinlabError(
            f"This link has version {version[:20]!r}, and this joinlab reads version {VERSION}. "
            "Open it in a newer joinlab."
        )
    if "inputs" in options:
        raise JoinlabError("There is no option 'inputs'. A link holds its tables in 'tables'.")
    if "tables" in options:
        inputs = _unpack(options.pop("tables"))
    return Scenario(inputs=inputs or None, **options)


def _pack(tables: tuple[Table, ...]) -> str:
    # A cell takes three bytes at least, so a large table is refused without being read.
    if 3 * sum(table.frame.size for table in tables) > _MAX_UNPACKED_BYTES:
        raise TooLargeForLink
    text = _TABLES.dump_json([StoredTable.of(table) for table in tables])
    if len(text) > _MAX_UNPACKED_BYTES:
        raise TooLargeForLink
    return base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")


def _unpack(packed: str) -> tuple[Table, ...]:
    if len(packed) > limits.MAX_LINK_CHARACTERS:
        raise TooLargeForLink
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(base64.urlsafe_b64decode(packed + "=="), _MAX_UNPACKED_BYTES + 1)
        stored = _TABLES.validate_json(text) if inflater.eof else []
    except (ValueError, zlib.error):
        text, stored = b"", []
    if len(text) > _MAX_UNPACKED_BYTES:
        raise TooLargeForLink
    if not stored:
        raise JoinlabError("The tables in this link are cut off or damaged. Copy the whole link.")
    return tuple(table.table() for table in stored)
