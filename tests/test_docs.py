"""Every example in README.md and docs/ runs: page by page, top to bottom, in a fresh folder."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
from contextlib import chdir, contextmanager
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import infixdb
from docs import generate
from infixdb.cli import main
from infixdb.exports.selection import WORKING_TABLES
from infixdb.steps.layout import declared

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OTHER_PAGES = [ROOT / "CHANGELOG.md", ROOT / "datasets" / "README.md"]
BLOCK = re.compile(r"^( *)```(python|sql|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def analyzed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "datasets", folder / "datasets")
    with chdir(folder):
        run_command("infixdb analyze datasets/loans.csv")
    return folder


@contextmanager
def fresh_folder(analyzed, tmp_path):
    # Each page gets the same path, so that loading the sample again counts as the same source.
    shutil.copytree(analyzed, tmp_path / "before")
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(analyzed)
            patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
            yield
    finally:
        shutil.rmtree(analyzed)
        shutil.move(tmp_path / "before", analyzed)


def run_command(command):
    """A plain infixdb command runs in this process, which spares the imports."""
    shell_words = shlex.shlex(command, punctuation_chars=True)
    if command.startswith("infixdb ") and not any(word[0] in "|&;<>*$" for word in shell_words):
        words = shlex.split(command, comments=True)[1:]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0, f"{command}\n{result.output}"
        return result.output
    ran = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, f"{command}\n{ran.stderr}"
    return ran.stdout


def run_sql(script):
    """The result of the last statement."""
    with infixdb.open("loans.duckdb") as log:
        for statement in duckdb.extract_statements(script):
            rows = log.sql(statement.query)
            result = None if rows is None else rows.pl()
    return result


def run_console(block, compares_output):
    """What stands under a command is a part of its output, with `...` for what is left out."""
    for command, shown in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.replace("\\\n", ""), re.M
    ):
        printed = " ".join(run_command(command).split())
        parts = re.split(r"^ *\.\.\.$", shown * compares_output, flags=re.MULTILINE)
        assert re.search(".*".join(re.escape(" ".join(it.split())) for it in parts), printed), (
            f"{command}\n{printed}"
        )


def run_page(page, until=None, compares_output=True):
    """The result of each SQL block, paired with the `answer` that the next Python block leaves."""
    text, names, pairs, queried = page.read_text("utf-8"), {"__name__": "__main__"}, [], None
    try:
        for block in BLOCK.finditer(text[:until]):
            language, code = block[2], textwrap.dedent(block[3])
            if language == "sql":
                queried = run_sql(code)
            elif language == "python":
                # Blank lines make a traceback name the line of the page.
                above = "\n" * text.count("\n", 0, block.start(3))
                exec(compile(above + code, page, "exec"), names)
                if queried is not None:
                    pairs.append((queried, names.get("answer")))
                queried = None
            else:
                run_console(code, compares_output)
    finally:
        for value in names.values():
            if isinstance(value, infixdb.Log | duckdb.DuckDBPyConnection):
                value.close()
    return pairs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, analyzed, tmp_path):
    with fresh_folder(analyzed, tmp_path):
        pairs = run_page(page)
    if page.name == "cookbook.md":
        assert len(pairs) >= 10
        for in_sql, in_polars in pairs:
            assert not in_sql.is_empty()
            assert_frame_equal(in_sql, in_polars, check_dtypes=False)


def test_the_examples_of_the_release_still_run(release, analyzed, tmp_path):
    """A page runs up to its last block that today's pages lack. The test above runs the rest.

    What a command prints for people to read may change.
    """
    release = release()
    pages = [release / "README.md", *(release / "docs").rglob("*.md")]
    assert len(pages) > 10
    kept = "".join(page.read_text("utf-8") for page in PAGES)
    for page in pages:
        if ends := [
            it.end() for it in BLOCK.finditer(page.read_text("utf-8")) if it[0] not in kept
        ]:
            with fresh_folder(analyzed, tmp_path):
                run_page(page, until=ends[-1], compares_output=False)


def test_every_table_and_column_has_a_comment():
    columns = generate.commented_columns()
    assert {table for table, *_ in columns} == set(declared())
    assert [column for column in columns if not all(column)] == []


@pytest.mark.parametrize("page", generate.PAGES, ids=lambda page: page.name)
def test_generated_pages_are_current(page):
    assert page.read_text("utf-8") == generate.PAGES[page](), "Run `python -m docs.generate`."


@pytest.mark.parametrize(
    "page", [*PAGES, *OTHER_PAGES], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text("utf-8").partition("## Documentation")[2]
    for page in [*PAGES[1:], *OTHER_PAGES]:
        assert f"({page.relative_to(ROOT).as_posix()})" in readme


def test_the_architecture_page_leads_to_each_definition_of_the_papers():
    text = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    numbers = re.findall(r"^\| Definitions? ([\d., ]+) \|.*\]\(\.\./\S+\) \|$", text, re.MULTILINE)
    infix_paper = [f"{section}.{number}" for section in (3, 4) for number in range(1, 8)]
    assert sorted(", ".join(numbers).split(", ")) == sorted([*infix_paper, "1", "2", "3"])


def test_the_star_schema_has_every_table_of_the_default_export():
    page = (ROOT / "docs/bi.md").read_text(encoding="utf-8")
    named = re.findall(r"`(\w+)`", page.split("## The star schema")[1].split("\n## ")[0])
    exported = {it for it in declared() if not it.startswith("infixdb_")} - {*WORKING_TABLES}
    assert exported - {*named} == set()
