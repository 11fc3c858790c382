"""Between models and the table `models`."""

import json
from typing import Any

from infixdb.arguments import nearest
from infixdb.discovery.model import Model
from infixdb.errors import StorageError
from infixdb.models.process_tree import Block, BlockOperator, ProcessTree
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_REPLACE = Sql(
    "DELETE FROM models WHERE name = $name; INSERT INTO models VALUES "
    "($name, $tree, NULL, $method, $settings, $grown_by, $fitness, $precision, $fitting_share)"
)


def model_names(session: Session) -> list[str]:
    if "models" not in Schema(session).ours():
        return []
    return session.column(Sql("SELECT name FROM models ORDER BY name"))


def read_model(session: Session, name: str) -> Model:
    if name not in (names := model_names(session)):
        remedy = nearest(name, names) if names else "Make one with `infixdb discover`."
        raise StorageError(f"The log {session.log!r} has no model named {name!r}. {remedy}")
    row = session.row(Sql("SELECT * EXCLUDE net FROM models WHERE name = $name"), name=name)
    row["tree"] = _tree_of(json.loads(row["tree"]))
    row["settings"], row["grown_by"] = json.loads(row["settings"]), tuple(row["grown_by"])
    return Model(**row)


def store_model(session: Session, model: Model) -> None:
    """In the place of any other of its name."""
    texts = {
        "tree": json.dumps(_nested(model.tree), ensure_ascii=False),
        "settings": json.dumps(model.settings),
        "grown_by": list(model.grown_by),
    }
    session.run(_REPLACE, **vars(model) | texts)


def _nested(tree: ProcessTree) -> Any:
    return [tree.operator.value, *map(_nested, tree.children)] if isinstance(tree, Block) else tree


def _tree_of(nested: Any) -> Any:
    if isinstance(nested, list):
        return Block(BlockOperator(nested[0]), tuple(map(_tree_of, nested[1:])))
    return nested
