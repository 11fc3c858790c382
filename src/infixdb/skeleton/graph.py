"""A skeleton as the nodes and marked lines of Verbeek's log skeleton graph (section 3.1)."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import polars as pl

from infixdb.arguments import names
from infixdb.phrases import counted
from infixdb.pictures.colours import class_colour
from infixdb.skeleton.ranking import ranked_by
from infixdb.skeleton.rules import SAME_RULE, Rules
from infixdb.skeleton.sentences import END, START, sentence
from infixdb.skeleton.settings import GraphOptions
from infixdb.skeleton.view import SkeletonView

# A picture with more cannot be read.
MAX_ACTIVITIES = 60
MAX_RULES = 300
USUAL_RELATIONS = ("response", "precedence", "not_coexistence")
# Past so many per activity, exclusions bury the flow, and are drawn only on request.
_EXCLUSIONS_PER_ACTIVITY = 0.5
# For fewer lines, a junction's legs are more lines than it saves.
_SMALLEST_HYPER_ARC = 4

BLUE, RED, OCHRE = "#34559c", "#b23b3b", "#a87a12"
COLOURS = {
    "response": BLUE,
    "precedence": BLUE,
    "not_response": RED,
    "not_precedence": RED,
    "not_coexistence": OCHRE,
}


class Activity(NamedTuple):
    name: str
    figures: tuple[str, str, str]  # representative, total, range
    fill: str
    is_neighbour: bool


class Mark(NamedTuple):
    """A rule, at the end of a line that touches its source."""

    relation: str
    confidence: str  # empty if it has no exception
    is_given: bool  # true if it only says that [start] comes first, or [end] last
    is_highlighted: bool


@dataclass(frozen=True)
class RuleLine:
    """From what comes earlier to what comes later. An end is a node's place in `activities`, or,
    past those, the junction of a hyper-arc."""

    tail: int
    head: int
    tail_mark: Mark | None
    head_mark: Mark | None
    relation: str  # whose colour and dashes it has
    label: str
    rules: tuple[tuple[str, str, str, float], ...]  # as in `skeleton_relations`
    sentences: tuple[str, ...]
    is_faint: bool

    @property
    def excludes(self) -> bool:
        return self.relation == "not_coexistence"


@dataclass(frozen=True)
class Graph:
    title: str
    activities: list[Activity]
    junctions: list[str]  # the relation of each
    lines: list[RuleLine]
    notes: list[str]  # what was left out

    @property
    def rules(self) -> pl.DataFrame:
        """Those that are drawn."""
        rules = sorted({rule for line in self.lines for rule in line.rules})
        schema = dict.fromkeys(("relation", "source", "target"), pl.String)
        return pl.DataFrame(rules, schema | {"confidence": pl.Float64}, orient="row")


def graph_of(skeleton: Rules, options: GraphOptions, beside: Rules | None = None) -> Graph:
    """The rules that the skeleton `beside` it lacks stand out, and a class has its colour there."""
    view, notes = _legible_view(skeleton, options)
    own = view.edges.join(beside.rules, SAME_RULE, "anti") if beside else None
    lines = _lines(view, skeleton, () if own is None else set(own.drop("confidence").rows()))
    names = view.nodes["activity"].to_list()
    if not options.relations and (informative := _informative(lines, names)) != lines:
        notes.append("Left out: most lines that only say that [start] is first, or [end] last.")
        lines = informative
    shown, lines = _without_loose_neighbours(view.nodes, lines)
    nodes = _activities(shown, [skeleton.activities, beside.activities] if beside else [shown])
    junctions: list[str] = []
    if options.hyper_arcs:
        lines, junctions = _with_hyper_arcs(lines, len(nodes))
    return Graph(str(skeleton), nodes, junctions, lines, notes)


def _legible_view(skeleton: Rules, options: GraphOptions) -> tuple[SkeletonView, list[str]]:
    """The view, cut down to what a picture can hold, and a note on each cut."""
    activities, relations = options.activities, options.relations
    notes, shown = [], relations or USUAL_RELATIONS
    nodes, view = skeleton.activities, None
    if activities is not None:
        view = skeleton.view(activities=activities, relations=shown, neighbours=options.neighbours)
        nodes = view.nodes
    if (surplus := len(nodes) - MAX_ACTIVITIES) > 0:
        is_wanted = pl.col("activity").is_in(names(activities or (START, END)))
        nodes = nodes.sort(~is_wanted, -pl.col("case_count"), "activity").head(MAX_ACTIVITIES)
        notes.append(f"Left out: {counted(surplus, 'rarer activity', 'rarer activities')}.")
        view = None
    view = view or skeleton.view(activities=list(nodes["activity"]), relations=shown)

    edges, excludes = view.edges, pl.col("relation") == "not_coexistence"
    exclusions = len(edges.filter(excludes))
    if not relations and exclusions > _EXCLUSIONS_PER_ACTIVITY * len(nodes):
        notes.append(f"Left out: {exclusions:,} not_coexistence rules.")
        edges = edges.filter(~excludes)
    if (surplus := len(edges) - MAX_RULES) > 0:
        notes.append(f"Left out: the {counted(surplus, 'rule')} that matter least.")
        ranked = ranked_by(edges, skeleton.activities)
        is_given = pl.col("target").is_in([START, END]) & (not skeleton.settings.boundary)
        edges = ranked.sort(is_given, maintain_order=True).head(MAX_RULES).select(edges.columns)
    return SkeletonView(view.nodes, edges), notes


def _without_loose_neighbours(
    nodes: pl.DataFrame, lines: list[RuleLine]
) -> tuple[pl.DataFrame, list[RuleLine]]:
    """A neighbour is there for its lines, and all of those may have been left out."""
    tied = {end for line in lines for end in (line.tail, line.head)}
    kept = [n for n, is_added in enumerate(nodes["is_neighbour"]) if n in tied or not is_added]
    return nodes[kept], [
        replace(line, tail=kept.index(line.tail), head=kept.index(line.head)) for line in lines
    ]


def _activities(nodes: pl.DataFrame, coloured: list[pl.DataFrame]) -> list[Activity]:
    classes = sorted(set().union(*map(_classes, coloured)))
    fills = {name: class_colour(classes.index(name)) for name in _classes(nodes)}
    columns = (
        "activity",
        "representative",
        "total",
        "min_per_case",
        "max_per_case",
        "is_neighbour",
    )
    return [
        Activity(
            name,
            (representative, f"{total:,}", f"{least}..{most}" if least < most else str(most)),
            fills.get(representative, "#ffffff"),
            is_neighbour,
        )
        for name, representative, total, least, most, is_neighbour in nodes.select(columns).rows()
    ]


def _classes(nodes: pl.DataFrame) -> set[str]:
    """The representatives of more than one activity."""
    return set(nodes.filter(pl.col("representative").is_duplicated())["representative"])


def _lines(
    view: SkeletonView, skeleton: Rules, highlighted: Collection[tuple[str, str, str]]
) -> list[RuleLine]:
    """Two rules that put the same activities in the same order share a line."""
    place = {name: number for number, name in enumerate(view.nodes["activity"])}
    marks: dict[tuple[int, int, bool], list[Mark | None]] = defaultdict(lambda: [None, None])
    rules, words = defaultdict(list), defaultdict(list)
    for relation, source, target, confidence in view.edges.rows():
        share = "" if confidence == 1 else f"{min(confidence, 0.999):.1%}"
        at_head, excludes = (
            relation in ("precedence", "not_response"),
            relation == "not_coexistence",
        )
        tail, head = (target, source) if at_head else (source, target)
        key = (place[tail], place[head], excludes)
        is_given = target in (START, END) and not skeleton.settings.boundary
        for end in (0, 1) if excludes else (at_head,):
            marks[key][end] = Mark(
                relation, share, is_given, (relation, source, target) in highlighted
            )
        rules[key].append((relation, source, target, confidence))
        rule = sentence(relation, source, target, confidence, skeleton.settings)
        words[key].append(f"{rule} ({share})" if share else rule)

    lines = []
    for key, (tail_mark, head_mark) in sorted(marks.items()):
        present = list(dict.fromkeys(mark for mark in (tail_mark, head_mark) if mark))
        shares = dict.fromkeys(mark.confidence or "100%" for mark in present)
        label = " / ".join(shares) if any(mark.confidence for mark in present) else ""
        relation = min((mark.relation for mark in present), key=list(COLOURS).index)
        held, said = tuple(rules[key]), tuple(words[key])
        is_faint = all(mark.is_given for mark in present)
        lines.append(
            RuleLine(*key[:2], tail_mark, head_mark, relation, label, held, said, is_faint)
        )
    return lines


def _informative(lines: list[RuleLine], names: list[str]) -> list[RuleLine]:
    """A faint line stays only if it is all that must come before an activity."""
    # A line that only says what follows may be the way back of a loop.
    reached = {
        line.head for line in lines if line.head_mark and not (line.is_faint or line.excludes)
    }
    return [
        line
        for line in lines
        if not line.is_faint or (line.head not in reached and names[line.tail] == START)
    ]


def _with_hyper_arcs(
    lines: list[RuleLine], first_junction: int
) -> tuple[list[RuleLine], list[str]]:
    """Where like lines join each of some nodes to each of some others, they meet in a junction.

    Exclusions stay apart: they have no direction to tell the two sides of a junction by.
    """
    alike: dict[object, dict[tuple[int, int], RuleLine]] = defaultdict(dict)
    drawn: list[RuleLine] = []
    for line in lines:
        if line.excludes:
            drawn.append(line)
        else:
            alike[line.tail_mark, line.head_mark][line.tail, line.head] = line
    junctions: list[str] = []
    for group in alike.values():
        while block := _largest_block(list(group)):
            members = [group.pop(pair) for pair in product(*block)]
            drawn += _legs(members, *block, junction=first_junction + len(junctions))
            junctions.append(members[0].relation)
        drawn += group.values()
    return drawn, junctions


def _legs(
    members: list[RuleLine], tails: list[int], heads: list[int], junction: int
) -> list[RuleLine]:
    legs: list[RuleLine] = []
    rules = tuple(rule for line in members for rule in line.rules)
    for end in tails + heads:
        said = [
            rule for line in members if end in (line.tail, line.head) for rule in line.sentences
        ]
        label = "" if legs else members[0].label
        leg = replace(members[0], rules=rules, sentences=tuple(said), label=label)
        if end in tails:
            legs.append(replace(leg, tail=end, head=junction, head_mark=None))
        else:
            legs.append(replace(leg, tail=junction, head=end, tail_mark=None))
    return legs


def _largest_block(pairs: list[tuple[int, int]]) -> tuple[list[int], list[int]] | None:
    """Tails that all have a line to the same heads. Greedy, since the best cover is NP-hard."""
    heads_of = defaultdict(set)
    for tail, head in pairs:
        heads_of[tail].add(head)
    common = {frozenset(a & b) for a, b in combinations_with_replacement(heads_of.values(), 2)}
    blocks = [
        (sorted(tail for tail, its in heads_of.items() if heads <= its), sorted(heads))
        for heads in common
    ]
    large = [block for block in blocks if len(block[0]) * len(block[1]) >= _SMALLEST_HYPER_ARC]
    return max(
        large, key=lambda b: ((len(b[0]) - 1) * (len(b[1]) - 1), len(b[0] + b[1]), b), default=None
    )
