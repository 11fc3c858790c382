"""Run by the release that wrote format 1, in an empty folder that has the sample log."""

import polars as pl
from distributed import Client

import infixdb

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
    log.sql("CREATE TABLE waits AS SELECT 1 AS mine; CREATE TABLE models AS SELECT 2 AS mine")
    log.export("copy.duckdb")

pl.read_csv(PAUSED.encode()).write_parquet("paused.parquet")
infixdb.load("paused.parquet", "bank.duckdb", "paused").close()
with Client(processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None) as client:
    infixdb.load_on_cluster(
        "paused.parquet", "bank.duckdb", "spread", client=client, folder="parts"
    ).close()
