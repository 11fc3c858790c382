import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from infixdb.errors import LimitError, OptionError, SourceError
from infixdb.readers import text


def string(key, value, kind="string"):
    return f'<{kind} key="{key}" value="{value}"/>'


def event(name, more=""):
    return f"<event>{string('concept:name', name)}{more}</event>"


def trace(name, *parts):
    return f"<trace>{string('concept:name', name) if name else ''}{''.join(parts)}</trace>"


@pytest.fixture(scope="module")
def read_xes(read_text):
    return lambda *parts, **options: read_text(f"<log>{''.join(parts)}</log>", "a.xes", **options)


@st.composite
def documents(draw):
    """One kind of log, written in the many ways that XML allows."""
    prefix = draw(st.sampled_from(["", "x:"]))
    spaces = st.sampled_from([" ", "\n", "\t "])
    asides = st.sampled_from(
        ["", "", "\r\n", "<!-- <event>\n' -->", "<?p <trace> ?>", "<![CDATA[</event>\n&]]>", '"/>']
    )
    pieces = ["é", ">", "/>", "&amp;lt;", "&#x3c;", "&#10;", "\n", "&co;", " key=", "?", "!"]

    def element(name, inside="", **attributes):
        written = ""
        for key in draw(st.permutations(list(attributes))):
            quote, other = draw(st.permutations("\"'"))
            equals, value = draw(st.sampled_from(["=", " = "])), attributes[key].replace("?", other)
            written += f"{draw(spaces)}{key}{equals}{quote}{value}{quote}"
        if not inside and draw(st.booleans()):
            return f"<{prefix}{name}{written}/>{draw(asides)}"
        return f"<{prefix}{name}{written}>{draw(asides)}{inside}</{prefix}{name} >{draw(asides)}"

    def name(key="concept:name"):
        value = "a" + "".join(draw(st.lists(st.sampled_from(pieces), max_size=4)))
        inner = element("string", key="concept:name", value="inner") * draw(st.booleans())
        return element("string", inner, key=key, value=value)

    sizes = [1, *draw(st.lists(st.integers(0, 2), max_size=2))]
    traces = "".join(
        element(
            "trace",
            "".join(
                element("event", name() + name("note") * draw(st.booleans())) for _ in range(size)
            )
            + element("string", key="concept:name", value=str(number)),
        )
        for number, size in enumerate(sizes)
    )
    root = f'{prefix}log xmlns{":x" if prefix else ""}="urn:xes"'
    return f'<!DOCTYPE log [<!ENTITY co "A > B">]>\n<{root}>{traces}</{prefix}log><!-- end -->\n'


@given(documents(), st.integers(150, 600))
def test_xes_is_read_as_lxml_reads_it(read_text, document, chunk_size):
    traces = etree.fromstring(document).findall("{*}trace")

    def value(element, key):
        found = element.find(f"{{*}}string[@key='{key}']")
        return None if found is None else found.get("value")

    with patch.object(text, "CHUNK_SIZE", chunk_size):
        log = read_text(document, "a.xes")
    note = "note" if "note" in log.types() else "NULL"
    assert log.rows(f"SELECT case_id, activity, {note} FROM events ORDER BY event_id") == [
        (value(parent, "concept:name"), value(found, "concept:name"), value(found, "note"))
        for parent in traces
        for found in parent.findall("{*}event")
    ]
    assert log.rows("SELECT case_id FROM source_cases") == [
        (value(parent, "concept:name"),) for parent in traces
    ]


def test_nan_is_no_value_and_no_type(read_xes):
    gaps = string("n", "NaN", "float") + string("ward", "nan") + string("due", "NaT", "date")
    values = string("n", 2, "int") + string("ward", "NaN") + string("due", "2024-03-05", "date")
    log = read_xes(trace("x", event("a", gaps), event("b", values)), order_by="row", timestamp="")
    assert log.rows("SELECT n, ward, day(due) FROM events") == [(None, None, None), (2, "NaN", 5)]
    assert log.types()["n"] == "BIGINT"


