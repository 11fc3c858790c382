loans:
  target: local
  outputs:
    local:
      type: duckdb
      path: warehouse.duckdb
      threads: 2
      plugins:
        - module: infixdb.dbt
