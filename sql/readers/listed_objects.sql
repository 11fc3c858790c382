-- A row of source_rows for each object that its `cell` lists, as in ['i1', 'i2'], or one without an object.
WITH lists AS (
    SELECT *, CASE WHEN starts_with({{cell}}, '[') THEN try_cast({{cell}} AS VARCHAR[]) ELSE [{{cell}}] END AS objects
    FROM source_rows
)
SELECT DISTINCT ON (number, object)
    * EXCLUDE (objects) REPLACE (
        coalesce(fault, CASE WHEN objects IS NULL THEN 'its list of objects cannot be read' END) AS fault
    ),
    objects[1] AS first,
    list_position(objects, object) AS part
FROM (SELECT *, unnest(CASE WHEN len(objects) > 0 THEN objects ELSE [NULL] END) AS object FROM lists)
