SELECT [{{counts}}] AS counts FROM source_rows
