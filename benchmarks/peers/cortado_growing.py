"""Time Cortado as it grows a model by the top variants of BPI 2012, and then by the paper's infix.

Run it with a Python that has cortado-core, ortools, zss and cvxopt, without which pm4py takes a
slower solver. It imports nothing of infixdb, and prints a line of JSON after each step, with its
seconds and its model as PTML:

    python -I cortado_growing.py bpi2012.xes.gz 25
"""

import json
import sys
import time
from contextlib import redirect_stdout

import pm4py
from cortado_core.lca_approach import add_trace_to_pt_language
from cortado_core.models.infix_type import InfixType
from cortado_core.utils.cvariants import get_concurrency_variants
from cortado_core.utils.sequentializations import generate_sequentializations
from cortado_core.utils.split_graph import LeafGroup, ParallelGroup, SequenceGroup
from cortado_core.utils.trace import TypedTrace
from pm4py.objects.log.obj import Event, EventLog, Trace
from pm4py.objects.process_tree.exporter.variants.ptml import export_tree_as_string


def figure_10():
    names = "W_Nabellen offertes", "O_CANCELLED", "O_SELECTED", "O_CREATED", "O_SENT"
    call, cancelled, selected, created, sent = (LeafGroup([name]) for name in names)
    offer = SequenceGroup([ParallelGroup([cancelled, selected]), created, sent])
    return SequenceGroup([ParallelGroup([call, offer])])


def main(source, top):
    variants = get_concurrency_variants(pm4py.read_xes(source, return_legacy_log_object=True))
    chosen = sorted(variants, key=lambda it: -len(variants[it]))[: int(top)]
    tree, added = None, []
    for groups, kind in (chosen, InfixType.NOT_AN_INFIX), ([figure_10()], InfixType.PROPER_INFIX):
        start = time.perf_counter()
        for ordering in (it for group in groups for it in generate_sequentializations(group)):
            trace = TypedTrace(Trace([Event({"concept:name": name}) for name in ordering]), kind)
            if tree is None:
                tree = pm4py.discover_process_tree_inductive(EventLog([trace.trace]))
            else:
                tree = add_trace_to_pt_language(tree, added, trace, try_pulling_lca_down=True)
            added.append(trace)
        seconds = time.perf_counter() - start
        yield {"seconds": seconds, "model": export_tree_as_string(tree).decode()}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Cortado prints as it works
        for figures in main(*sys.argv[1:]):
            print(json.dumps(figures), file=sys.__stdout__, flush=True)
