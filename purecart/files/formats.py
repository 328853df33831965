"""A file's contents, by the one library call that its extension asks for."""

import bz2
import csv
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from purecart.tree.schema import some

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls")
PARQUET = (".parquet", ".pq")
MOST_BYTES = 2**32
BYTES_AT_ONCE = 2**26


def _zip_member(path: Path, mode: str) -> Any:
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not Path(f"/{name}").match("._*")]
    if len(names := [name for name in names if not name.endswith("/")]) != 1:
        raise ValueError(f"{path} holds {some(names) or 'nothing'}; unpack the one table to read")
    return archive.open(names[0])


COMPRESSED: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _zip_member,
}


def read_text(path: Path, encoding: str) -> str:
    """The text of a file, or of standard input for `-`, with every line ending made a newline."""
    opener = COMPRESSED.get(path.suffix.lower(), open)
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else opener(path, "rb") as file:
            text = _within_limit(file, path).decode(encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"cannot read {path} as {encoding} ({error}); name its encoding with encoding="
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.error, RuntimeError) as error:
        if opener is open or getattr(error, "filename", None):
            raise
        raise ValueError(f"cannot unpack {path}: {error}") from None
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise ValueError(
            f"{path} has a NUL character on line {line}, so it is not {encoding} text; "
            "if it is text, name its encoding with encoding="
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _within_limit(file: Any, path: Path) -> bytes:
    parts, size = [], path.stat().st_size if path.is_file() else 0
    while size <= MOST_BYTES and (part := file.read(BYTES_AT_ONCE)):
        parts.append(part)
        size = max(size, sum(map(len, parts)))
    if size > MOST_BYTES:
        raise ValueError(f"{path} holds more than the limit of {MOST_BYTES:,} bytes")
    return b"".join(parts)


def read_parquet(path: Path) -> tuple[list[str], list[Any]]:
    table = _read_with("pyarrow.parquet", path, lambda lib, file: lib.ParquetFile(file).read())
    return table.column_names, table.columns


def read_workbook(path: Path, mark: str) -> dict[str, str]:
    """Each sheet, by name, as tab-separated text with this decimal mark and ISO dates."""

    def sheets(library: Any, file: Any) -> dict[str, str]:
        book = library.load_workbook(file)
        sheet = partial(book.get_sheet_by_name, load_merged_cells=True)
        return {name: _as_text(sheet(name), mark) for name in book.sheet_names}

    texts: dict[str, str] = _read_with("python_calamine", path, sheets)
    return texts


def _read_with(module: str, path: Path, read: Callable[[Any, Any], Any]) -> Any:
    try:
        library = import_module(module)
    except ImportError:
        raise ImportError(f"reading {path} needs purecart's [files] extra") from None
    with path.open("rb") as file:
        try:
            return read(library, file)
        except Exception as error:  # each library has its own kinds
            raise ValueError(f"cannot read {path} as a {path.suffix} file: {error}") from None


def _as_text(sheet: Any, mark: str) -> str:
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:  # a cell merged downwards is each row's value
            row[left : left + 1] = rows[top][left : left + 1]

    def written(value: Any) -> str:
        value = value.total_seconds() if isinstance(value, timedelta) else value
        if isinstance(value, float):
            return repr(value).removesuffix(".0").replace(".", mark)
        return str(value)

    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows(map(written, row) for row in rows)
    return text.getvalue()
