-- One row per step that has run, with the settings that made its results and its recipe.
CREATE TABLE runs (
    step VARCHAR,  -- The step, such as load, variants, mine or skeleton.
    settings VARCHAR,  -- Its options and what it settled on, as JSON text.
    run_at TIMESTAMPTZ,  -- When it ran.
    infixdb_version VARCHAR,  -- The release that ran it.
    format_version INTEGER,  -- The version of the layout of these tables.
    command VARCHAR,  -- What runs again to keep the results current. NULL for load and variants.
    options VARCHAR,  -- The options with which it does, as JSON text.
    stale_reason VARCHAR  -- Why its tables are empty until it runs again. NULL if they are current.
);

-- One row per row of the source, with all its other columns.
CREATE TABLE events (
    event_id BIGINT,  -- Counts from 1 in the order of the sources, and skips their overlap.
    case_id VARCHAR,  -- The case; joins to cases.
    activity VARCHAR,  -- What was done.
    "timestamp" TIMESTAMPTZ,  -- When it happened or, beside a start column, when it ended.
    start_timestamp TIMESTAMPTZ,  -- When it started, if the source has a start column.
    lifecycle VARCHAR,  -- The lifecycle transition, as the source spells it.
    lifecycle_instance VARCHAR,  -- The source's id that ties a start to its completion.
    timestamp_nanos SMALLINT,  -- Nanoseconds past the microsecond of timestamp, if any.
    start_timestamp_nanos SMALLINT,  -- Nanoseconds past the microsecond of start_timestamp, if any.
    sort_key BIGINT,  -- The place in the order that order_by asked for.
    is_date_only BOOLEAN  -- True if its end, or else its start, is a bare date among times of day.
);

-- One row per thing that loading found, assumed or set aside.
CREATE TABLE load_notes (
    topic VARCHAR,  -- What the note is about, as a short fixed key.
    note VARCHAR,  -- The note, as a sentence.
    row_count BIGINT  -- How many rows it concerns, where that can be counted.
);

-- One row per bad row that bad_rows = 'skip' set aside.
CREATE TABLE rejected_rows (
    source VARCHAR,  -- The file that holds the row.
    line BIGINT,  -- Its line in a text file, and otherwise its row or event number.
    reason VARCHAR,  -- Why it is bad.
    content VARCHAR  -- The row as it was read.
);
