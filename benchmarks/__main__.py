"""Measure infixdb, and rewrite the figures in docs/benchmarks.md and benchmarks.csv."""

import argparse
import os
import pkgutil
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import page
from benchmarks.settings import ROOT, SIZES, BenchmarkError, Settings

PARTS = [module.name for module in pkgutil.iter_modules([str(ROOT / "benchmarks" / "parts")])]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all")
    add(
        "--reference",
        type=Path,
        default=os.environ.get("INFIXDB_REFERENCE"),
        metavar="FOLDER",
        help="the folder that has the public logs in logs/; by default INFIXDB_REFERENCE",
    )
    add("--cortado", metavar="PYTHON", help="a Python that has cortado-core")
    add("--keep", type=Path, metavar="FOLDER", help="keep generated logs and peers' results here")
    add(
        "--reuse", action="store_true", help="take the peers' results from --keep where it has them"
    )
    add(
        "--size",
        choices=SIZES,
        default="usual",
        help="tiny tries the suite out; full gives wide larger logs, and longer time caps",
    )
    add("--runs", type=int, metavar="N", help="take the median of N runs; by default 3")
    add("--cap", type=float, metavar="SECONDS", help="the time cap of sweeps and wide")
    add("--only", action="append", default=[], metavar="LOG", help="wide: this log; repeatable")
    add(
        "--page", type=Path, help="the page to rewrite; for --size tiny and --only, none by default"
    )
    options = parser.parse_intermixed_args()
    for part in set(options.parts) - set(PARTS):
        parser.error(f"there is no part {part!r}")
    if options.reuse and not options.keep:
        parser.error("--reuse needs --keep")
    if options.keep and options.keep.resolve().is_relative_to(ROOT):
        parser.error("--keep must name a folder outside the repository")
    if options.page is None and options.size != "tiny" and not options.only:
        options.page = ROOT / "docs" / "benchmarks.md"
    options.runs = options.runs or (1 if options.size == "tiny" else 3)
    return options


def main() -> None:
    options = vars(arguments())
    parts, keep = options.pop("parts") or PARTS, options.pop("keep")
    failed = False
    for part in parts:
        with ExitStack() as stack:
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
            scratch = Path(stack.enter_context(TemporaryDirectory(dir=keep))).absolute()
            settings = Settings(scratch=scratch, keep=(keep or scratch).absolute(), **options)
            try:
                section = import_module(f"benchmarks.parts.{part}").run(settings)
            except BenchmarkError as error:
                print(f"{part}: {error}", file=sys.stderr)
                failed = True
                continue
        print(f"\n## {part}\n\n{section}\n", flush=True)
        if settings.page:
            page.rewrite(settings.page, part, section, settings.runs)
    sys.exit(failed)


if __name__ == "__main__":
    main()
