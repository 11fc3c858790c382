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

-- One row per file or frame that was read.
CREATE TABLE infixdb_sources (
    name VARCHAR,  -- As in the column source_file of events.
    first_event_id BIGINT,  -- The id that its first good row was given. NULL if it has none.
    last_event_id BIGINT,  -- That of its last.
    stamp VARCHAR,  -- For a file, a digest that stays the same while the file does.
    options VARCHAR,  -- A digest of the options with which it was read.
    header VARCHAR[]  -- Its columns, in formats that list them.
);

-- One row per row of a source that repeats another, with the columns of events. A later source may
-- show that it is an event of its own after all.
CREATE TABLE infixdb_repeats (
    infixdb_kind VARCHAR,  -- overlap or finished, which events lacks; or equal, which it has.
    event_id BIGINT,  -- The id that it has as an event.
    case_id VARCHAR  -- The case; joins to cases.
);

-- One row per value of an attribute that its type spells otherwise than the source did. A later
-- source may show that the attribute is text.
CREATE TABLE infixdb_spellings (
    attribute VARCHAR,  -- Its name in the source.
    event_id BIGINT,  -- The event, for an attribute of events.
    case_id VARCHAR,  -- The case, for an attribute of traces.
    written VARCHAR  -- The value as it was read.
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
