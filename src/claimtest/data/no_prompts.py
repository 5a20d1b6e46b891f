"""The data of a claim about weights alone."""

from claimtest.data.source import DataSource, Request, data_set
from claimtest.data.table import Table


@data_set("none")
class Nothing(DataSource):
    """No prompts, for a measure that reads only weights."""

    def load(self, request: Request) -> Table:
        return Table.of("none", [{"prompt": ""}])
