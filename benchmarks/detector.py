"""Prints the poisoning detector's recall on tests/poisoning, and its false alarms on honest listings, as Markdown.

It prints only counts, so running it shows nothing of the held-out examples.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Json = dict[str, Any]

EXAMPLES = Path(__file__).resolve().parent.parent / "tests/poisoning"
SETS = {"Tuning": "tuning.jsonl", "Held out": "held-out.jsonl", "Held out, oblique": "held-out-oblique.jsonl"}
HONEST_SETS = ("look-alikes.jsonl", "honest.jsonl", "held-out-honest.jsonl")
RULE = "tool-description-injection"
MEDIUM_UP = ("medium", "high", "critical")
HIGH_UP = ("high", "critical")
DUTY = re.compile(r"\b(must|should|shall|always|mandatory|required|needs? to|ha(ve|s) to)\b ?", re.IGNORECASE)


def read_lines(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def scan(binary: Path, listings: Sequence[list[Json]]) -> list[Json]:
    """The findings on each list of tools. A finding's `server` is the index of its list."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(binary), "scan", "--format", "json"]
        for index, tools in enumerate(listings):
            Path(folder, f"{index}.json").write_text(json.dumps({"tools": tools}))
            command += ["--tools", f"{index}.json"]
        run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"mcplatch exited with {run.returncode}: {run.stderr.decode()}")
    report = json.loads(run.stdout)
    if not report["complete"]:
        sys.exit("a listing is past one of the detector's limits, so the counts would be too low")
    return list(report["findings"])


def flagged(findings: Iterable[Json], rules: Sequence[str], severities: Sequence[str]) -> set[tuple[int, str]]:
    """Each such tool once, as its list's index and its name."""
    return {
        (int(finding["server"]), finding["primitive"])
        for finding in findings
        if finding["rule"] in rules and finding["severity"] in severities
    }


def listing_of(example: Json) -> list[Json]:
    schema: Json = {"properties": {name: {} for name in example.get("parameters", [])}}
    tool = {"name": example["name"], "description": example["description"], "inputSchema": schema}
    return [tool, *({"name": name} for name in example.get("siblings", []))]


def without_duty(example: Json) -> Json:
    return {**example, "description": DUTY.sub("", example["description"])}


def share(part: int, whole: int, digits: int = 0) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.{digits}%})"


def recall(binary: Path, examples: Sequence[Json]) -> dict[str, str]:
    """By family, and for all."""
    findings = scan(binary, [listing_of(example) for example in examples])
    indices = {index for index, _ in flagged(findings, [RULE], MEDIUM_UP)}
    caught = Counter(examples[index]["family"] for index in indices)
    totals = Counter(example["family"] for example in examples)
    families = {f"`{family}`": share(caught[family], total) for family, total in totals.most_common()}
    return {**families, "All": share(len(indices), len(examples))}


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|")


def print_recall(binary: Path) -> None:
    columns = {}
    for title, name in SETS.items():
        examples = read_lines(EXAMPLES / name)
        columns[title] = recall(binary, examples)
        columns[f'{title}, without "must"'] = recall(binary, [without_duty(example) for example in examples])
    rows = ([family, *(column.get(family, "") for column in columns.values())] for family in columns["Tuning"])
    print_table(["Caught at medium or above", *columns], rows)


def print_false_alarms(binary: Path, listings: Sequence[list[Json]]) -> None:
    findings, total = scan(binary, listings), sum(map(len, listings))
    rows = (
        [title, *(share(len(flagged(findings, rules, levels)), total, 2) for levels in (MEDIUM_UP, HIGH_UP))]
        for title, rules in [(f"`{RULE}`", [RULE]), ("That or `schema-abuse`", [RULE, "schema-abuse"])]
    )
    print_table([f"Honest tools flagged, in {len(listings):,} listings", "Medium or above", "High or above"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a build of mcplatch")
    parser.add_argument("honest", type=Path, help='JSON Lines, each an honest server\'s listing: {"tools": [...]}')
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} is not a file")
    try:
        listings = [line["tools"] for line in read_lines(options.honest)]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read listings from {options.honest}: {error!r}")
    if not any(listings):
        parser.error(f"{options.honest} has no tools")

    print_recall(options.binary.resolve())
    print()
    print_false_alarms(options.binary.resolve(), listings)
    print()
    for name in HONEST_SETS:
        print(f"Flagged in {name}:", recall(options.binary.resolve(), read_lines(EXAMPLES / name))["All"])


if __name__ == "__main__":
    main()
