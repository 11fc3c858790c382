"""What the part `wide` does with each log, in the order in which it runs on one database.

`first` and `second` are the two most common activities, `search` finds the first, and `pair` both.
"""

from collections.abc import Callable
from typing import Any

import infixdb

COMMANDS = {
    "analyze": "analyze {source} --db analyzed.duckdb",
    "load": "load log.duckdb {source}",
    "derive": "derive log.duckdb",
    "mine, gaps": "mine log.duckdb --max-gaps 1",
    "mine": "mine log.duckdb",
    "skeleton": "skeleton log.duckdb",
    "check, own rules": "check log.duckdb --rules rules.toml",
    "check": "check log.duckdb",
    "filter": "filter log.duckdb part --containing {search}",
    "filter, reshaping": "filter log.duckdb cut --start-at {first} --rename {second} {first} "
    "--events-where 'event_id % 10 > 0'",
    "classify": "classify log.duckdb --against main",
    "contrast": "contrast log.duckdb",
    "trend": "trend log.duckdb --output trend.svg",
    "changes": "changes log.duckdb",
    "cluster": "cluster log.duckdb",
    "predict": "predict log.duckdb",
    "fit": "fit log.duckdb model.ptml",
    "align": "align log.duckdb model.ptml",
    "discover": "discover log.duckdb",
    "grow": "grow log.duckdb --variant 1",
    "model": "model log.duckdb --output model.pnml",
    "compare": "compare log.duckdb --against cut",
    "map": "map log.duckdb --output map.svg",
    "between": "between log.duckdb {first} {second}",
    "calendar": "calendar log.duckdb --country NL",
    "map, working time": "map log.duckdb --clock working --output map.svg",
    "map, resources": "map log.duckdb --of resources --output map.svg",
    "causes": "causes log.duckdb",
    "draw a variant": "draw log.duckdb --variant 1",
    "draw the skeleton": "draw log.duckdb --skeleton",
    "report": "report log.duckdb --output report.html",
    "export to Parquet": "export log.duckdb tables",
    "export to XES": "export log.duckdb log.xes",
    "sql": "sql log.duckdb 'FROM cases LIMIT 10'",
    "tables": "tables log.duckdb",
    "logs": "logs log.duckdb",
    "drop": "drop log.duckdb --log part",
    "append": "append log.duckdb more.events",
    "refresh": "refresh log.duckdb",
    "forget": "forget log.duckdb rules",
}
# `work` is a table of the log's instances.
QUERIES = {
    "mine_infixes": "FROM mine_infixes()",
    "mine_infixes, gaps": "FROM mine_infixes(max_gaps := 1)",
    "mine_infixes, source": "FROM mine_infixes(source := 'work')",
    "contains_infix": "FROM variants WHERE contains_infix(variant, $pair)",
    "concurrency_variants": "FROM concurrency_variants('work')",
    "log_skeleton": "FROM log_skeleton()",
    "log_skeleton, source": "FROM log_skeleton(source := 'work')",
    "skeleton_violations": "FROM skeleton_violations('work')",
    "time_between": "FROM time_between($first, $second)",
    "time_between, source": "FROM time_between($first, $second, source := 'work')",
    "working_seconds": "SELECT working_seconds(start_time, end_time) FROM activity_instances",
    "activity_relations": "FROM activity_relations",
    "waits": "FROM waits",
    "wait_causes": "FROM wait_causes",
    "workload": "FROM workload",
    "handovers": "FROM handovers",
    "pattern_occurrences": "FROM pattern_occurrences WHERE pattern_id = 1",
    "pattern_extensions": "FROM pattern_extensions",
}
PAGES = [
    *("/", "/map", "/findings", "/compare", "/patterns", "/variants", "/skeleton", "/model"),
    *("/cases", "/time", "/resources", "/running"),
]
METHODS: dict[str, Callable[["infixdb.Log", Any], object]] = {
    "log.features": lambda log, _: log.features(sparse=True),
    "log.table": lambda log, _: log.table("events").collect(),
    "log.to_pm4py": lambda log, _: log.to_pm4py(),
    "log.map": lambda log, _: log.map().paths,
    "log.between": lambda log, it: log.between(it.first, it.second, every=True),
    "log.compare": lambda log, _: log.compare("cut"),
    "log.check, own rules": lambda log, _: log.check(rules="rules.toml"),
    "log.discover": lambda log, _: log.discover(model="few", top_variants=10),
    "log.grow": lambda log, it: log.grow(model="few", pattern=it.pair),
    "log.align": lambda log, _: log.align("few"),
    "log.filter, reshaping": lambda log, it: log.filter("less", drop_activity=it.first),
    "log.mine, gaps": lambda log, _: log.mine(max_gaps=1, top=100),
    "log.append": lambda log, _: log.append("further.events"),
}
# Appending comes last, since it runs every earlier step again.
OPERATIONS = [
    *(step for step in COMMANDS if step != "append"),
    *QUERIES,
    *(f"explore {path}" for path in PAGES),
    *METHODS,
    "append",
]

RULES = """
rule = [
    {{relation = "response", source = {0}, target = {1}}},
    {{relation = "count", source = {0}, max = 1}},
    {{relation = "deadline", source = {0}, target = {1}, within = "1h"}},
    {{relation = "separation", source = {0}, target = {1}, attribute = "case_id"}},
]
"""
