import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from matplotlib import font_manager, pyplot

import purecart as pc
from purecart import strategies
from purecart.display.contents import Options
from purecart.display.faces import RISK
from purecart.display.picture import picture
from purecart.display.wording import width
from tests.helpers import AWKWARD, needs, table

NAMED = pc.id3(pc.dataset({AWKWARD[3]: AWKWARD[:4], AWKWARD[0]: AWKWARD[:4]}, target=AWKWARD[0]))


def texts(svg):
    return [
        "".join(element.itertext())
        for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_columns_line_up_with_chinese_labels(loan):
    lines = str(pc.split_scores(loan, categories="one_vs_rest")).splitlines()
    assert len(set(map(width, lines))) == 1 < len(set(map(len, lines)))
    assert (width("有房子"), width("e\u0301")) == (6, 1)


def test_large_things_print_abridged(credit, credit_tree):
    wide = pc.id3(table(range(500), np.arange(500) % 2, categorical=["x"]))
    selection = pc.validate(credit_tree, on=credit)
    for large in (
        credit_tree,
        wide,
        selection,
        selection.path,
        pc.links(credit_tree),
        pc.rules(credit_tree),
    ):
        assert len(str(large).splitlines()) < 70 < len(pc.to_text(large, limit=None).splitlines())
        assert "…" in str(large)
    assert "441 leaves not shown" in str(wide)
    assert "← chosen" in pc.to_text(selection, limit=3)


def test_a_printed_alpha_or_cp_gives_its_own_step(credit_tree):
    path = pc.pruning_path(credit_tree)
    for line in pc.to_text(path).splitlines()[2:]:
        step, alpha, cp = map(float, line.split()[:3])
        assert path.at(alpha=alpha).index == path.at(cp=cp).index == step


def test_a_terminal_is_not_sent_control_characters():
    tree = pc.cart(table(["\x1b[2J", "a\nb"], ["\x00", ""]))
    assert "\\x1b[2J" in str(tree)
    assert str(tree).replace("\n", "").isprintable()
    assert "a\\nb" in texts(pc.to_svg(tree))


@given(strategies.trees(max_classes=10))
def test_every_tree_prints_and_no_cards_overlap(tree):
    assert str(tree).count("─") + 1 == len(list(pc.walk(tree)))
    assert str(pc.rules(tree)).count(" of rows)") == len(pc.leaf_table(tree)) == tree.n_leaves
    assert all(
        str(pc.explain_pruning(tree, at=link.address)).endswith(".") for link in pc.links(tree)
    )
    drawing = picture(tree, Options())
    for a, b in combinations(sorted(drawing.cards, key=lambda each: each.y), 2):
        is_beside = abs(a.x - b.x) >= (a.card.width + b.card.width) / 2
        assert is_beside or a.y + a.card.height < b.y - b.card.rise
    assert all(
        each.card.width / 2 <= each.x <= drawing.width - each.card.width / 2
        for each in drawing.cards
    )


def test_svg_shows_names_unchanged_and_greys_a_cut(loan_tree, credit_tree):
    assert set(AWKWARD[:4]) <= set(texts(pc.to_svg(NAMED)))
    expected = {"有房子", "否", "#1: 同意", "40.0% 拒绝", "n = 9 · 60.0%"}
    assert expected <= set(texts(loan_tree._repr_svg_()))
    assert [
        pc.to_svg(loan_tree, cut=cut).count('class="cut"')
        for cut in ([], [(0,)], pc.pruning_path(loan_tree)[1])
    ] == [0, 2, 4]
    assert sum(text.startswith("n = ") for text in texts(pc.to_svg(credit_tree))) == 63


def test_a_pruned_tree_greys_what_it_lacks(loan_tree, credit_tree):
    pruned = pc.collapse(loan_tree, at=(0,))
    assert pc.to_svg(loan_tree, cut=pruned) == pc.to_svg(loan_tree, cut=[(0,)])
    with pytest.raises(ValueError, match="not a pruning"):
        pc.to_svg(loan_tree, cut=credit_tree)


def test_bars_are_to_one_scale_and_shades_follow_risk(credit):
    tree = pc.cart(credit, max_depth=2)
    cards = picture(tree, Options(of="bad")).cards
    risks, shades = [], []
    for placed in cards:
        counts = tree.flat.nodes[placed.node.number].stats.counts
        (bar,) = (shape for shape in placed.card.shapes if getattr(shape, "fill", "") == RISK)
        assert bar.width == pytest.approx(64 * counts[0] / sum(counts))
        if placed.node.is_leaf:
            risks.append(bar.width)
            shades.append(placed.node.face.shade)
    assert list(np.argsort(risks)) == list(np.argsort(shades))


@pytest.mark.parametrize("view", [pc.to_svg, pc.to_dot])
def test_a_pictures_options(view, loan_tree):
    assert "60.0% 同意" in view(loan_tree, of="同意")
    assert "67% 拒绝" in view(loan_tree, digits=2)
    assert "Who is refused?" in view(loan_tree, title="Who is refused?")
    labelled = view(
        loan_tree, label=lambda at, node: f"{at} has {node.stats.weight:g}" if at else None
    )
    assert labelled.count(" has ") == 4
    assert "(0,) has 9" in labelled
    with pytest.raises(ValueError, match="digits"):
        view(loan_tree, digits=0)


def test_a_rows_whole_path_is_highlighted_even_past_the_limit(credit, credit_tree):
    row = dict.fromkeys(credit.schema.names)
    address = pc.explain(credit_tree, row).address
    nodes = picture(credit_tree, Options(limit=3, highlight=row)).cards
    marked = [credit_tree.flat.address(p.node.number) for p in nodes if p.node.is_highlighted]
    assert marked == [address[:depth] for depth in range(len(address) + 1)]
    assert pc.to_svg(credit_tree, highlight=row).count('class="highlight"') == len(marked) > 3


def test_long_names_stay_different_and_are_whole_in_a_tooltip():
    names = [f"{'a very long beginning, ' * 3}{end}" for end in ("north", "south", "east")]
    svg = pc.to_svg(pc.id3(table(names, names)))
    assert all(sum(text.endswith(end[-4:]) for text in texts(svg)) >= 2 for end in names)
    assert max(map(len, texts(svg)[1:])) < 45
    assert all(f"→ {name}" in svg for name in names)


def test_a_rounded_cut_says_about_and_exposure_has_its_name():
    assert "≤ about 2.1" in texts(pc.to_svg(pc.cart(table([2.0, 2.13], ["a", "b"])), digits=2))
    claims = pc.dataset({"x": [1, 2]}, [0, 9], exposure=[1500, 500])
    assert "exposure 2,000 · 100%" in texts(pc.to_svg(pc.cart(claims)))


def test_the_envelope_is_the_lowest_of_every_steps_line(credit):
    path = pc.pruning_path(pc.cart(credit, max_depth=4))
    (envelope,) = (e for e in pc.plot(path, kind="envelope").lines if "envelope" in e.get_label())
    assert len(envelope.get_xdata()) == len(path) + 1
    for alpha, height in envelope.get_xydata():
        assert height == pytest.approx(min(step.cost + alpha * step.n_leaves for step in path))
    with pytest.raises(ValueError, match="envelope"):
        pc.plot(path.source, kind="envelope")
    pyplot.close("all")


def test_survival_curves_are_plotted_as_steps():
    data = pc.dataset({"x": [0, 0, 1, 1]}, [1.0, 2, 30, 40], event=[1, 1, 1, 0])
    lines = pc.plot(pc.survival_curves(pc.cart(data), on=data)).lines
    assert [list(line.get_ydata())[:2] for line in lines] == [[1, 0.5]] * 2
    assert [line.get_xdata()[1] for line in lines] == [1, 30]
    assert lines[0].get_drawstyle() == "steps-post"
    pyplot.close("all")


def test_dot_renders_in_graphviz(credit_tree):
    dot = needs(shutil.which("dot"), "Graphviz")

    def rendered(source):
        return texts(
            subprocess.run(
                [dot, "-Tsvg"], input=source.encode(), capture_output=True, check=True
            ).stdout
        )

    assert set(AWKWARD) <= set(
        rendered(pc.to_dot(pc.id3(pc.dataset({AWKWARD[4]: AWKWARD}, AWKWARD))))
    )
    assert sum(text.startswith("n = ") for text in rendered(pc.to_dot(credit_tree, limit=21))) == 21
    long = "漢&" * 10_000
    assert long in "".join(rendered(pc.to_dot(pc.cart(pc.dataset({long: [1, 2]}, ["a", "b"])))))


def test_plots(credit):
    selection = pc.validate(pc.cart(credit, max_depth=3), on=credit)
    _, (a, b, c) = pyplot.subplots(3)
    assert pc.plot(selection.path.source, ax=a, cut=selection.path[1]) is a
    assert "checking_status" in [text.get_text() for text in a.texts]
    assert list(pc.plot(selection.path, ax=b).lines[0].get_ydata()) == [
        step.cost for step in selection.path
    ]
    (line,) = (line for line in pc.plot(selection, ax=c).lines if "1 SE" in line.get_label())
    assert line.get_ydata()[0] == min(selection.errors) + selection.std_errors[selection.best.index]
    pc.plot(pc.cart(table([1], ["$\\oops$"]))).figure.canvas.draw()
    pyplot.close("all")


@pytest.mark.filterwarnings("error:Glyph")
def test_a_plot_finds_a_font_for_chinese(loan_tree):
    needs(any("CJK" in font.name for font in font_manager.fontManager.ttflist), "a CJK font")
    ax = pc.plot(loan_tree)
    ax.figure.canvas.draw()
    assert any("CJK" in family for family in ax.texts[0].get_fontfamily())


@pytest.mark.parametrize("view", [pc.plot, pc.to_html, pc.to_text, pc.to_records])
def test_other_things_cannot_be_shown(view):
    with pytest.raises(TypeError, match="dict"):
        view({})
