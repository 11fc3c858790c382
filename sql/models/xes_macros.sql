CREATE TEMP MACRO xml_text(text) AS
    CASE WHEN regexp_matches(text, '[&<>"\t\n\r]') THEN
        text.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;').replace('"', '&quot;')
            .replace(chr(9), '&#9;').replace(chr(10), '&#10;').replace(chr(13), '&#13;')
    ELSE text END;

-- NULL if there is no value, so that concat leaves it out.
CREATE TEMP MACRO xes_attribute(tag, name, text) AS
    '<' || tag || ' key="' || xml_text(name) || '" value="' || xml_text(text) || '"/>';

CREATE TEMP MACRO xes_date(moment, nanos := 0) AS concat(
    strftime(moment, '%Y-%m-%dT%H:%M:%S.%f'),
    CASE WHEN nanos <> 0 THEN lpad(nanos::VARCHAR, 3, '0') END
).nullif('') || '+00:00';

CREATE TEMP MACRO xes_float(number) AS
    CASE WHEN isnan(number) THEN 'NaN' ELSE replace(number::VARCHAR, 'inf', 'INF') END;
