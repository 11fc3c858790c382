"""Which step fills which tables, as declared in sql/tables/<step>.sql.

The comment above a CREATE statement becomes the comment of the table or view, and the comment at
the end of a column's line becomes that of the column.
"""

import re
from dataclasses import dataclass
from functools import cache

from infixdb.storage.templates import Sql, literal, quote, read

# Every comment on a table, view or macro of ours starts so: nothing without it is ever replaced.
MARK = "infixdb: "

# Each step, after the step whose results it reads.
STEPS: dict[str, str | None] = {
    "load": None,
    "variants": "load",
    "mine": "variants",
    "skeleton": "variants",
    "check": "variants",
    "contrast": "mine",
    "cluster": "mine",
    "fit": "mine",
}

_DECLARATION = re.compile(r"((?:^-- .*\n)+)CREATE (TABLE|VIEW) (\w+)((?s:.*?);)$", re.MULTILINE)
_COLUMN = re.compile(r'^(?:.*\bAS "?(\w+)"?| *"?(\w+)"? [A-Z][\w\[\] ]*),?  -- (.*)$', re.MULTILINE)


@dataclass(frozen=True)
class Table:
    name: str
    kind: str
    step: str
    definition: Sql


@cache
def declared() -> dict[str, Table]:
    tables = {}
    for step in STEPS:
        for header, kind, name, body in _DECLARATION.findall(read(f"tables/{step}")):
            comment = MARK + " ".join(line[3:] for line in header.splitlines())
            statements = [
                f"CREATE OR REPLACE {kind} {name}{body}",
                f"COMMENT ON {kind} {name} IS {literal(comment).text};",
                *(
                    f"COMMENT ON COLUMN {quote((name, alias or column))} IS {literal(text).text};"
                    for alias, column, text in _COLUMN.findall(body)
                ),
            ]
            tables[name] = Table(name, kind, step, Sql("\n".join(statements)))
    return tables


def outdated_by(step: str) -> list[str]:
    """The step itself, and every step that builds on it."""
    outdated = [step]
    for later, source in STEPS.items():
        if source in outdated:
            outdated.append(later)
    return outdated
