"""The tables and views that a file under sql/tables/ declares.

The comment above a CREATE statement becomes the comment of the table or view, and the comment at
the end of a column's line becomes that of the column. One that none of our SQL needs is declared
with IF NOT EXISTS: it gives way to the user's own of that name, and its step runs without it.
"""

import re
from dataclasses import dataclass
from functools import cache

from infixdb.storage.templates import Sql, filled, literal, quote, read

# Every comment on a table, view or macro of ours starts so: nothing without it is ever replaced.
MARK = "infixdb: "

_DECLARATION = re.compile(
    r"((?:^-- .*\n)+)CREATE (TABLE|VIEW) (IF NOT EXISTS )?(\w+)((?s:.*?);)$", re.MULTILINE
)
_COLUMN = re.compile(r'^(?:.*\bAS "?(\w+)"?| *"?(\w+)"? [A-Z][\w\[\] ]*),?  -- (.*)$', re.MULTILINE)


@dataclass(frozen=True)
class Table:
    name: str
    kind: str
    body: str
    comment: str
    # Each with its comment.
    columns: dict[str, str]
    gives_way: bool

    def definition(self, resource: str | None = None) -> Sql:
        """`resource` is the column of `events` that says who did the work."""
        body = filled(self.body, resource=resource or "infixdb_no_resource").text
        statements = [
            f"CREATE OR REPLACE {self.kind} {self.name}{body}",
            f"COMMENT ON {self.kind} {self.name} IS {literal(MARK + self.comment).text};",
            *(
                f"COMMENT ON COLUMN {quote((self.name, column))} IS {literal(comment).text};"
                for column, comment in self.columns.items()
            ),
        ]
        return Sql("\n".join(statements))


@cache
def tables_in(file: str | Sql) -> tuple[Table, ...]:
    text = file.text if isinstance(file, Sql) else read(f"tables/{file}")
    return tuple(
        Table(
            name,
            kind,
            body,
            " ".join(line[3:] for line in header.splitlines()),
            {alias or column: comment for alias, column, comment in _COLUMN.findall(body)},
            bool(gives_way),
        )
        for header, kind, gives_way, name, body in _DECLARATION.findall(text)
    )
