"""Results from rpart and Weka: the project's own, and any in the folder PURECART_REFERENCE."""

import json
import os
from functools import cache
from pathlib import Path

import purecart as pc

FOLDERS = [
    Path(__file__).with_name("reference"),
    *map(Path, filter(None, [os.environ.get("PURECART_REFERENCE")])),
]
BUNDLED = Path(pc.datasets.__file__).parent


def cases(peer):
    return {
        path.stem.removeprefix(f"{peer}_"): path
        for folder in FOLDERS
        for path in sorted(folder.glob(f"{peer}_*.json"))
    }


@cache
def load(path):
    """The peer's results, and the table with the kinds and levels that the peer was given."""
    case = json.loads(path.read_text("utf-8"))
    source = next(
        file for folder in (path.parent, BUNDLED) if (file := folder / case["data"]).exists()
    )
    levels = {
        column["name"]: column["levels"]
        for column in case["columns"]
        if column["kind"] == "categorical"
    }
    task = "classification" if case["target"] in levels else "regression"
    return case, pc.read_csv(
        source, target=case["target"], categorical=levels, task=task, missing=[""]
    )
