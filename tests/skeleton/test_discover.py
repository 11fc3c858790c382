import duckdb
import pytest

import infixdb
from infixdb.errors import LimitError, OptionError, StorageError
from tests.logs import frame_of, log_of, trace
from tests.skeleton.skeletons import learn, stored


def log_from(*traces, **options):
    return log_of([trace(text) for text in traces], **options)


def rules_of(skeleton, relation):
    return set(skeleton.rules.filter(relation=relation).select("source", "target").rows())


@pytest.fixture(scope="module")
def log():
    return log_from("Open Pay Close", "Open Cancel Close")


def test_one_target_serves_several_sources():
    assert ("a", "b") in rules_of(log_from("a a b").skeleton(), "response")


def test_a_case_with_only_one_of_two_breaks_their_equivalence():
    assert ("a", "b") not in rules_of(log_from("a b", "b").skeleton(), "equivalence")


def test_concurrent_instances_are_neither_before_nor_after():
    skeleton = log_from("a|b").skeleton()
    assert {("a", "b"), ("b", "a")} <= rules_of(skeleton, "not_response")
    assert ("a", "b") not in rules_of(skeleton, "response") | rules_of(skeleton, "not_coexistence")


def test_noise_is_exact():
    # As floats, 1 - 0.07 is not 93 / 100, and 0.29 * 100 is below 29.
    log = log_from(*["a b c d"] * 71, *["a b d c"] * 22, *["b a d c"] * 7)
    for rule, enough, too_little in [(("a", "b"), 0.07, 0.0699), (("c", "d"), "29%", "28.99%")]:
        assert rule in rules_of(log.skeleton(noise=enough), "response")
        assert rule not in rules_of(log.skeleton(noise=too_little), "response")


def test_noise_does_not_forbid_a_rare_activity():
    log = log_from(*["a c"] * 99, "a b c")
    assert ("a", "b") not in rules_of(log.skeleton(noise=0.05), "not_response")
    assert log.check()["fits"].all()


def test_a_boundary_reveals_the_order_inside_a_loop():
    log = log_from("a b redo a b", "a b")
    assert ("b", "a") not in rules_of(log.skeleton(), "not_response")
    assert ("b", "a") in rules_of(log.skeleton(boundary=["redo"]), "not_response")


def test_real_activities_stay_apart_from_artificial_ones():
    log = log_from('[start] "[start]" a a.1 a [end]')
    skeleton = log.skeleton(required=["[end]"], split=[("a", '"a.1"')])
    assert dict(skeleton.activities.select("activity", "total").rows()) == dict.fromkeys(
        ["[start]", '"[start]"', '"""[start]"""', "a.0", '"a.1"', "a.1", '"[end]"', "[end]"], 1
    )
    assert log.check()["fits"].all()


def test_a_case_without_instances_counts(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(
        "case_id,activity,timestamp,lifecycle\n"
        "1,a,2024-01-01 10:00,complete\n"
        "2,a,2024-01-01 10:00,schedule\n"
    )
    log = infixdb.load(path)
    skeleton = log.skeleton()
    assert skeleton.case_count == 2
    assert ("[start]", "a") not in rules_of(skeleton, "response")
    log.skeleton(noise=0.5)
    assert log.check()["fits"].to_list() == [True, False]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": ["pay"]}, "required: there is no activity 'pay'. Did you mean 'Pay'"),
        ({"forbidden": "zzz"}, "There are: 'Cancel', 'Close', 'Open', 'Pay'"),
        ({"split": [("Pay", "Open"), ("Pay", "Close")]}, "Did you mean 'Pay.0'"),
        ({"split": ("ab", "cd")}, "list of pairs"),
        ({"boundary": ["Clse"]}, "boundary: .* 'Close'"),
        ({"required": ["Pay", "Cancel"]}, "No case is left"),
        *(({"noise": noise}, "noise must be") for noise in (5, 1, -0.1, "some", float("nan"))),
    ],
)
def test_mistakes_name_a_remedy_and_keep_the_last_skeleton(log, options, message):
    log.skeleton(noise=0.1)
    with pytest.raises(OptionError, match=message):
        log.skeleton(**options)
    assert stored(log.store).settings.noise == 0.1


def test_a_skeleton_reads_back_and_can_be_learnt_read_only(tmp_path):
    path, options = tmp_path / "log.duckdb", {"noise": "5%", "split": [("a", "a")]}
    with log_from("a b a", "a c", database=path) as log:
        with pytest.raises(StorageError, match="infixdb skeleton"):
            stored(log.store)
        made = log.skeleton(**options)
    assert repr(made) == (
        "<Log skeleton of 2 cases (noise 5%; split a over a): "
        f"4 activities, {len(made.rules)} rules>"
    )
    with infixdb.open(path, read_only=True) as log:
        for skeleton in (stored(log.store), learn(log.store, **options)):
            assert skeleton.settings == made.settings
            assert skeleton.activities.equals(made.activities)
            assert skeleton.rules.equals(made.rules)


def test_the_macro_reads_the_named_log_of_an_attached_file(tmp_path):
    path = tmp_path / "log.duckdb"
    log_from("x y", database=path).close()
    with infixdb.load(frame_of([trace("a b"), trace("a")]), path, "other") as log:
        expected = log.skeleton(required=["b"]).rules.rows()
    with duckdb.connect() as client:
        client.execute(f"CREATE TABLE orders (x INT); ATTACH '{path}' AS file (READ_ONLY)")
        call = "FROM file.log_skeleton(log := 'file.other', {})"
        assert client.sql(call.format("required := ['b']")).fetchall() == expected
        for mistake, message in [
            ("noise := 5", "noise must"),
            ("split := [['a']]", "pairs"),
            ("forbidden := ['B']", "no activity 'B'"),
            ("required := ['c']", "no activity 'c'"),
            ("split := [['a', 'a'], ['a.1', 'z']]", "no activity 'z'"),
        ]:
            with pytest.raises(duckdb.Error, match=message):
                client.sql(call.format(mistake)).fetchall()


def test_a_long_case_with_boundaries():
    log = log_from("a b redo " * 5000)
    assert ("b", "a") in rules_of(log.skeleton(boundary=["redo"]), "not_response")
    assert log.check()["fits"].all()


def test_too_many_activities_are_refused_unless_filtered_out():
    log = log_from(*(f"a{number}" for number in range(2001)))
    with pytest.raises(LimitError, match="at most 2,000 activities, and these cases have 2,001"):
        log.skeleton()
    assert log.skeleton(required=["a0"]).case_count == 1


@pytest.mark.slow
def test_a_thousand_activities():
    chain = [f"a{number:03}" for number in range(1000)]
    log = log_from(" ".join(chain), " ".join(chain[:500] + chain[501:]))
    skeleton = log.skeleton()
    assert len(skeleton.view(relations=["response"]).edges) == 1001
    assert log.check()["fits"].all()
    assert log_from(" ".join(chain[1:])).check(log)["score"].to_list() == [0.5]
