"""A tree as one SQL expression."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from math import frexp, isinf
from typing import Any, Literal

from attrs import frozen
from toolz import groupby

from purecart.analysis.meaning import Meaning
from purecart.analysis.regions import Condition, Span
from purecart.data.tables import holds
from purecart.export.cases import cases, truths_among
from purecart.prediction.forecasts import figures_of, one_class
from purecart.stage import require_one_of, staged
from purecart.tree.schema import Feature, moment_at, some
from purecart.tree.tree import Tree


@staged
def to_sql(
    tree: Tree,
    /,
    *,
    dialect: Literal["sqlite", "duckdb", "postgres"],
    output: Literal["value", "proba", "leaf"] = "value",
    of: Any = None,
) -> str:
    """An expression that gives `predict`'s answer for a row of a table with the tree's columns.

    `output` may also be the leaf's id, or the probability of `of` (by default the rarer of two).

    >>> print(pc.to_sql(pc.truncate(tree, depth=1), dialect="sqlite"))
    CASE
      WHEN `有房子` COLLATE BINARY IN ('是') THEN '同意'
      ELSE '拒绝'
    END
    """
    require_one_of("dialect", dialect, "sqlite", "duckdb", "postgres")
    _require_distinct_names(tree, dialect)
    return "\n".join(_Writer(tree, dialect, _outputs(tree, output, of)).expression(0, "", ""))


def _outputs(tree: Tree, output: str, of: Any) -> list[Any]:
    """What each node would give."""
    require_one_of("output", output, "value", "proba", "leaf")
    if output != "proba" and of is not None:
        raise ValueError("of= names the class for output='proba'")
    if output == "proba" and not tree.schema.classes:
        raise ValueError("a regression tree has no class probabilities; use output='value'")
    if output == "value":
        return list(tree.family.decode(tree.flat.outcomes).tolist())
    return list(
        (tree.flat.leaf_ids if output == "leaf" else figures_of(tree, one_class(tree, of))).tolist()
    )


def _require_distinct_names(tree: Tree, dialect: str) -> None:
    def identity(name: str) -> bytes:
        """PostgreSQL reads a name's first 63 bytes, and the others ignore ASCII letters' case."""
        return name.encode()[:63] if dialect == "postgres" else name.encode().lower()

    for names in groupby(identity, tree.schema.names).values():
        if len(names) > 1 and not tree.flat.features.isdisjoint(names):
            raise ValueError(f"{dialect} cannot tell the columns {some(names)} apart; rename one")


@frozen
class _Writer:
    tree: Tree
    dialect: str
    outputs: list[Any]

    def expression(self, top: int, indent: str, lead: str) -> Iterator[str]:
        if not self.tree.flat.arity[top]:
            yield indent + lead + self.literal(self.outputs[top])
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
        yes, no = self.meets(own), self.among(own.feature, others)
        return f"CASE WHEN {yes} THEN TRUE WHEN {no} THEN FALSE END"

    def meets(self, condition: Condition) -> str:
        if not isinstance(condition, Span):
            return self.among(condition.feature, condition.in_order)
        feature, (sign, cut) = condition.feature, condition.bound
        if feature.kind != "date":
            return f"{self.number(feature)} {sign} {self.double(cut)}"
        column, moment = self.column(feature.name), moment_at(cut).isoformat(" ", "microseconds")
        if self.dialect == "sqlite":
            return f"replace(NULLIF({column}, ''), 'T', ' ') {sign} '{moment}'"
        # Comparing the times themselves would read the literal in the session's zone.
        epoch = "epoch_us({})" if self.dialect == "duckdb" else "EXTRACT(EPOCH FROM {})"
        literal = f"TIMESTAMP '{moment}'"
        return f"{epoch.format(column)} {sign} {epoch.format(literal)}"

    def number(self, feature: Feature) -> str:
        """The column as the float that the driver's value becomes."""
        column = self.column(feature.name)
        if feature.is_duration:
            return self.seconds(column)
        if self.dialect == "sqlite":  # its CSV import keeps an empty cell, which would cast to 0
            return f"CAST(NULLIF({column}, '') AS REAL)"
        if self.dialect == "postgres":  # its drivers read a REAL's 1.2 as text, so as 1.2
            column = f"CAST({column} AS TEXT)"
        # These two sort NaN above everything, where the tree takes it as missing.
        return f"NULLIF(CAST({column} AS FLOAT8), 'NaN')"

    def seconds(self, interval: str) -> str:
        if self.dialect == "sqlite":
            raise ValueError(
                f"SQLite has no type for the durations in {interval}; "
                "grow the tree on the numbers that your table stores for them"
            )
        if self.dialect == "duckdb":
            return f"epoch_us({interval}) / CAST(1e6 AS FLOAT8)"
        # A year is 365¼ days to PostgreSQL, and 365 to its drivers.
        exact = f"EXTRACT(EPOCH FROM {interval}) - 21600 * EXTRACT(YEAR FROM {interval})"
        return f"CAST({exact} AS FLOAT8)"

    def among(self, feature: Feature, levels: list[Any]) -> str:
        if not levels:
            return "FALSE"
        truths = truths_among(feature, levels)
        stored = map(int, truths) if self.dialect == "sqlite" else (str(t).lower() for t in truths)
        literals = map(self.literal, dict.fromkeys([*levels, *stored]))
        return f"{self.levels_in[feature.name]} IN ({', '.join(literals)})"

    @cached_property
    def levels_in(self) -> dict[str, str]:
        """Each column of levels, in the form that compares as the driver's values do."""
        features = map(self.tree.schema.__getitem__, self.tree.flat.features)
        return {feature.name: self.level(feature) for feature in features if feature.has_levels}

    def level(self, feature: Feature) -> str:
        column = self.column(feature.name)
        if holds(feature) != "text":
            has_fractions = any(isinstance(level, float) for level in feature.levels)
            return self.number(feature) if has_fractions else column
        if self.dialect == "sqlite":
            return f"{column} COLLATE BINARY"
        is_padded = any(str(level).endswith(" ") for level in feature.levels)
        if self.dialect == "postgres" and is_padded:  # a cast would drop CHAR(n)'s padding
            return f'CASE WHEN {column} IS NOT NULL THEN concat({column}) END COLLATE "C"'
        return f'CAST({column} AS TEXT) COLLATE "C"'  # an enum would refuse a level that it lacks

    def column(self, name: str) -> str:
        # SQLite reads a double-quoted name that it does not know as a string, and goes on.
        quote = "`" if self.dialect == "sqlite" else '"'
        return quote + _without_nul(name).replace(quote, 2 * quote) + quote

    def literal(self, value: Any) -> str:
        if isinstance(value, float):
            return self.double(value)
        if not isinstance(value, str):
            return str(value).upper()
        text = _without_nul(value).replace("'", "''")
        if self.dialect == "postgres" and "\\" in text:
            # This is safe whatever standard_conforming_strings is.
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
