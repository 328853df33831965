import os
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
from purecart.display import explorer
from purecart.display.cards import CARD_HEIGHT
from purecart.display.picture import picture
from purecart.display.wording import width
from tests.helpers import AWKWARD, messy, needs, table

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
    drawing = picture(tree, None)
    for a, b in combinations(drawing.cards[1:], 2):
        assert abs(a.x - b.x) >= (a.card.width + b.card.width) / 2 or abs(a.y - b.y) > CARD_HEIGHT
    assert all(
        each.card.width / 2 <= each.x <= drawing.width - each.card.width / 2
        for each in drawing.cards
    )


def test_svg_shows_names_unchanged_and_greys_a_cut(loan_tree, credit_tree):
    assert set(AWKWARD[:4]) <= set(texts(pc.to_svg(NAMED)))
    assert {"有房子", "否", "or missing", "同意", "n = 15"} <= set(texts(loan_tree._repr_svg_()))
    assert [
        pc.to_svg(loan_tree, cut=cut).count('class="cut"')
        for cut in ([], [(0,)], pc.pruning_path(loan_tree)[1])
    ] == [0, 2, 4]
    assert sum(text.startswith("n = ") for text in texts(pc.to_svg(credit_tree))) == 63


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


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from importlib.util import find_spec

    needs(
        shutil.which("chromium") and shutil.which("chromedriver") and find_spec("selenium"),
        "Chromium, its driver and selenium",
    )
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=1280,800"
    for flag in flags.split() + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:

        def show(subject):
            (page := tmp_path_factory.mktemp("explorer") / "page.html").write_text(
                pc.to_html(subject), "utf-8"
            )
            driver.get(page.as_uri())
            return driver

        yield show
        assert driver.get_log("browser") == []


LEAVES_AT_EACH_STEP = """
const slider = document.getElementById("slider"), counts = [];
for (let step = 0; step <= slider.max; step++) {
  slider.value = step;
  slider.dispatchEvent(new Event("input"));
  const drawn = mark => [...document.querySelectorAll(mark)].filter(n => !n.style.display).length;
  counts.push([".leaf", ".next"].map(drawn));
}
return counts;
"""


def test_the_explorer_draws_each_steps_leaves_at_2000_nodes(browser):
    path = pc.pruning_path(pc.cart(pc.dataset(*messy(4000, seed=0))))
    assert path[0].n_leaves > 1000
    cuts = [len(step.cut) for step in path[1:]] + [0]
    assert browser(path).execute_script(LEAVES_AT_EACH_STEP) == [
        [step.n_leaves, cut] for step, cut in zip(path, cuts, strict=True)
    ]


def test_the_explorer_follows_keys_and_clicks(browser, credit):
    selection = pc.cross_validate(credit)
    page, best = browser(selection), selection.best.index
    assert "(chosen)" in page.find_element("id", "figures").text
    page.find_element("tag name", "body").send_keys("\ue014\ue014\ue012")  # right, right, left
    assert len(page.find_elements("class name", "leaf")) == selection.path[best + 1].n_leaves
    page.find_element("class name", "node").click()
    assert page.find_element("id", "about").text.startswith(
        str(pc.explain_pruning(selection.path.source, at=()))
    )


def test_the_explorer_shows_names_as_text_and_skips_steps_too_large(
    browser, credit_tree, monkeypatch
):
    page = browser(NAMED)
    assert set(AWKWARD[:4]) <= {
        text.text for text in page.find_elements("css selector", "#nodes text")
    }
    assert AWKWARD[0] in page.title
    monkeypatch.setattr(explorer, "MOST_LEAVES", 30)
    page = browser(credit_tree)
    assert (
        len(page.find_elements("class name", "leaf")),
        page.find_element("id", "omitted").is_displayed(),
    ) == (27, True)
