"""Time Cortado's miners on an XES log, and print the times and the patterns as JSON.

Run it with a Python that has cortado-core. It imports nothing of infixdb:

    python -I cortado.py log.xes.gz --mine all cases transaction 27 --mine closed variants root 18
"""

import argparse
import gc
import json
import re
import resource
import sys
import time
from contextlib import contextmanager, redirect_stdout

from cortado_core.eventually_follows_pattern_mining.algorithm import (
    generate_eventually_follows_patterns_from_groups,
)
from cortado_core.eventually_follows_pattern_mining.util.filter import is_pattern_valid
from cortado_core.eventually_follows_pattern_mining.util.pattern import flatten_patterns
from cortado_core.eventually_follows_pattern_mining.util.tree import EventuallyFollowsStrategy
from cortado_core.subprocess_discovery.concurrency_trees.cTrees import cTreeOperator
from cortado_core.subprocess_discovery.subtree_mining.blanket_mining.cm_grow import (
    cm_min_sub_mining,
)
from cortado_core.subprocess_discovery.subtree_mining.maximal_connected_components import (
    maximal_connected_check,
)
from cortado_core.subprocess_discovery.subtree_mining.obj import FrequencyCountingStrategy
from cortado_core.subprocess_discovery.subtree_mining.right_most_path_extension import (
    min_sub_mining,
)
from cortado_core.subprocess_discovery.subtree_mining.treebank import (
    create_treebank_from_cv_variants,
)
from cortado_core.utils.cvariants import get_concurrency_variants
from pm4py.objects.log.importer.xes import importer

STRATEGIES = {
    ("cases", "transaction"): FrequencyCountingStrategy.TraceTransaction,
    ("cases", "root"): FrequencyCountingStrategy.TraceOccurence,
    ("variants", "transaction"): FrequencyCountingStrategy.VariantTransaction,
    ("variants", "root"): FrequencyCountingStrategy.VariantOccurence,
}
NO_SIZE_LIMIT = sys.maxsize
NEEDS_QUOTES = re.compile(r'^ |[ +]\Z|\.\.\.|[\x00-\x1f\x7f-\x9f(){}\[\],"|>]')


def spell_name(name):
    return '"' + name.replace('"', '""') + '"' if NEEDS_QUOTES.search(name) else name


def spell(tree, is_root=True):
    """A Cortado tree as infixdb writes it. Its two miners name the operator differently."""
    operator = tree.op if hasattr(tree, "op") else tree.operator
    if operator is None:
        return spell_name(tree.label)
    children = tree.children
    if operator != cTreeOperator.Sequential:
        children = sorted(children, key=lambda child: (bool(child.children), child.label or ""))
    parts = [spell(child, is_root=False) for child in children]
    if operator == cTreeOperator.Fallthrough:
        return "{" + ", ".join(parts) + "}"
    text = (" -> " if operator == cTreeOperator.Sequential else " || ").join(parts)
    return text if is_root else f"({text})"


@contextmanager
def timed(seconds, step):
    start = time.perf_counter()
    yield
    seconds[step] = time.perf_counter() - start


def peak_memory_bytes():
    """The highest of the whole process so far, so it includes earlier steps."""
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def load(path):
    seconds = {}
    with timed(seconds, "read"):
        log = importer.apply(path, parameters={"show_progress_bar": False})
    with timed(seconds, "variants"):
        variants = get_concurrency_variants(log)
    with timed(seconds, "treebank"):
        treebank = create_treebank_from_cv_variants(variants)
    return (
        variants,
        treebank,
        {
            "case_count": len(log),
            "variant_count": len(treebank),
            "seconds": seconds,
            "peak_memory_bytes": peak_memory_bytes(),
        },
    )


def mine(treebank, miner, weight, count, min_count):
    # Cortado's threshold is exclusive.
    arguments = treebank, STRATEGIES[weight, count], NO_SIZE_LIMIT, min_count - 1
    seconds = {}
    gc.collect()  # the previous setting's trees are cyclic garbage
    with timed(seconds, "mine"):
        if miner == "all":
            by_size, _ = min_sub_mining.min_sub_mining(*arguments)
        else:
            by_size = cm_min_sub_mining(*arguments)
    # The closed miner needs this step too: by itself it calls too many closed and maximal.
    with timed(seconds, "flags"):
        maximal_connected_check.set_maximaly_closed_patterns(by_size)
    trees = [pattern for level in by_size.values() for pattern in level]
    rows = [
        {
            "pattern": spell(pattern.tree),
            "support": pattern.support,
            "is_closed": pattern.closed,
            "is_maximal": pattern.maximal,
        }
        for pattern in trees
        if maximal_connected_check.check_if_valid_tree(pattern.tree)
        and (miner == "all" or pattern.closed)
    ]
    return {
        "miner": miner,
        "weight": weight,
        "count": count,
        "min_count": min_count,
        "seconds": seconds,
        "peak_memory_bytes": peak_memory_bytes(),
        "tree_count": len(trees),
        "patterns": sorted(rows, key=lambda row: (-row["support"], row["pattern"])),
    }


def mine_with_gaps(variants, miner, weight, count, min_count):
    """This miner's threshold is inclusive, and it does not say which patterns are closed."""
    seconds, soft = {}, EventuallyFollowsStrategy.SoftEventuallyFollows
    with timed(seconds, "mine"):
        by_size = generate_eventually_follows_patterns_from_groups(
            variants, min_count, STRATEGIES[weight, count], ef_strategy=soft
        )
    rows = [
        {"pattern": " ... ".join(map(spell, pattern.sub_patterns)), "support": pattern.support}
        for pattern in filter(is_pattern_valid, flatten_patterns(by_size))
        if len(pattern.sub_patterns) > 1 or pattern.sub_patterns[0].children
    ]
    return {
        "miner": miner,
        "weight": weight,
        "count": count,
        "min_count": min_count,
        "seconds": seconds,
        "peak_memory_bytes": peak_memory_bytes(),
        "patterns": sorted(rows, key=lambda row: (-row["support"], row["pattern"])),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("log", help="an XES file, plain or gzipped")
    parser.add_argument(
        "--mine",
        nargs=4,
        action="append",
        default=[],
        metavar=("MINER", "WEIGHT", "COUNT", "MIN_COUNT"),
        help="all|closed|gaps cases|variants transaction|root N; repeatable",
    )
    options = parser.parse_args()
    for miner, weight, count, min_count in options.mine:
        known = miner in ("all", "closed", "gaps") and (weight, count) in STRATEGIES
        if not (known and min_count.isdecimal()):
            parser.error("--mine takes all|closed|gaps cases|variants transaction|root N")
    with redirect_stdout(sys.stderr):  # Cortado prints as it works
        variants, treebank, report = load(options.log)
        report["runs"] = [
            mine_with_gaps(variants, *words, int(number))
            if words[0] == "gaps"
            else mine(treebank, *words, int(number))
            for *words, number in options.mine
        ]
    print(json.dumps(report))


if __name__ == "__main__":
    main()
