"""Writing files so that nothing is lost, and nothing runs in a spreadsheet."""

import csv
import io
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from purecart.files.amounts import is_number


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Fail before the work starts if a result could not be written, or would replace a source."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise ValueError(f"{path} is already read or written by this run; choose another name")
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise ValueError(f"cannot write {path}: it must be a file in a folder that exists")
        taken.add(path.resolve())


def write_whole(path: Path, text: str) -> None:
    """Write beside the file and then rename, so that it is never half written."""
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        path.write_text(text, "utf-8", newline="")
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def csv_text(rows: Iterable[Iterable[object]], delimiter: str) -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(map(_inert, map(str, row)) for row in rows)
    return out.getvalue()


def _inert(cell: str) -> str:
    """A leading apostrophe makes a spreadsheet show a would-be formula as text."""
    looks_live = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    is_harmless = not looks_live or len(cell.strip()) == 1 or is_number(cell)
    return cell if is_harmless else "'" + cell
