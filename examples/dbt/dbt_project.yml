name: loans
profile: loans

flags:
  send_anonymous_usage_stats: false

vars:
  events: ../../datasets/loans.csv

models:
  loans:
    # The functions exist only while dbt runs, so a view that calls one would fail in other clients.
    +materialized: table
