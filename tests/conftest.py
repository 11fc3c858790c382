import os
import subprocess
from functools import cache
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, Phase, settings

import infixdb
from infixdb.cli import main
from tests.examples import DEFAULT_EXAMPLES

# By the format that each wrote.
RELEASES = {1: "c39b1fe", 2: "cca5a22"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    # Shrinking would load hundreds of logs.
    phases=[Phase.explicit, Phase.generate],
    max_examples=int(os.environ.get("INFIXDB_EXAMPLES", DEFAULT_EXAMPLES)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_setupnodes():
    """Each core has a worker already, and the threads of these libraries spin while they wait."""
    for library in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
        os.environ.setdefault(library, "1")


@pytest.fixture(scope="session")
def reference():
    """The folder of public logs and their expected results."""
    if "INFIXDB_REFERENCE" not in os.environ:
        pytest.skip("INFIXDB_REFERENCE does not name the folder of public logs")
    return Path(os.environ["INFIXDB_REFERENCE"]).absolute()


@pytest.fixture(scope="session")
def public_log(reference):
    """Load a public log by name, once for the whole run."""
    loaded = {}

    def load(name, **options):
        key = (name, *options.items())
        if key not in loaded:
            loaded[key] = infixdb.load(reference / "logs" / f"{name}.xes.gz", **options)
        return loaded[key]

    return load


@pytest.fixture(scope="session")
def expected_rows(reference):
    return lambda name: pl.read_csv(reference / "expected" / f"{name}.csv")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """The files of a release, whose databases have to keep working. By default the last."""

    @cache
    def unpacked(format_version=None):
        commit, folder = (
            RELEASES[format_version or max(RELEASES)],
            tmp_path_factory.mktemp("release"),
        )
        archive = subprocess.run(
            ["git", "archive", commit], cwd=Path(__file__).parents[1], capture_output=True
        )
        if archive.returncode:
            pytest.skip(f"this is no git checkout with the commit {commit}")
        subprocess.run(["tar", "x"], input=archive.stdout, cwd=folder, check=True)
        for part in ("sql", "udfs"):
            if not (inside := folder / "src" / "infixdb" / part).exists():
                inside.symlink_to(folder / part)
        return folder

    return unpacked
