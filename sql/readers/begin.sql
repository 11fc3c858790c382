-- Until finish.sql, a time without an offset is cast as one in the log's zone.
SET SESSION TimeZone = {{zone}};

CREATE TEMP MACRO unless_blank(text) AS
CASE WHEN text >= '!' OR regexp_matches(text, '\S') THEN text END;

-- pandas turns whole numbers into floats as soon as one is missing.
CREATE TEMP MACRO text_of_float(number) AS
CASE WHEN NOT isnan(number) THEN regexp_replace(number::VARCHAR, '\.0$', '') END;

CREATE TEMP MACRO joined_parts(parts) AS
CASE WHEN list_count(parts) > 0 THEN
    array_to_string(list_transform(parts, lambda part: coalesce(part, '')), '+')
END;
