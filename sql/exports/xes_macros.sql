-- How values are written in XES.

CREATE TEMP MACRO xml_text(text) AS
CASE
    WHEN NOT regexp_matches(text, '[&<>"\x00-\x1f\x{FFFE}\x{FFFF}]') THEN text
    WHEN regexp_matches(text, '[\x00-\x08\x0b\x0c\x0e-\x1f\x{FFFE}\x{FFFF}]') THEN error(
        'LimitError: XES cannot hold control characters, so export this log as Parquet or CSV. '
        || 'One is in ' || to_json(left(text, 300)) || '.'
    )
    ELSE text.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;').replace('"', '&quot;')
        .replace(chr(9), '&#9;').replace(chr(10), '&#10;').replace(chr(13), '&#13;')
END;

-- NULL if there is no value, so that concat leaves it out.
CREATE TEMP MACRO xes_attribute(tag, name, text) AS
'<' || tag || ' key="' || xml_text(name) || '" value="' || text || '"/>';

CREATE TEMP MACRO xes_string(name, value) AS xes_attribute('string', name, xml_text(value::VARCHAR));

CREATE TEMP MACRO xes_boolean(name, value) AS xes_attribute('boolean', name, value);

CREATE TEMP MACRO xes_float(name, value) AS
xes_attribute('float', name, CASE WHEN isnan(value) THEN 'NaN' ELSE replace(value::VARCHAR, 'inf', 'INF') END);

-- An int of XES has 64 bits.
CREATE TEMP MACRO xes_int(name, value) AS
CASE WHEN try_cast(value AS BIGINT) IS NULL THEN xes_float(name, value) ELSE xes_attribute('int', name, value) END;

CREATE TEMP MACRO xes_date(name, value) AS
xes_attribute('date', name, strftime(value::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%f+00:00'));
