"""Tables as JSON, as links and scenario files hold them: every cell is text or null."""

from typing import Annotated

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from engine.common.errors import JoinlabError
from engine.tables.cells import column_text
from engine.tables.table import Table, check_size

Cells = Annotated[list[str | None], Field(fail_fast=True)]


class StoredTable(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    columns: dict[str, Cells]
    # The columns that are typed as text. The others are read as a CSV file's are.
    text: list[str] = Field([], exclude_if=lambda names: not names)

    @classmethod
    def of(cls, table: Table) -> "StoredTable":
        columns = {name: column_text(table.frame[name]).to_pylist() for name in table.columns}
        text = list(filter(table.is_text, table.columns))
        return cls.model_construct(name=table.name, columns=columns, text=text)

    def table(self) -> Table:
        lengths = {len(cells) for cells in self.columns.values()}
        check_size(self.name, max(lengths, default=0), len(self.columns))
        if len(lengths) > 1:
            raise JoinlabError(f"The columns of {self.name} differ in length. Use null for NULL.")
        if unknown := set(self.text) - set(self.columns):
            raise JoinlabError(f"{self.name} has no column {min(unknown)[:60]!r} to read as text.")
        untyped = set(self.columns) - set(self.text)
        return Table(self.name, pd.DataFrame(self.columns, dtype="str"), untyped)
