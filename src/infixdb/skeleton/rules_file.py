"""A skeleton as a rules file, for the user to edit."""

import json
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from infixdb.errors import OptionError
from infixdb.phrases import counted, percent
from infixdb.skeleton.essentials import essential_rules
from infixdb.skeleton.ranking import ranked_by
from infixdb.skeleton.rules import Rules
from infixdb.skeleton.sentences import ONLY_KNOWN, count_sentence, sentence
from infixdb.storage.files import write_sealed

_ADVICE = """\
# Check these rules with `infixdb check DB --rules FILE`. What matters most comes first.
# Rules that others imply are left out, so deleting one may allow more than it names.
"""


def save_rules(skeleton: Rules, path: str | PathLike[str], database: Path | None) -> None:
    if Path(path).suffix.lower() != ".toml":
        raise OptionError(f"Rules are written as TOML, so {path} has to end in .toml.")
    write_sealed(path, "# ", f"\n{_text(skeleton)}", database)


def _text(skeleton: Rules) -> str:
    pairs, activities = essential_rules(skeleton)
    bounds = {
        name: (least, most)
        for name, least, most in activities.select("activity", "min_allowed", "max_allowed").rows()
    }
    counts = activities.select(
        relation=pl.when(min_allowed=0).then(pl.lit("max_count")).otherwise(pl.lit("min_count")),
        source="activity",
        confidence=1.0,
    )
    settings = skeleton.settings
    head = {key: vars(settings)[key] for key in ("required", "forbidden", "split", "boundary")}
    named = sorted(set(bounds).union(settings.forbidden, settings.boundary, *settings.split))
    listed = "".join(f"    {_value(name)},\n" for name in named)
    parts = [
        f"{_ADVICE}# Learnt from {counted(skeleton.case_count, 'case')}.\n",
        _lines({key: value for key, value in head.items() if value})
        + "# The known activities. A rule may name one even if the checked log lacks it.\n"
        + f"activities = [\n{listed}]\n",
    ]
    names = set()
    ranked = ranked_by(pl.concat([pairs, counts], how="diagonal"), skeleton.activities)
    for number, rule in enumerate(ranked.iter_rows(named=True), 1):
        source = rule["source"]
        if rule["target"] is None:
            least, most = bounds[source]
            name, note = count_sentence(source, least, most), ""
            keys = {"relation": "count", "source": source, "min": least, "max": most}
        else:
            name = sentence(rule["relation"], source, rule["target"], 1, settings)
            note = f" The confidence is {percent(rule['confidence'])}."
            keys = {key: rule[key] for key in ("relation", "source", "target")}
        name += f" (rule {number})" * (name in names)
        names.add(name)
        evidence = f"# The source is in {counted(rule['cases'], 'case')}.{note}"
        parts.append(f"[[rule]]  {evidence}\n{_lines({'name': name} | keys)}")
    parts.append("[[rule]]\n" + _lines({"name": ONLY_KNOWN, "relation": "unknown_activity"}))
    return "\n".join(parts)


def _lines(keys: dict[str, Any]) -> str:
    return "".join(f"{key} = {_value(value)}\n" for key, value in keys.items())


def _value(value: object) -> str:
    # JSON's texts, numbers and lists are TOML's, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
