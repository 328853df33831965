"""The `purecart` command."""

import os
import re
import sys
from collections.abc import Sequence

from purecart.cli.learning import learn
from purecart.cli.options import build_parser
from purecart.cli.predicting import apply_saved_tree


def main(arguments: Sequence[str] | None = None) -> int:
    parser = build_parser()
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        options = parser.parse_args(arguments)
        (apply_saved_tree if options.load else learn)(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (ValueError, TypeError, OSError, ImportError) as error:
        message = (
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else str(error)
        )
        print(f"purecart: {_with_flags(message, parser.format_help())}", file=sys.stderr)
        return 1
    return 0


def _with_flags(message: str, usage: str) -> str:
    """The library's advice, such as `task='regression'`, as the command would take it."""

    def as_flag(found: re.Match[str]) -> str:
        flag = "--" + found[1].replace("_", "-")
        return (
            f"{flag} {found[2] or ''}".strip()
            if f"{flag} " in usage or f"{flag}\n" in usage
            else found[0]
        )

    return " ".join(re.sub(r"(?<= )(\w+)=(?:True|'(\w+)')?", as_flag, message).splitlines())
