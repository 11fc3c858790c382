"""The traces of XES and MXML, each of which is a case."""

from infixdb.errors import SourceError
from infixdb.readers.staging import Source
from infixdb.storage.templates import Sql, render

_KNOWN = Sql("FROM source_trace_ids SEMI JOIN cases USING (case_id) LIMIT 1")


def name_traces(source: Source, name: Sql, activity: Sql, *, is_timed: bool) -> None:
    """Give each trace its case, in the temporary table `source_trace_ids`."""
    session, compares = source.session, Sql(str(not is_timed and len(source.names) > 1))
    found = session.row(
        render("readers/name_traces", name=name, activity=activity, compares_activities=compares)
    )
    is_unclear = found["unnamed"] or found["repeated"] or (not is_timed and session.rows(_KNOWN))
    if is_unclear and session.rows(Sql("FROM cases LIMIT 1")):
        raise SourceError(
            f"The names of the traces in {source.title} do not show which are cases of the "
            "log. Name the case with --case, or load all the files together."
        )
    if count := found["unnamed"]:
        source.note(
            "unnamed_traces", "Traces without a name have their number as id, such as #1.", count
        )
    if count := found["repeated"]:
        source.note(
            "repeated_trace_names",
            "Traces with the name of an earlier one are cases of their own, with ids such as "
            f"{found['example']!r}.",
            count,
        )
