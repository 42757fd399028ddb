"""A scenario, its whole tables and a step, as one JSON file. See docs/reference/formats.md."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, ValidationError

from engine.common.errors import JoinlabError
from engine.files.content import check_bytes
from engine.files.links import from_link, option_parameters
from engine.files.stored_tables import StoredTable
from engine.runs.scenario import Scenario

SUFFIX = ".joinlab.json"


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["joinlab-scenario"]
    version: Literal[1]
    step: NonNegativeInt = 0
    options: dict[str, str | bool | int | float] = {}
    tables: list[StoredTable] = []


def save_scenario(scenario: Scenario, step: int = 0) -> bytes:
    file = _File(
        format="joinlab-scenario",
        version=1,
        step=step,
        options={**option_parameters(scenario)},
        tables=[StoredTable.of(table) for table in scenario.inputs],
    )
    data = file.model_dump_json().encode() + b"\n"
    check_bytes("The scenario file", len(data))  # never save what could not be opened
    return data


def open_scenario(data: bytes, file_name: str) -> tuple[Scenario, int]:
    """The scenario and the step."""
    check_bytes(file_name, len(data))
    try:
        file = _File.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise JoinlabError(
            f"{file_name} is not a joinlab scenario file of version 1 ({_first_problem(error)}). "
            "Give a file that this version of joinlab saved."
        ) from None
    try:
        options = {name: str(value) for name, value in file.options.items()}
        return from_link(options, tuple(table.table() for table in file.tables)), file.step
    except JoinlabError as error:
        raise JoinlabError(f"{file_name}: {error}") from None


def _first_problem(error: ValidationError) -> str:
    problem = error.errors(include_input=False)[0]
    place = ".".join(map(str, problem["loc"]))[:80]
    return f"{place}: {problem['msg']}" if place else problem["msg"]
