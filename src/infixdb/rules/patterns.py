"""What `always` and `never` say of each variant."""

from collections.abc import Mapping
from functools import partial

import polars as pl

from infixdb.mining.search import Finder, activities_in
from infixdb.rules.doubts import TriedRule, add_doubts
from infixdb.rules.rulebook import Rule
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import Leaf, Node, Operator, Tree
from infixdb.variants.stored import variant_texts

_START, _END = parse_search("[start] ... [end]")
_VARIANTS = Sql("""
    SELECT list(case_id::INTEGER) AS order_id, variant
    FROM concurrency_variants('timed_orderings', back_to_back := 'concurrent') GROUP BY variant
""")


def judge(session: Session, rules: Mapping[int, Rule]) -> None:
    """Add to `order_states` and `doubts`."""
    session.register(unmet_patterns=_unmet_variants(rules, variant_texts(session)))
    session.run("rules/patterns")
    for rule_id, rule in rules.items():
        named, unmet = activities_in(rule.pattern), partial(_unmet_orderings, session, rule)
        needs, is_plain = [[name] for name in named], _is_plain(rule.pattern)
        add_doubts(
            session,
            TriedRule(rule_id, unmet, named, needs, sees_others=True, is_plain_sequence=is_plain),
        )


def _unmet_orderings(session: Session, rule: Rule, orderings: pl.DataFrame) -> dict[int, bool]:
    times = {f"{it}_time": pl.col(f"{it}_rank").cast(pl.Datetime) for it in ("start", "end")}
    session.register(timed_orderings=orderings.select("activity", case_id="order_id", **times))
    variants = session.query(_VARIANTS).pl().with_row_index("variant_id", 1)
    unmet = _unmet_variants({0: rule}, variants["variant"].to_list()).join(variants, "variant_id")
    return {
        it: is_mendable
        for ids, is_mendable in unmet["order_id", "is_mendable"].rows()
        for it in ids
    }


def _unmet_variants(rules: Mapping[int, Rule], variants: list[str]) -> pl.DataFrame:
    """rule_id, variant_id and is_mendable. Variant 0 stands for a case without instances."""
    finder = Finder(variants) if variants else None

    def containing(search: str | Node) -> set[int]:
        return {place + 1 for place in finder.containing(search)} if finder else set()

    rows, every = [], set(range(len(variants) + 1))
    for rule_id, rule in rules.items():
        parts, found = parse_search(rule.pattern), containing(rule.pattern)
        if rule.relation == "never":
            # One more event moves the end.
            unmet, mendable = found, every if _steps(parts[-1])[-1:] == (_END,) else set()
        else:
            unmet, mendable = every - found, every
            if (steps := _steps(parts[0]))[:1] == (_START,):
                # A case has to have begun as asked, or to be on its way to that.
                begun = [steps, *((*steps[:n], _END) for n in range(2, len(steps)))]
                searches = (Node(Operator.SEQUENCE, it) for it in begun)
                mendable = {0}.union(*map(containing, searches))
        rows += [(rule_id, variant, variant in mendable) for variant in unmet]
    schema = {"rule_id": pl.Int32, "variant_id": pl.Int32, "is_mendable": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")


def _is_plain(pattern: str) -> bool:
    """Whether it is only activities in sequence, so that to order tied instants never loses it."""
    steps = (step for part in parse_search(pattern) for step in _steps(part) or [part])
    return all(isinstance(step, Leaf) and not step.is_loop for step in steps)


def _steps(part: Tree) -> tuple[Tree, ...]:
    return () if isinstance(part, Leaf) or part.operator is not Operator.SEQUENCE else part.children