def test_a_bad_event_is_named_by_its_line(read_text):
    document = f"<?xml version='1.0'?>\n<!--\n-->\n<log><!--\n-->{trace('x', event('a'))}\n"
    with pytest.raises(SourceError, match="line 6: it has no case"):
        read_text(document + event("b") + "</log>", "a.xes")


def test_attributes_have_their_declared_types(read_xes):
    values = [
        ("int", "007"),
        ("float", "1E3"),
        ("boolean", "1"),
        ("date", "2024-03-05"),
        ("id", "1f"),
    ]
    more = "".join(string(f"my {kind}", value, kind) for kind, value in values)
    log = read_xes(trace("x", string("n", "1.5", "int"), event("a", more)))
    kinds = list(log.types().values())[-5:]
    assert kinds == ["BIGINT", "DOUBLE", "BOOLEAN", "TIMESTAMP WITH TIME ZONE", "VARCHAR"]
    assert log.rows("SELECT n FROM source_cases") == [("1.5",)]
    assert "Kept 'n' as text" in log.notes


def test_nested_repeated_and_list_attributes_are_kept(read_xes):
    box = f'<container key="box">{string("size", 2, "int")}</container>'
    items = f'<list key="items"><values>{string("i", 1)}{string("i", 2)}{box}</values></list>'
    more = box + items + '<list key="none"/>' + string("k", "p") + string("k", "q")
    log = read_xes(trace("x", event("a", more)))
    ((size, listed, *rest),) = log.rows('SELECT "box.size", items, none, k, "k (2)" FROM events')
    assert (size, rest) == (2, ["[]", "p", "q"])
    pairs = [(item["key"], item["value"]) for item in json.loads(listed)]
    assert pairs == [("i", "1"), ("i", "2"), ("box", None), ("box.size", "2")]


@pytest.mark.parametrize("items", [["x", "y"], []])
def test_a_list_keeps_its_own_attributes_apart_from_its_items(read_xes, items):
    values = f"<values>{''.join(string(key, 1, 'int') for key in items)}</values>"
    lists = f'<list key="l">{string("n", 2, "int")}{values}</list>'
    lists += f'<list key="bare">{string("n", 3)}</list>'
    log = read_xes(trace("x", event("a", lists)))
    ((listed, own, bare),) = log.rows('SELECT l, "l.n", bare FROM events')
    assert json.loads(listed) == [{"key": key, "value": "1"} for key in items]
    assert (own, json.loads(bare)) == (2, [{"key": "n", "value": "3"}])


def test_globals_fill_in_attributes_but_make_up_no_event(read_xes):
    header = (
        f'<global scope="trace">{string("kind", "plain")}</global>'
        f"<global>{string('concept:name', 'name')}{string('cost', 0, 'int')}</global>"
    )
    body = trace("x", event("a"), event("b", string("cost", 5, "int")), "<event/>")
    log = read_xes(header, body, bad_rows="skip")
    assert log.column("cost") == [0, 5]
    assert log.rows("FROM source_cases") == [("x", "plain")]
    assert log.rows("SELECT reason FROM rejected_rows") == [("it has no activity",)]


@pytest.mark.parametrize("others", [0, 25])
def test_times_under_their_own_key_are_used_or_asked_for(read_xes, others):
    def log(*keys, **options):
        more = "".join(string(f"k{number}", "v") for number in range(others))
        dates = (
            "".join(string(key, f"202{n}-03-0{day}", "date") for n, key in enumerate(keys))
            for day in (6, 5)
        )
        return read_xes(trace("x", *(event("a", it + more) for it in dates)), **options)

    assert log("Registered").column("day(timestamp)") == [6, 5]
    with pytest.raises(SourceError, match=r"`timestamp`.*'Registered', 'Signed'"):
        log("Registered", "Signed")
    assert log("Registered", "Signed", order_by="row").times() == [None, None]


def test_a_classifier_can_name_the_activity(read_xes):
    header = """<classifier name="By team" keys="concept:name 'the team'"/>"""
    body = trace("x", event("a", string("the team", "t")))
    assert read_xes(header, body, classifier="By team").column("activity") == ["a+t"]
    with pytest.raises(OptionError, match="It has 'By team'"):
        read_xes(header, body, classifier="Other")


