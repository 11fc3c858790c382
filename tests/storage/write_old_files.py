"""Run by an earlier release, in an empty folder that has the sample log."""

import polars as pl
from distributed import Client

import infixdb

IS_FORMAT_2 = hasattr(infixdb.Log, "append")

PAUSED = """case,activity,timestamp,lifecycle,source_file,is_open
x,a,2024-03-04 09:00,start,f,yes
x,a,2024-03-04 09:10,suspend,f,yes
x,a,2024-03-04 11:50,resume,f,yes
x,a,2024-03-04 12:00,complete,f,yes
x,b,2024-03-04 13:00,start,f,yes
x,b,2024-03-04 13:05,ate_abort,f,yes
"""

with infixdb.load("datasets/loans.csv", "bank.duckdb") as log:
    log.mine(top=12, count="root")
    log.contrast(where="channel = 'broker'")
    log.cluster(clusters=2)
    log.fit("datasets/loans.ptml")
    log.skeleton(noise=0.05)
    log.check()
    log.filter("brokers", where="channel = 'broker'").classify(against="main")
    if IS_FORMAT_2:
        log.compare("brokers")
        log.discover(noise=0.2)
        log.align("main")
        rule = {"relation": "deadline", "source": "Submit", "target": "Screen", "within": "1h"}
        log.filter("late", required="Screen").check(rules=[rule])
        with infixdb.open("bank.duckdb", "late") as late:
            late.mine(min_support=0.4, max_gaps=1, include="Submit ... Screen")
    else:
        log.sql("CREATE TABLE waits AS SELECT 1 AS mine; CREATE TABLE models AS SELECT 2 AS mine")
    log.sql("CREATE MACRO twice(x) AS 2 * x")
    log.export("copy.duckdb")

pl.read_csv(PAUSED.encode()).write_parquet("paused.parquet")
infixdb.load("paused.parquet", "bank.duckdb", "paused").close()
with Client(processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None) as client:
    for name in ("spread", "grown"):
        log = infixdb.load_on_cluster(
            "paused.parquet", "bank.duckdb", name, client=client, folder="parts"
        )
        if IS_FORMAT_2 and name == "grown":
            log.append(pl.read_csv(PAUSED.replace("x,", "y,").encode()))
        log.close()

# Here the instants overlap the interval, by the rule of the time.
touching = {"start_time": ["09:00", "09:00", "10:00"], "end_time": ["09:00", "10:00", "10:00"]}
touching = pl.DataFrame(touching).select(("2024-03-04 " + pl.all()).name.keep())
with infixdb.load(
    touching.with_columns(case=1, activity=pl.Series([*"abc"])), "bank.duckdb", "touching"
) as log:
    log.sql("ALTER TABLE activity_instances ADD cost INT DEFAULT 5")
