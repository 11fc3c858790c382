SELECT min({{column}}) AS value FROM source_rows WHERE try_cast({{column}} AS DOUBLE) IS NULL
