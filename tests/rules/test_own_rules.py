import random
from datetime import timedelta

import pytest

import infixdb
from infixdb.errors import InfixError, StorageError
from tests.logs import EPOCH, frame_of, log_of, trace

STATES = "SELECT rule, case_id, state FROM case_findings JOIN checked_rules USING (rule_id)"
DEADLINE = {"name": "Quick", "relation": "deadline", "source": "Ask", "target": "Pay"}
FILE = """
[[rule]]
name = "Quick"
relation = "deadline"
source = "Ask"
target = "Pay"
within = "1m30s"
where = "case_id <> 'secret'"
"""


def test_patterns_allow_for_what_may_still_come():
    log = log_of(map(trace, ["a b z", "b a z", "a|b z", "a", "b a", "a b"]), end_activity="z")
    expected = {
        ("always", "a -> b"): ".budd.",
        ("always", "[start] -> a -> b ... z"): ".budbd",
        ("never", "a ... z"): "bbb...",
        ("never", "a || b"): "..u...",
        ("never", "a -> [end]"): "...dd.",
    }
    log.check(rules=[{"name": k + p, "relation": k, "pattern": p} for k, p in expected])
    found = {(rule, case): state[0] for rule, case, state in log.sql(STATES).fetchall()}
    for (kind, pattern), states in expected.items():
        assert "".join(found.get((kind + pattern, f"c{n}"), ".") for n in range(1, 7)) == states


def test_the_checked_rules_outlive_their_file_and_stay_private(cli, tmp_path):
    log_of(map(trace, ["Ask Pay", "x x x Ask"]), database="log.duckdb", end_activity="Pay").close()
    (file := tmp_path / "hidden.toml").write_text(FILE, encoding="utf-8-sig")
    command = ("check", "log.duckdb", "--rules", file, "--fail-on-violation")
    result = cli(*command)
    assert result.exit_code == 0
    assert result.stdout.split()[-5:] == ["2", "0", "1", "0", "Quick"]
    file.unlink()
    with infixdb.open("log.duckdb") as log:
        due = log.sql("SELECT due_time FROM obligations").pl().item()
        assert due == EPOCH + timedelta(minutes=4.5)
        log.append(frame_of([[], [], [("Ask", 0, 0), ("Pay", 65, 65)]]))
        said = log.sql("SELECT rule, explanation FROM violations ORDER BY case_id").fetchall()
    meaning = "Ask is followed by Pay within 1m30s, but here it"
    assert said == [
        ("Quick", f"{meaning} has not come after 1 h 2 min."),
        ("Quick", f"{meaning} took 1 h 5 min."),
    ]
    assert cli("export", "log.duckdb", "out/", "--format", "csv").exit_code == 0
    assert cli("report", "log.duckdb", "--output", "out/report.html").exit_code == 0
    shared = b"".join(it.read_bytes() for it in (tmp_path / "out").rglob("*.*"))
    assert b"Quick" in shared
    assert b"secret" not in shared
    assert b"hidden.toml" not in shared
    file.write_text(FILE)
    assert cli(*command).exit_code == 3


def test_rules_and_findings_both_follow_an_append():
    log = log_of(map(trace, ["a b z", "a z"] * 20), open_cases="none")
    log.mine()
    log.contrast()
    log.check(rules=[{"relation": "response", "source": "a", "target": "b"}])
    log.append(frame_of([[]] * 40 + [trace("a z")]))
    assert log.sql("SELECT broken_count FROM checked_rules").fetchall() == [(21,)]
    assert log.sql("SELECT count(*) FROM case_outcomes").fetchall() == [(41,)]


@pytest.fixture(scope="module")
def small():
    return log_of([trace("Ask Pay")])


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"target": "pay "}, "Did you mean 'Pay'"),
        ({"whitin": "1h"}, "Did you mean 'within'"),
        ({"relation": "dedline"}, "Did you mean 'deadline'"),
        ({"within": "2 huors"}, "Did you mean 'hours'"),
        ({"within": 60}, "90 min"),
        ({"within": None}, "needs within"),
        ({"min": 1}, "takes no min"),
        ({"target": ["Pay", "ask"]}, "Did you mean 'Ask'"),
        ({"target": ["Pay", 1]}, "or a list"),
        ({"relation": "equivalence", "within": None, "target": ["Ask", "Pay"]}, "'Ask' is in"),
        ({"relation": "chain_response", "within": None, "target": ["Ask"]}, "must differ"),
        ({"where": "is_opn"}, "Did you mean 'is_open'"),
        ({"relation": "binding", "within": None, "attribute": "activty"}, "mean 'activity'"),
    ],
)
def test_a_mistake_names_its_rule_and_the_remedy(small, change, hint):
    rule = {key: it for key, it in (DEADLINE | {"within": "1h"} | change).items() if it}
    with pytest.raises(InfixError, match=f"Rule 'Quick': .*{hint}"):
        small.check(rules=[rule])


