"""A tree as one SQL expression."""

from collections.abc import Iterator
from decimal import Decimal
from math import frexp, isinf
from typing import Any, Literal

from attrs import frozen

from purecart.analysis.meaning import Meaning
from purecart.analysis.regions import Condition, Span
from purecart.data.tables import holds
from purecart.export.cases import cases
from purecart.stage import require_one_of, staged
from purecart.tree.schema import moment_at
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
        if not self.tree.flat.arity[top]:
            yield indent + lead + self.value(top)
            return
        yield f"{indent}{lead}CASE"
        for test, child, node in cases(self.tree, top):
            yield from self.expression(
                node, indent + "  ", f"WHEN {self.sends(test, child)} THEN " if test else "ELSE "
            )
        yield f"{indent}END"

    def sends(self, test: Meaning, child: int) -> str:
        """True if the test sends a row to this child; otherwise false or NULL."""
        if len(test.questions) == 1 and child != test.missing:
            return self.meets(test.questions[0][child])
        answers = [self.answer(question, child) for question in test.questions]
        return f"COALESCE({', '.join(answers)}, {str(child == test.missing).upper()})"

    def answer(self, question: list[Any], child: int) -> str:
        """True for this child, false for another, and NULL if the question has no answer."""
        own = question[child]
        if isinstance(own, Span):
            return self.meets(own)
        others = [level for each in question if each is not own for level in each.in_order]
        yes, no = self.meets(own), self.among(own.feature.name, others)
        return f"CASE WHEN {yes} THEN TRUE WHEN {no} THEN FALSE END"

    def meets(self, condition: Condition) -> str:
        if not isinstance(condition, Span):
            return self.among(condition.feature.name, condition.in_order)
        column, (sign, cut) = self.column(condition.feature.name), condition.bound
        if condition.feature.kind == "date":
            moment = moment_at(cut).isoformat(" ", "microseconds")
            if self.dialect == "sqlite":
                return f"replace({column}, 'T', ' ') {sign} '{moment}'"
            # Comparing the times themselves would read the literal in the session's zone.
            epoch = "epoch_us({})" if self.dialect == "duckdb" else "EXTRACT(EPOCH FROM {})"
            literal = f"TIMESTAMP '{moment}'"
            return f"{epoch.format(column)} {sign} {epoch.format(literal)}"
        if self.dialect == "sqlite":
            return f"CAST({column} AS REAL) {sign} {self.double(cut)}"
        # These two sort NaN above everything, where the tree takes it as missing.
        return f"NULLIF(CAST({column} AS FLOAT8), 'NaN') {sign} {self.double(cut)}"

    def among(self, name: str, levels: list[Any]) -> str:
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
        flat = self.tree.flat
        return self.literal(flat.family.decode(flat.outcomes[node : node + 1]).tolist()[0])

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
