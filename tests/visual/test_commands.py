import shutil
import socket
from pathlib import Path

import pytest

from tests.visual.samples import elements, texts


@pytest.fixture
def database(cli, loans_file):
    return shutil.copy(loans_file, "copy.duckdb")


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["--pattern", 1], "450 cases"),
        (["--pattern", "x || y"], "y"),
        (["--variant", 2], "Reject"),
        (["--skeleton", "--activities", "Approve", "--neighbours"], "Send offer"),
    ],
)
def test_draw_prints_svg(cli, database, words, shown):
    assert shown in texts(cli("draw", database, *words).stdout)


def test_draw_gives_a_case_a_bar_per_instance(cli, database, loans):
    ((case_id, instances),) = loans.sql(
        "SELECT case_id, instance_count FROM cases LIMIT 1"
    ).fetchall()
    assert len(elements(cli("draw", database, "--case", case_id).stdout, "title")) == instances


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Give one of"),
        (["--variant", 1, "--skeleton"], "Give one of"),
        (["--variant", 9999], "no variant 9999"),
        (["--pattern", "9" * 50], "no pattern 999"),
        (["--case", "nobody"], "no case 'nobody'"),
        (["--variant", 1, "--output", "a.dot"], "must end in .svg"),
    ],
)
def test_draw_explains_a_mistake(cli, database, words, message):
    result = cli("draw", database, *words)
    assert result.exit_code != 0
    assert message in result.stderr


@pytest.mark.parametrize(
    ("words", "file"),
    [(["report"], "a.html"), (["draw", "--skeleton"], "a.svg"), (["draw", "--skeleton"], "a.dot")],
)
def test_only_our_own_files_are_replaced(cli, database, words, file):
    for _ in range(2):
        assert cli(*words, database, "--output", file).exit_code == 0
    Path(file).write_text("mine")
    assert "will not be replaced" in cli(*words, database, "--output", file).stderr
    assert Path(file).read_text() == "mine"


def test_explore_names_the_remedy_for_a_busy_port(cli, database):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("explore", database, "--port", taken.getsockname()[1]).stderr
