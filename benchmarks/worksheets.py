"""Times `workings solve --file --out`, and takes its peak memory, beside the library on the same generated problems.

python benchmarks/worksheets.py [--rows 10000 100000] [--formulas]
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import COMMAND, process

# Each job has a process of its own, since a child's peak memory starts from its parent's.
LIBRARY = """
import json, sys, workings
with open(sys.argv[1], encoding="utf-8") as file:
    for _ in workings.load().solve_each((json.loads(line)["text"] for line in file), True):
        pass
"""
# Not in XlsxWriter's constant-memory mode: like Excel, this keeps the texts in a table of shared strings.
TO_XLSX = """
import csv, sys, xlsxwriter
with open(sys.argv[1], encoding="utf-8", newline="") as file, xlsxwriter.Workbook(sys.argv[2]) as book:
    sheet = book.add_worksheet()
    for number, row in enumerate(csv.reader(file)):
        sheet.write_row(number, 0, row)
"""


def prepare(folder: Path, count: int, formulas: bool) -> None:
    """Writes the same problems as in.jsonl, in.csv and in.xlsx."""
    problems = folder / "in.jsonl"
    if formulas:
        with problems.open("w") as file:
            file.writelines(json.dumps({"text": f"{number} + 7 * 3 ="}) + "\n" for number in range(count))
    else:
        generate = ["data", "generate", "arithmetic", "--count", str(count), "--out", str(problems)]
        subprocess.run([COMMAND[0], *generate], check=True, capture_output=True)
    with problems.open(encoding="utf-8") as lines, (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["No.", "Question", "Class"])
        writer.writerows([number, json.loads(line)["text"], "4B"] for number, line in enumerate(lines, 1))
    subprocess.run([sys.executable, "-c", TO_XLSX, folder / "in.csv", folder / "in.xlsx"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--formulas", action="store_true", help="sums that need no model, so the files' cost shows")
    options = parser.parse_args()
    for count in options.rows:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            prepare(folder, count, options.formulas)
            library, peak = process([sys.executable, "-c", LIBRARY, str(folder / "in.jsonl")])
            print(f"{count} rows, library: {count / library:.0f} a second, {peak:.0f} MB")
            for kind in ("csv", "xlsx"):
                elapsed, peak = process([*COMMAND, "--file", f"{folder}/in.{kind}", "--out", f"{folder}/key.{kind}"])
                rate = f"{count / elapsed:.0f} a second ({library / elapsed:.0%} of the library's)"
                print(f"{count} rows, .{kind} to .{kind}: {rate}, {peak:.0f} MB")


if __name__ == "__main__":
    main()
