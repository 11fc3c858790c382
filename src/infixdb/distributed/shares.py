"""Dealing the source files out, and seeing that all shares were read as one log would be."""

import glob
from dataclasses import dataclass
from pathlib import Path

from infixdb.errors import SourceError
from infixdb.readers.decisions import Decisions
from infixdb.readers.options import ReadOptions
from infixdb.readers.parquet import SIZES, parquet_faults
from infixdb.readers.profiles import holds_transitions
from infixdb.readers.staging import Note, Source
from infixdb.storage.parquet_folder import scan_of
from infixdb.storage.schema import StoredColumn
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote


@dataclass(frozen=True)
class Reading:
    """What the reader made of one share of the files."""

    title: str
    event_count: int
    decisions: Decisions
    # The columns that `events` gained.
    attributes: list[StoredColumn]
    notes: list[Note]
    # Values of the attributes whose names suggest a lifecycle.
    words: dict[str, list[str]]

    def said(self, topic: str) -> list[str]:
        if topic == "dates_only":
            return ["The times are dates, without a time of day."] * self.decisions.has_only_dates
        return [it.note for it in self.notes if it.topic == topic]


def row_counts(session: Session, paths: list[Path]) -> list[int]:
    """The size of each file, by its footer. All must have the same columns."""
    source, sizes, first = Source(session, []), [], None
    for path in paths:
        source.names, pattern = [str(path)], glob.escape(str(path))
        with parquet_faults(source):
            sizes.append(session.row(SIZES, paths=[pattern])["num_rows"])
            scan = scan_of([path])
            rows = session.query(Sql(f"FROM {scan.text}"))
        columns = [f"{name!r} {kind}" for name, kind in zip(rows.columns, rows.types, strict=True)]
        first = first or columns
        if columns != first:
            odd = ", ".join(sorted(set(columns) ^ set(first))) or "the order of their columns"
            raise SourceError(
                f"{paths[0]} and {path} differ in {odd}. On a cluster, all files need the same "
                "columns: write them all alike."
            )
    source.rows.drop()
    return sizes


def deal(paths: list[Path], sizes: list[int], partitions: int) -> list[list[Path]]:
    """Runs of files, each with about a partition's worth of rows."""
    # The reader takes columns from folders such as year=2024 only if it has several files.
    fewest = 2 if "=" in paths[0].parent.name else 1
    enough = max(sum(sizes) // partitions, 1)
    shares: list[list[Path]] = []
    share, rows = [], 0
    for path, size in zip(paths, sizes, strict=True):
        share.append(path)
        rows += size
        if rows >= enough and len(share) >= fewest:
            shares.append(share)
            share, rows = [], 0
    if shares and (not rows or len(share) < fewest):
        return [*shares[:-1], shares[-1] + share]
    return [*shares, share]


def agreed(session: Session, readings: list[Reading], options: ReadOptions) -> Decisions:
    """The reader settles some things by the values that it sees, and saw only a share of them."""
    first, *others = readings
    # The notes that tell what was settled, and the option that would settle it for all.
    open_topics = {"own_names": "--case, --activity and --timestamp", "columns": "--lifecycle"}
    open_topics["dates_only"] = "a load on one machine"
    if options.time_zone is None:
        open_topics["time_zone"] = "--time-zone"
    for other in others:
        for topic, option in open_topics.items():
            if first.said(topic) != other.said(topic):
                both = (f"  {it.title}: {' '.join(it.said(topic)) or '-'}" for it in (first, other))
                lead = f"The files would be read in different ways. Settle it with {option}."
                raise SourceError("\n".join([lead, *both]))
        if first.attributes != other.attributes:
            raise SourceError(
                f"The folders of {first.title} and {other.title} give different columns. "
                "Lay all the files out alike."
            )
    for name in first.words:
        words = quote([literal(word) for reading in readings for word in reading.words[name]])
        if holds_transitions(session, "word", Sql(f"(SELECT unnest([{words}]) AS word)")):
            raise SourceError(
                f"The starts and the completions in {name!r} lie in different files. Say that it "
                "is the lifecycle with --lifecycle, or that there is none with --lifecycle ''."
            )
    every = [it.decisions for it in readings]
    first.decisions.time_kinds = sorted({kind for it in every for kind in it.time_kinds})
    first.decisions.order_word = min(filter(None, (it.order_word for it in every)), default=None)
    for name, attribute in first.decisions.attributes.items():
        attribute.signs = sorted({sign for it in every for sign in it.attributes[name].signs})
    return first.decisions
