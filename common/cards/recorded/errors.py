"""Prints how far the estimates are from the times that were recorded on a card."""

import argparse
import csv
import itertools
import json
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
KIT = HERE.parents[2]
UNSEEN = "unseen"
APART = 1.25  # variants of one job that differ by less have no order worth predicting


@dataclass(frozen=True)
class Result:
    name: str  # job/variant
    recorded: float
    estimated: float
    limit: str = ""

    @property
    def error(self) -> float:
        return abs(self.estimated / self.recorded - 1)

    def is_within(self, factor: float) -> bool:
        return 1 / factor <= self.estimated / self.recorded <= factor


def output_of(*command: str | Path, **settings: str) -> str:
    environment = os.environ | settings
    return subprocess.run(
        command, cwd=KIT, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def read_rows(name: str) -> list[dict[str, str]]:
    path = HERE / name
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def estimate_program(program: str, card: str, folder: Path) -> list[Result]:
    names = (f"EXECUTABLE={program}", f"CUFILES={HERE.relative_to(KIT) / program}.cu")
    output_of("make", "-f", "common/common.mk", *names, f"card={card}", f"BUILD={folder / program}")
    report = folder / f"{program}.json"
    settings = {"EMU_ESTIMATE": "cold", "EMU_CHECKS": "0", "EMU_REPORT": str(report)}
    kernels = output_of(folder / program / "emurelease" / program, **settings).split()
    rows = [row for row in read_rows(f"{card}.csv") if row["program"] == program]
    recorded = {row["kernel"]: float(row["microseconds"]) for row in rows}
    return [
        Result(name, recorded[name], launch["estimated_seconds"] * 1e6, launch["limit"])
        for name, launch in zip(kernels, json.loads(report.read_text())["launches"], strict=True)
        if name in recorded
    ]


def estimate_submission(row: dict[str, str], card: str, folder: Path) -> Result:
    """As a student would: `make bench`, with no card named unless it is another than the usual."""
    lab = row["file"].split("/")[0]
    names = (f"CUFILES=../../solutions/{row['file']}", f"INCLUDES=-I../../solutions/{lab}")
    build = f"BUILD={folder / row['file']}"
    command = ("make", "-C", f"labs/{lab}", "emu=1", *names, build, "ARGS=-json -unchecked")
    lines = output_of(*command, "--no-print-directory", "bench", EMU_CARD=card).splitlines()
    seconds = json.loads(lines[-1])["estimated_seconds"]
    return Result(row["file"], float(row["milliseconds"]) * 1e3, seconds * 1e6)


def pairs_in_order(results: list[Result]) -> tuple[int, int]:
    pairs = [
        (fast, slow)
        for fast, slow in itertools.permutations(results, 2)
        if fast.name.split("/")[0] == slow.name.split("/")[0]
        and slow.recorded > APART * fast.recorded
    ]
    return sum(fast.estimated < slow.estimated for fast, slow in pairs), len(pairs)


def print_errors(title: str, results: list[Result], each: bool) -> None:
    if not results:
        return
    for result in results if each else []:
        figures = f"{result.recorded:10.1f} {result.estimated:10.1f} us"
        ratio = result.estimated / result.recorded
        print(f"  {result.name:40} {figures} {ratio:5.2f}  {result.limit}")
    errors = [result.error for result in results]
    within = [sum(result.is_within(factor) for result in results) for factor in (1.5, 2)]
    print(
        f"{title}: {len(results)}; median error {statistics.median(errors):.1%}, "
        f"mean {statistics.mean(errors):.1%}; {within[0]} within a factor of 1.5, "
        f"{within[1]} within 2; {{}} of {{}} pairs in order".format(*pairs_in_order(results))
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("card", nargs="?", default="h100")
    parser.add_argument("--each", action="store_true", help="print every kernel's times too")
    parser.add_argument("--only", nargs="+", metavar="PART", help="programs here, or `labs`")
    options = parser.parse_args()
    programs = sorted({row["program"] for row in read_rows(f"{options.card}.csv")})
    if not programs:
        parser.error(f"there is no {options.card}.csv in {HERE}: record.sh makes one on the card")
    parts = options.only or [*programs, "labs"]
    programs = [program for program in programs if program in parts]
    labs = read_rows(f"{options.card}-labs.csv") if "labs" in parts else []
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        folder = Path(name)
        runs = pool.map(lambda program: estimate_program(program, options.card, folder), programs)
        kernels = dict(zip(programs, runs, strict=True))
        unseen = kernels.pop(UNSEEN, [])
        seen = list(itertools.chain(*kernels.values()))
        print_errors("Kernels that the model was developed on", seen, options.each)
        print_errors("Unseen kernels", unseen, options.each)
        whole = pool.map(lambda row: estimate_submission(row, options.card, folder), labs)
        print_errors("Whole submissions", list(whole), options.each)


if __name__ == "__main__":
    main()
