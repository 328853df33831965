"""Writes the generated tables and has rpart run on them: python -m tests.reference.make"""

import csv
import subprocess
from pathlib import Path

from tests.helpers import messy

HERE = Path(__file__).parent
TABLES = {
    "amounts": (0, 0.1),
    "two_classes": (2, 0.1),
    "four_classes": (4, 0.1),
    "complete": (0, 0),
}
RUNS = {
    "amounts": ("amounts", "list()"),
    "complete": ("complete", "list()"),
    "two_classes": ("two_classes", "list()"),
    "two_classes_priors": ("two_classes", "list(prior = c(0.3, 0.7))"),
    "two_classes_loss": ("two_classes", "list(loss = matrix(c(0, 1, 3, 0), 2, byrow = TRUE))"),
    "four_classes_information": ("four_classes", "list(split = 'information')"),
}

if __name__ == "__main__":
    for seed, (name, (classes, missing)) in enumerate(TABLES.items()):
        columns, y = messy(300, seed, classes, missing, digits=6)
        with (HERE / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [[*columns, "y"], *zip(*columns.values(), y, strict=True)]
            )
    for name, (source, parms) in RUNS.items():
        command = ["Rscript", "rpart.R", f"{source}.csv", f"rpart_{name}.json", "40", "15", parms]
        subprocess.run(command, cwd=HERE, check=True)
