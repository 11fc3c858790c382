"""Time Cortado as it grows a model by the top variants of an XES log, and write the model.

Run it with a Python that has cortado-core, ortools and zss. It imports nothing of infixdb:

    python -I cortado_growing.py log.xes.gz 25 model.ptml
"""

import json
import sys
import time
from contextlib import redirect_stdout

import pm4py
from cortado_core.lca_approach import add_trace_to_pt_language
from cortado_core.utils.cvariants import get_concurrency_variants
from cortado_core.utils.sequentializations import generate_sequentializations
from pm4py.objects.log.obj import Event, EventLog, Trace


def main(source, top, target):
    variants = get_concurrency_variants(pm4py.read_xes(source, return_legacy_log_object=True))
    chosen = sorted(variants, key=lambda it: -len(variants[it]))[: int(top)]
    start = time.perf_counter()
    first, *others = (
        Trace([Event({"concept:name": name}) for name in ordering])
        for variant in chosen
        for ordering in generate_sequentializations(variant)
    )
    added = EventLog([first])
    tree = pm4py.discover_process_tree_inductive(added)
    for trace in others:
        tree = add_trace_to_pt_language(tree, added, trace, try_pulling_lca_down=True)
        added.append(trace)
    seconds = time.perf_counter() - start
    pm4py.write_ptml(tree, target)
    return {"seconds": seconds}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Cortado prints as it works
        figures = main(*sys.argv[1:])
    print(json.dumps(figures))
