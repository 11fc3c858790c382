"""What `always` and `never` say of each variant."""

from collections.abc import Mapping

import polars as pl

from infixdb.mining.search import Finder
from infixdb.rules.rulebook import Rule
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import Leaf, Node, Operator, Tree

_START, _END = parse_search("[start] ... [end]")


def unmet_patterns(rules: Mapping[int, Rule], variants: list[str]) -> pl.DataFrame:
    """rule_id, variant_id and is_mendable. Variant 0 stands for a case without instances."""
    finder = Finder(variants) if rules and variants else None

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


def _steps(part: Tree) -> tuple[Tree, ...]:
    return () if isinstance(part, Leaf) or part.operator is not Operator.SEQUENCE else part.children
