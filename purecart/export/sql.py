"""A tree as one SQL expression."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from math import frexp, isinf
from typing import Any, Literal

from attrs import frozen

from purecart.data.tables import holds
from purecart.export.cases import cases
from purecart.stage import require_one_of, staged
from purecart.tree.schema import moment_at
from purecart.tree.tests import Test, Threshold, deciders
from purecart.tree.tree import Tree


@staged
def to_sql(tree: Tree, /, *, dialect: Literal["sqlite", "duckdb", "postgres"]) -> str:
    """An expression that gives `predict`'s answer for a row of a table with the tree's columns.

    >>> print(pc.to_sql(pc.truncate(tree, depth=1), dialect="sqlite"))
    CASE
      WHEN `有房子` IN ('是') THEN '同意'
      ELSE '拒绝'
    END
    """
    require_one_of("dialect", dialect, "sqlite", "duckdb", "postgres")
    return "\n".join(_Writer(tree, dialect).expression(0, "", ""))


@frozen
class _Writer:
    tree: Tree
    dialect: str

    def expression(self, top: int, indent: str, lead: str) -> Iterator[str]:
        if not self.tree.layout.arity[top]:
            yield indent + lead + self.value(top)
            return
        yield f"{indent}{lead}CASE"
        for test, child, node in cases(self.tree, top):
            yield from self.expression(
                node, indent + "  ", f"WHEN {self.sends(test, child)} THEN " if test else "ELSE "
            )
        yield f"{indent}END"

    def sends(self, test: Test, child: int) -> str:
        """True if the test sends a row to this child; otherwise false or NULL."""
        if not test.surrogates and child != test.missing:
            return self.says(test, child)
        answers = [self.answer(decider, child ^ reverse) for decider, reverse in deciders(test)]
        return f"COALESCE({', '.join(answers)}, {str(child == test.missing).upper()})"

    def answer(self, test: Test, child: int) -> str:
        """True for this child, false for another, and NULL if the test cannot say."""
        if isinstance(test, Threshold):
            return self.says(test, child)
        others = tuple(
            level for other, group in enumerate(test.groups) if other != child for level in group
        )
        yes, no = self.says(test, child), self.among(test.feature, others)
        return f"CASE WHEN {yes} THEN TRUE WHEN {no} THEN FALSE END"

    def says(self, test: Test, child: int) -> str:
        if not isinstance(test, Threshold):
            return self.among(test.feature, test.groups[child])
        column, sign = self.column(test.feature), ">" if child else "<="
        if isinstance(test.threshold, datetime):
            moment = moment_at(test.cut).isoformat(" ", "microseconds")
            if self.dialect == "sqlite":
                return f"replace({column}, 'T', ' ') {sign} '{moment}'"
            # Comparing the times themselves would read the literal in the session's zone.
            epoch = "epoch_us({})" if self.dialect == "duckdb" else "EXTRACT(EPOCH FROM {})"
            literal = f"TIMESTAMP '{moment}'"
            return f"{epoch.format(column)} {sign} {epoch.format(literal)}"
        if self.dialect == "sqlite":
            return f"CAST({column} AS REAL) {sign} {self.double(test.cut)}"
        # These two sort NaN above everything, where the tree takes it as missing.
        return f"NULLIF(CAST({column} AS FLOAT8), 'NaN') {sign} {self.double(test.cut)}"

    def among(self, name: str, levels: tuple[Any, ...]) -> str:
        if not levels:
            return "FALSE"
        column = self.column(name)
        if self.dialect != "sqlite" and holds(self.tree.schema[name]) == "text":
            column = f"CAST({column} AS TEXT)"  # an enum would refuse a level that it lacks
        return f"{column} IN ({', '.join(map(self.literal, levels))})"

    def column(self, name: str) -> str:
        # SQLite reads a double-quoted name that it does not know as a string, and goes on.
        quote = "`" if self.dialect == "sqlite" else '"'
        return quote + _without_nul(name).replace(quote, 2 * quote) + quote

    def value(self, node: int) -> str:
        value = self.tree.layout.nodes[node].value
        return self.literal(value if self.tree.schema.classes else float(value))

    def literal(self, value: Any) -> str:
        if isinstance(value, float):
            return self.double(value)
        if not isinstance(value, str):
            return str(value).upper()
        text = _without_nul(value).replace("'", "''")
        if (
            self.dialect == "postgres" and "\\" in text
        ):  # safe whatever standard_conforming_strings is
            return "E'" + text.replace("\\", "\\\\") + "'"
        return f"'{text}'"

    def double(self, number: float) -> str:
        if self.dialect != "sqlite":
            return f"CAST('{float(number)!r}' AS FLOAT8)".replace("inf", "Infinity")
        if isinf(number):
            return "9e999" if number > 0 else "-9e999"
        # SQLite can misread a decimal's last bit, but its arithmetic on exact numbers is sound.
        decimal = Decimal(repr(float(number)))
        places = max(-int(decimal.as_tuple().exponent), 0)
        if abs(digits := int(decimal.scaleb(places))) < 2**53 and places <= 15:
            return (
                str(decimal)
                if decimal == Decimal(number) and places <= 3
                else f"({digits} / {10**places}.0)"
            )
        mantissa, exponent = frexp(number)
        whole, part = divmod(abs(exponent - 53), 60)
        factors = "".join(
            f" {'*' if exponent > 53 else '/'} {2**bits}" for bits in [part] + [60] * whole
        )
        return f"({int(mantissa * 2**53)} * 1.0{factors})"


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}")
    return text
