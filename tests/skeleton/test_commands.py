import pytest

from tests.logs import log_of, trace


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "log.duckdb"
    log_of(map(trace, ["a b c", "a b c", "a x\x1b"]), database=path).close()
    log_of(map(trace, ["a b c", "a c b", "a c b", "a"]), database=path, name="month").close()
    return path


def test_skeleton_prints_the_reduced_rules(cli, database):
    text = cli("skeleton", database).stdout
    assert "Log skeleton of 3 cases: 4 activities" in text
    assert "c is always preceded by b" in text
    assert "c is always preceded by a" not in text
    assert "b and x\\x1b never occur together" in text
    assert "followed by [end]" not in text

    text = cli("skeleton", database, "--activities", "a", "--activities", "c").stdout
    assert "c is always preceded by a" in text
    assert "... and 3 more" in cli("skeleton", database, "--limit", 1).stdout

    mistake = cli("skeleton", database, "--split", "b", "A")
    assert mistake.exit_code == 1
    assert "Did you mean 'a'?" in mistake.stderr


def test_the_written_rules_can_be_checked(cli, database):
    assert cli("skeleton", database, "--output", "rules.toml").exit_code == 0
    for own in ([], ["--rules", "rules.toml"]):
        assert cli("check", database, "--fail-on-violation", *own).exit_code == 0
        assert "Fitting: 3 of 3" in cli("check", database, *own).stdout


def test_check_prints_what_is_broken_most(cli, database):
    assert "Run `infixdb skeleton`" in cli("check", database).stderr
    cli("skeleton", database, "--required", "b", "--noise", "1%")
    result = cli("check", database, "--log", "month", "--against", "main")
    assert result.exit_code == 0
    assert [" ".join(line.split()) for line in result.stdout.splitlines() if line] == [
        "Fitting: 1 of 3 cases (33.3%)",
        "The skeleton's filter excludes 1 other case.",
        "Broken rules that matter most",
        "cases share rule",
        "----- ----- -------------------------",
        "2 66.7% c is always preceded by b",
    ]
