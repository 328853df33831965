import pandas as pd
import pytest
from attrs import evolve

import purecart as pc
from purecart.display.figures import percent
from tests.helpers import messy, table


def test_risks_show_where_every_label_is_the_same():
    tree = pc.cart(table([1] * 50 + [2] * 13, ["good"] * 49 + ["bad"] * 4 + ["good"] * 10))
    assert str(tree).splitlines()[1:] == [
        "weight  share  bad / good  P(bad)",
        "    63   100%  4 / 59        6.3%  all rows",
        "    50  79.4%  1 / 49        2.0%  ├─ x <= 1.5 → good",
        "    13  20.6%  3 / 10       23.1%  └─ x > 1.5 → good",
        "A missing value that no condition mentions takes the heavier side.",
    ]
    assert str(pc.rules(tree)[1]) == "if x > 1.5 then good  (23.1% bad, 20.6% of rows)"
    assert all("76.9%" in pc.to_text(each, of="good") for each in (tree, pc.rules(tree)))


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0, "0%"),
        (1e-9, "<0.01%"),
        (0.0031, "0.31%"),
        (0.5, "50.0%"),
        (0.9997, "99.97%"),
        (1 - 1e-9, ">99.99%"),
        (1, "100%"),
    ],
)
def test_no_risk_is_rounded_to_none(share, text):
    assert percent(share) == text


def test_priors_and_loss_are_said(credit):
    tree = pc.cart(credit, priors="balanced", loss={"bad": {"good": 5}}, max_depth=1)
    for text in map(str, (tree, pc.rules(tree), pc.leaf_table(tree))):
        assert ("priors: bad 50.0%, good 50.0%" in text, "good for bad costs 5" in text) == (
            True,
            True,
        )


def test_missing_values_are_mentioned_where_there_were_some_or_they_go_an_unusual_way():
    tree = pc.cart(pc.dataset({"x": [1, 1, 1, 2, 2], "z": [1, None, 2, 2, 2]}, list("aabcc")))
    for each in (tree, pc.from_json(pc.to_json(tree))):
        assert [line.split("─ ")[1] for line in str(each).splitlines() if "or missing" in line] == [
            "z <= 1.5 or missing → a"
        ]
    turned = tree.with_root(evolve(tree.root, test=evolve(tree.root.test, missing=1)))
    assert "x > 1.5 or missing" in str(turned)


def test_only_levels_that_can_reach_a_node_are_listed_and_commas_are_quoted():
    levels = ["a", "b, c", "d", "e"]
    tree = pc.cart(table(pd.Categorical(levels, levels, ordered=True), [0.0, 1, 10, 11]))
    assert [
        line.split("─ x ")[1].split(" →")[0] for line in str(tree).splitlines() if "─" in line
    ] == [
        'in {a, "b, c"}',
        "= a",
        '= "b, c"',
        "in {d, e}",
        "= d",
        "= e",
    ]


def test_surrogates_stay_out_of_rules_unless_asked_for():
    tree = pc.cart(pc.dataset(*messy(300, 0, 2)), missing="surrogate", max_depth=1)
    name = tree.root.test.surrogates[0].test.feature
    assert (name in str(pc.rules(tree)), name in str(pc.rules(tree, surrogates=True))) == (
        False,
        True,
    )
    assert "surrogates=True" in str(pc.rules(tree))


def test_a_diff_after_refit_says_how_rows_and_rates_moved(loan, loan_tree):
    first = str(pc.diff(loan_tree, pc.refit(loan_tree, on=loan.take(range(5))))).splitlines()[0]
    assert first == "(): weight 15 → 5, P(拒绝) 40.0% → 60.0%, prediction 同意 → 拒绝"


def test_forecasts_that_share_their_first_digits_still_print_apart():
    tree = pc.cart(pc.dataset({"x": [1, 2]}, [1e9 + 0.25, 1e9 + 0.5]))
    texts = map(str, (tree, pc.rules(tree), pc.leaf_table(tree), pc.explain(tree, {"x": 2})))
    assert all("1000000000.5" in text for text in texts)
    assert "1,000,000,000.25" in pc.to_svg(tree)
    assert "1000000000.25 ± 0" in str(tree)
    assert "to 1000000000.375" in str(pc.diff(tree, pc.truncate(tree, depth=0)))
    assert "0.2999" not in str(pc.cart(pc.dataset({"x": [1, 2]}, [0.1 + 0.2, 0.3])))


def test_a_class_that_is_a_number_is_not_printed_beside_its_probability():
    tree = pc.cart(pc.dataset({"x": [1] * 4}, [0, 0, 0, 1]))
    assert "(P(1) 25.0%, " in str(pc.rules(tree))
    assert ">P(1) 25.0%<" in pc.to_svg(tree)
