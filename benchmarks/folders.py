"""Reading a folder of table cases, each a folder of data.csv, truth.csv and case.json."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from outsift.core.features.vectors import Features
from outsift.core.people import People
from outsift.sessions.simulating import read_case


def add_case_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", help="their names, with commas between; default: all")
    parser.add_argument("--seeds", type=int, default=3)


def read_cases(args: Namespace) -> Iterator[tuple[str, Features, People]]:
    cases = [path.parent for path in sorted(args.folder.glob("*/case.json"))]
    cases = [case for case in cases if not args.cases or case.name in args.cases.split(",")]
    if not cases:
        raise SystemExit(f"There is no such case in {args.folder}.")
    for case in cases:
        group_column = json.loads((case / "case.json").read_text()).get("settings", {}).get("group_column")
        table, people = read_case(case / "data.csv", case / "truth.csv", group_column)
        yield case.name, Features(table), people
