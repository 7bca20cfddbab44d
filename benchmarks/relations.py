"""The share of generated problems whose direct relations are all found, and no others: the pool beside the baseline.

python benchmarks/relations.py
"""

from random import Random
from statistics import fmean

from workings.data.generate.electricity import generate_circuit
from workings.physics.keywords import extract_by_keywords
from workings.physics.pool import extract
from workings.text import read

N_PROBLEMS = 500


def main() -> None:
    print("| Voices | Pool | Keyword baseline |\n|---|---|---|")
    for title, held_out in (("Seen while the pool was written", False), ("Held out", True)):
        rows = [generate_circuit(Random(f"relations/{index}"), held_out) for index in range(N_PROBLEMS)]
        pairs = [(read(row.text), set(row.labels["relations"])) for row in rows]
        shares = (
            fmean(set(method(problem).written(problem)) == gold for problem, gold in pairs)
            for method in (extract, extract_by_keywords)
        )
        print(f"| {title} |", *(f"{share:.1%} |" for share in shares))


if __name__ == "__main__":
    main()
