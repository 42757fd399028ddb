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

    @classmethod
    def of(cls, table: Table) -> "StoredTable":
        columns = {name: column_text(table.frame[name]).to_pylist() for name in table.columns}
        return cls.model_construct(name=table.name, columns=columns)

    def table(self) -> Table:
        lengths = {len(cells) for cells in self.columns.values()}
        check_size(self.name, max(lengths, default=0), len(self.columns))
        if len(lengths) > 1:
            raise JoinlabError(f"The columns of {self.name} differ in length. Use null for NULL.")
        return Table(self.name, pd.DataFrame(self.columns, dtype="str"))