def test_every_trace_gets_an_id_of_its_own(read_xes):
    log = read_xes(*(trace(name, event("a")) for name in ["x", "x", "x#2", None]))
    assert log.column("case_id") == ["x", "x##2", "x#2", "##4"]


def test_the_case_can_be_an_attribute_of_traces_or_of_events(read_xes):
    body = trace("x", string("ref", "r"), event("a", string("o", 1)), event("b", string("o", 2)))
    assert read_xes(body, case="ref").rows("FROM source_cases") == [("r", "x")]
    assert read_xes(body, case="o").rows("FROM source_cases") == [("1", "x", "r"), ("2", "x", "r")]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "shift_jis"])
def test_xml_says_its_own_encoding(read_text, encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>'
    document = f"{declaration}<log>{trace('x', event('受付'))}</log>"
    assert read_text(document.encode(encoding), "a.xes").column("activity") == ["受付"]


@pytest.mark.parametrize(
    ("document", "error", "message"),
    [
        ('<!DOCTYPE log [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><log/>', LimitError, "entity 'b'"),
        ('<!DOCTYPE log [<!ENTITY a SYSTEM "other.txt">]><log/>', LimitError, "entity 'a'"),
        ('<!DOCTYPE log SYSTEM "log.dtd"><log><a b="&c;"/></log>', SourceError, "&c;|'c'"),
        ("<log>" + "<a>" * 101 + "</a>" * 101 + "</log>", LimitError, "100 deep"),
        (f"<log><all>{trace('x')}</all></log>", SourceError, "no <trace> there"),
        (f"<log>{trace('x', event('a', event('b')))}</log>", SourceError, "no <event> there"),
        (f"<log>{trace('x', event('R & D'))}</log>", SourceError, "well-formed"),
        (f"<log>{trace('x', event('a')).replace('/event', '/list')}</log>", SourceError, "line 1"),
        (f"<log>{trace('x', event('a <!-- b -->'))}</log>", SourceError, "well-formed"),
        (f"<log><!-- {trace('x', event('a'))}<!-- b --></log>", SourceError, "well-formed"),
        (f"<log>{trace('x', event('&#0;'))}</log>", SourceError, "no character"),
        ('<log><string key="a" key="b" value="c"/></log>', SourceError, "well-formed"),
        (f"<log>{trace('x', event('a'))}", SourceError, "end with </log>"),
        ("<log></log>more", SourceError, "end with </log>"),
        ("<log></log></log>", SourceError, "well-formed"),
        ("<log/><log/>", SourceError, "well-formed"),
        ("<log/>", SourceError, "no events"),
        ("", SourceError, "XES"),
    ],
)
def test_bad_xml_is_refused(read_text, document, error, message):
    with pytest.raises(error, match=message):
        read_text(document, "a.xes")


def test_mxml_is_read_with_the_keys_of_xes(read_text):
    document = """<WorkflowLog><Data><Attribute name="app">p</Attribute></Data><Process id="p">
      <ProcessInstance id="x"><Data><Attribute name="amount">12</Attribute></Data>
        <AuditTrailEntry>
          <Data><Attribute name="note"><![CDATA[1 < 2]]>\n&amp; 3</Attribute></Data>
          <WorkflowModelElement>a<!--\n-->b</WorkflowModelElement><EventType>start</EventType>
          <Timestamp>2024-03-05T10:00:00.000+01:00</Timestamp><Originator/>
        </AuditTrailEntry>
      </ProcessInstance><ProcessInstance id="y"/></Process></WorkflowLog>"""
    log = read_text(document, "a.xml")
    assert log.rows("SELECT case_id, activity, lifecycle, hour(timestamp), note FROM events") == [
        ("x", "ab", "start", 9, "1 < 2\n& 3")
    ]
    assert log.rows("SELECT case_id, amount FROM source_cases") == [("x", 12), ("y", None)]
