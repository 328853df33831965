"""What the explorer does in a real browser."""

import numpy as np
import pytest

import purecart as pc
from purecart.display import explorer
from tests.browser import DESKTOP, PHONE, explorer_pages, is_installed
from tests.helpers import AWKWARD, messy, needs

LEFT, RIGHT, DOWN = "\ue012", "\ue014", "\ue015"
LONG = "a_name_with_nowhere_to_break_" * 5
SUBJECTS = ("loan", "credit", "twelve classes", "large amounts", "long names")


@pytest.fixture(scope="module")
def show():
    needs(is_installed(), "Chromium, its driver and selenium")
    with explorer_pages() as pages:
        yield pages


@pytest.fixture(scope="module")
def subjects(loan_tree, credit):
    X, _ = messy(1500, seed=0)
    amounts = np.random.default_rng(0).lognormal(12, 1, 1500)
    long = pc.dataset({LONG: [LONG + "a", LONG + "b"], LONG + "y": [LONG, "b"]}, target=LONG + "y")
    made = (
        loan_tree,
        pc.cross_validate(credit),
        pc.cross_validate(pc.dataset(*messy(1500, 0, 12))),
        pc.cart(pc.dataset(X, amounts)),
        pc.cart(long),
    )
    return dict(zip(SUBJECTS, made, strict=True))


def text(page, name):
    return page.find_element("id", name).get_attribute("textContent").replace("\xa0", " ")


def click(page, *names):
    for name in names:
        page.find_element("id", name).click()


def leaves(page):
    return int(text(page, "heading").split()[-2].replace(",", ""))


def scale(page):
    return page.execute_script("return document.getElementById('tree').getScreenCTM().a")


@pytest.mark.parametrize("name", SUBJECTS)
def test_nothing_is_wider_than_a_phone(show, subjects, name):
    page = show(subjects[name], PHONE)
    page.find_element("css selector", "#links tbody button").click()
    widest = """
    document.getElementById("rules").open = true;
    const boxes = [...document.querySelectorAll("body *:not(#tree *)")];
    const rights = boxes.map(box => box.getBoundingClientRect().right);
    return Math.max(document.documentElement.scrollWidth, ...rights);"""
    assert page.execute_script(widest) <= 390


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
@pytest.mark.parametrize("name", SUBJECTS)
def test_text_opens_at_11_pixels_or_more_and_no_chart_clips_it(show, subjects, name, size):
    page = show(subjects[name], size)
    sizes = """
    return [...document.querySelectorAll("body *")]
      .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === 3))
      .map(e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1));"""
    clipped = """
    return [...document.querySelectorAll(".chart text")].filter(text => {
      const [own, chart] = [text, text.closest("svg")].map(e => e.getBoundingClientRect());
      return own.left < chart.left || own.right > chart.right;
    }).map(text => text.textContent);"""
    assert len(page.find_elements("class name", "node")) >= 3
    assert min(page.execute_script(sizes)) >= 11
    assert page.execute_script(clipped) == []


def test_two_fingers_zoom_and_so_do_the_buttons(show, subjects):
    page = show(subjects["credit"], PHONE)
    before = scale(page)
    for kind, span in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0)):
        points = [{"x": 195 + side * span, "y": 450} for side in (-1, 1) if span]
        page.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert scale(page) == pytest.approx(2 * before, rel=0.05)
    click(page, "zoom-out")
    assert scale(page) == pytest.approx(2 * before / 1.5, rel=0.05)


EACH_STEP = """
const seen = [], stage = document.getElementById("tree").getBoundingClientRect();
const isInView = card => {
  const { left, right, top, bottom } = card.getBoundingClientRect();
  return left >= stage.left && right <= stage.right && top >= stage.top && bottom <= stage.bottom;
};
while (!document.getElementById("forward").disabled) {
  const cells = [...document.querySelector("#links tr.next").cells].slice(1);
  const cuts = [...document.querySelectorAll(".node.next .box")];
  seen.push([cuts.some(isInView), cells.map(cell => cell.textContent)]);
  document.getElementById("forward").click();
}
return seen;
"""


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_after_a_zoom_each_step_shows_its_next_cut_and_its_figures(show, credit_tree, size):
    path, page = pc.pruning_path(credit_tree), show(credit_tree, size)
    click(page, "zoom-in", "zoom-in", "forward")
    seen = page.execute_script(EACH_STEP)
    assert [is_in_view for is_in_view, _ in seen] == [True] * (len(path) - 2)
    for step, (_, cells) in zip(path[2:], seen, strict=True):
        as_leaf, as_branch, n_leaves, g = (float(cell.replace(",", "")) for cell in cells)
        assert g == pytest.approx(step.alpha, rel=1e-3)
        assert as_leaf == pytest.approx(as_branch + g * (n_leaves - 1), rel=2e-3)


