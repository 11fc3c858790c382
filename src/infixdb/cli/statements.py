"""What can be told about a user's SQL before it runs."""

from itertools import pairwise

import duckdb

_READING = (
    *("SELECT", "EXPLAIN", "PRAGMA", "CALL", "EXPORT"),
    *("SET", "VARIABLE_SET", "LOAD", "TRANSACTION", "ATTACH", "DETACH"),
)


def only_reads(statement: duckdb.Statement) -> bool:
    """Whether it leaves the database file as it is."""
    kind, words = statement.type.name, _words(statement.query)
    if words[0] == "create":
        scope = words[3] if words[1] == "or" else words[1]
        return scope in ("temp", "temporary")
    if kind == "COPY":
        return "to" in words
    # A PIVOT is several statements in one, as it makes a temporary type first.
    if kind == "MULTI":
        return words[0] in ("pivot", "select", "from", "with")
    return kind in _READING


def is_complete(text: str) -> bool:
    """Whether the text is empty, or ends in a semicolon outside strings and comments."""
    return _words(text)[-1:] in ([], [";"])


def bare_text(statement: duckdb.Statement) -> str:
    """Without semicolons: a comment after one would break a relation built on the statement."""
    return "".join(token for token, _ in _tokens(statement.query) if token.strip() != ";")


def _words(text: str) -> list[str]:
    return [
        token.strip().lower() for token, kind in _tokens(text) if kind != duckdb.token_type.comment
    ]


def _tokens(text: str) -> list[tuple[str, object]]:
    """Each token with the space after it, and its kind."""
    source = text.encode(errors="replace")  # The tokenizer counts bytes.
    starts = [*duckdb.tokenize(source.decode()), (len(source), None)]
    return [(source[start:end].decode(), kind) for (start, kind), (end, _) in pairwise(starts)]