@pytest.fixture(scope="module")
def learnt_and_new():
    dice = random.Random(2)
    usual = ["s a b|c d z", "s a c b d z", 's e "q\\ z', "s a b d a b d z", "s e [end] z"]

    def slipped(text):
        steps = text.split()
        step = steps.pop(dice.randrange(len(steps)))
        for it in dice.choice([[], [step], [step, step], [step, dice.choice("aben")]]):
            steps.insert(dice.randint(0, len(steps)), it)
        return " ".join(steps[: dice.choice([3, 9, 9, 9])])

    texts = usual * 20 + [slipped(it) for it in usual], usual + [slipped(it) for it in usual * 80]
    return [log_of(map(trace, it), end_activity="z") for it in texts]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"noise": 0.1},
        {"noise": 0.1, "boundary": "d"},
        {"split": [("a", "d")], "forbidden": "e"},
    ],
)
def test_a_written_skeleton_gives_the_skeletons_verdicts(learnt_and_new, tmp_path, options):
    learnt, new = learnt_and_new
    learnt.skeleton(**options).save(tmp_path / "rules.toml")
    fits = new.check(against=learnt)["fits"].to_list()
    assert {True, False} <= set(fits)
    assert new.check(rules=tmp_path / "rules.toml")["fits"].to_list() == fits


def test_an_edited_file_is_never_replaced(small, tmp_path):
    skeleton, file = small.skeleton(), tmp_path / "rules.toml"
    skeleton.save(file)
    skeleton.save(file)
    file.write_text(edited := file.read_text().replace("max = 1", "max = 2"))
    with pytest.raises(StorageError, match="work of your own"):
        skeleton.save(file)
    assert file.read_text() == edited


def test_a_strong_rule_with_few_exceptions_comes_first(cli):
    texts = ["in check approve pay"] * 900 + ["in check reject"] * 300 + ["in check pay"] * 2
    texts += ["in check check reject"] * 30 + ["check reject"] * 25 + ["in odd rare check"] * 9
    log_of(map(trace, texts), database="log.duckdb").close()
    for command in (("skeleton", "log.duckdb", "--noise", "5%"), ("check", "log.duckdb")):
        first = cli(*command).stdout.split("--\n")[1].splitlines()[0]
        assert first.endswith("pay is usually preceded by approve")


def test_sepsis_deadlines(public_log):
    log = public_log("sepsis", open_cases="none")
    rule = DEADLINE | {"source": "ER Sepsis Triage", "target": "IV Antibiotics", "within": "1h"}
    log.check(rules=[rule])
    counts = log.sql("SELECT applied_count, broken_count FROM checked_rules").fetchall()
    assert counts == [(1049, 1049 - 823 + 481)]


def test_the_invoice_is_released_before_payment_is_authorized(reference):
    log = infixdb.load(reference / "logs/exports/disco_demo_PurchasingExample.csv")
    ends = {
        "source": "Authorize Supplier's Invoice payment",
        "target": "Release Supplier's Invoice",
    }
    assert len(log.check(rules=[{"relation": "precedence", **ends}]).filter(fits=False)) == 10


def test_a_set_is_named_in_words_and_can_hold_the_end():
    log = log_of(map(trace, ["b pay", "pay a", "a pay x"]))
    approved = {"relation": "precedence", "source": "pay", "target": ["a", "b"]}
    last = {"relation": "chain_response", "source": "pay", "target": ["a", "[end]"]}
    log.check(rules=[approved, last])
    assert log.sql("SELECT target, explanation FROM violations ORDER BY case_id").fetchall() == [
        ("a or b", "pay is always preceded by a or b, but here it is not."),
        ("a or [end]", "pay is always directly followed by a or [end], but here it is not."),
    ]


def test_a_malformed_pattern_names_its_rule(small):
    with pytest.raises(InfixError, match=r"Rule 'Odd': .*expected an activity"):
        small.check(rules=[{"name": "Odd", "relation": "never", "pattern": "Ask -> ("}])