def test_the_whole_tree_has_each_steps_leaves(show, credit):
    path = pc.pruning_path(pc.cart(credit, max_depth=4))
    page = show(path)
    click(page, "whole")
    for step in path:
        assert len(page.find_elements("class name", "leaf")) == step.n_leaves == leaves(page)
        click(page, "forward")


@pytest.mark.parametrize("grow", [pc.cart(max_depth=5), pc.c45(max_depth=3)], ids=["cart", "c45"])
def test_a_nodes_rule_is_that_of_rules(show, grow):
    tree = pc.pruning_path(grow(pc.dataset(*messy(300, seed=1))))[0].tree
    page = show(tree)
    each_leaf = """
    return preorder(isBranch).filter(i => !isBranch(i)).map(i => {
      pick(i, { seek: true });
      return [$("rule").textContent, $("tree").querySelectorAll(".edges.picked")[0]
        .getAttribute("d").split("M").length - 1];
    });"""
    rules, shown = pc.rules(tree), page.execute_script(each_leaf)
    assert [rule for rule, _ in shown] == [str(rule)[3:].split(" then ")[0] for rule in rules]
    assert [edges for _, edges in shown] == [len(rule.address) for rule in rules]


def test_keys_buttons_charts_and_clicks_move_between_steps_and_nodes(show, subjects):
    selection = subjects["credit"]
    page, best = show(selection), selection.best
    assert "(chosen)" in text(page, "figures")
    assert "cross-validated" in text(page, "figures")
    page.find_element("tag name", "body").send_keys(RIGHT + RIGHT + LEFT)
    assert leaves(page) == selection.path[best.index + 1].n_leaves
    for button, step in (("last", -1), ("back", -2), ("first", 0), ("chosen", best.index)):
        click(page, button)
        assert leaves(page) == selection.path[step].n_leaves
    page.find_element("css selector", ".node .name").click()
    assert text(page, "rule") == "all rows"
    page.find_element("id", "tree").send_keys(DOWN)
    assert text(page, "rule").startswith("checking_status in")
    for target in ("curve", "slider"):
        click(page, "first", target)
        assert 5 < leaves(page) < 30  # Halfway along, on a log scale.


def test_after_back_the_slider_and_the_tree_agree(show, subjects):
    page = show(subjects["credit"])
    click(page, "first", "forward")
    show(subjects["loan"]).back()
    share = int(page.find_element("id", "slider").get_attribute("value")) / 1000
    assert subjects["credit"].path[0].n_leaves ** (1 - share) == pytest.approx(leaves(page), 0.01)


def test_names_stay_text(show):
    names = [*AWKWARD[:4], "</script><img src=x>", "{{slot}}"]
    page = show(pc.id3(pc.dataset({names[4]: names, names[5]: names}, target=names[5])))
    click(page, "whole")
    drawn = {each.text for each in page.find_elements("css selector", "#tree text")}
    assert set(names) <= drawn
    assert names[5] in page.title
    assert page.find_elements("tag name", "img") == []


def test_the_dark_theme_follows_the_readers(show, loan_tree):
    def brightness(theme):
        body = show(loan_tree, theme=theme).find_element("tag name", "body")
        return int(body.value_of_css_property("background-color").split(",")[1])

    assert brightness("dark") < 50 < 200 < brightness("light")


def test_steps_too_large_are_left_out_but_never_the_chosen_one(show, subjects, monkeypatch):
    selection = subjects["credit"]
    monkeypatch.setattr(explorer, "MOST_LEAVES", 5)
    assert leaves(show(selection)) == selection.best.n_leaves > 5
    page = show(selection.path)
    assert leaves(page) <= 5
    assert "too large for this page" in text(page, "figures")
