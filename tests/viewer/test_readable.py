"""The page can be read and reached: sizes of text, narrow windows, whole-screen panels, keys."""

import pytest

from tests.viewer.browsing import part, press, reaches, tab, type_in

expect = pytest.importorskip("playwright.sync_api").expect

FAULTS = """(app) => {
    const faults = [], walker = document.createTreeWalker(app, NodeFilter.SHOW_TEXT);
    const texts = [...app.querySelectorAll("input[type=text], select")];
    while (walker.nextNode()) if (walker.currentNode.data.trim()) texts.push(walker.currentNode.parentNode);
    for (const each of texts.filter((each) => each.checkVisibility())) {
        const size = parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.().a ?? 1);
        if (size < 12) faults.push(`${size} px: ${each.textContent}`);
    }
    const message = app.querySelector(".message").getBoundingClientRect();
    for (const each of app.querySelectorAll("header, main, footer")) {
        const { top, bottom } = each.getBoundingClientRect();
        if (top < message.bottom - 1 && bottom > message.top + 1) faults.push(`covered: ${each.tagName}`);
    }
    for (const each of app.querySelectorAll("button, input, select")) {
        const named = each.ariaLabel || each.labels.length || (each.matches("button") && each.textContent);
        const outside = each.getBoundingClientRect().right > innerWidth;
        if (each.checkVisibility() && (outside || !named)) faults.push(each.outerHTML);
    }
    for (const each of [document.documentElement, ...app.querySelectorAll("main, .panel, .pane, .view")]) {
        if (each.scrollWidth > each.clientWidth + 1) faults.push(`too wide: ${each.className || each.tagName}`);
    }
    return faults;
}"""  # noqa: E501


def follow(page, link, position):
    page.evaluate("(link) => { location.hash = link; }", f"{link}&position={position}")
    reaches(page, position)


def faults(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    return page.locator(".app").evaluate(FAULTS)


def test_no_text_is_under_12_px_and_nothing_is_covered_or_scrolls_sideways(page, visit):
    visit("spirals", hidden=[8, 8])
    part(page, "h1_0").click()
    tab(page, "Settings")
    type_in(page, "schedule", "a long text, so that the message takes more than one line")
    expect(page.locator(".message.error")).to_be_visible()
    for link, position, name in [
        ("", 0, "Settings"),
        ("", 0, "Data"),
        ("data=spirals&hidden=[8,8]&batch_size=4", 22, "Working"),
        ("data=circles&hidden=[4,4,4,4,4,4]&lesson=vanishing", 30, "Lessons"),
        ("data=iris&hidden=[40]", 50, "Working"),
        ("data=bars&holdout=0.8", 9, "Working"),
        ("data=parity", 20, "Working"),
    ]:
        if link:
            follow(page, link, position)
        tab(page, name)
        for width, height in (390, 750), (320, 600), (820, 1100), (1280, 720):
            page.set_viewport_size({"width": width, "height": height})
            assert faults(page) == [], (link, name, width)


def test_a_crowded_network_tells_of_the_acting_and_the_pointed_at_neuron(page, visit):
    net = visit("spirals", hidden=[12, 12]).session.stepper.net
    press(page, "Step")
    reaches(page, 1)
    expect(page.locator(".neuron .threshold")).to_have_count(0)
    expect(page.locator(".tip")).to_contain_text(f"h1_0 = {net['h1_0'].output:.2f}")
    part(page, "h2_5").hover()
    expect(page.locator(".tip")).to_contain_text(f"{abs(net['h2_5'].threshold):.2f}")
    tab(page, "Settings")
    page.get_by_label("notation").select_option("bias")
    expect(page.locator(".legend")).to_contain_text("b bias")
    tab(page, "Working")
    expect(page.locator(".lines")).to_contain_text("+ bias")


def test_any_panel_can_take_the_whole_screen(page, visit):
    visit(None)
    for name in "tabs", "network", "answers", "curve":
        press(page, f"Enlarge the {name}")
        box = page.locator(".large").bounding_box()
        assert box["width"] > 1200
        assert box["height"] > 520
        assert faults(page) == []
        page.keyboard.press("Escape")
        expect(page.locator(".large")).to_have_count(0)


def test_on_a_phone_the_network_the_answers_and_the_curve_are_in_sight_together(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(None)
    for place in ".board", ".square", ".timeline .track":
        expect(page.locator(place)).to_be_in_viewport(ratio=0.95)


def test_a_step_opens_its_working_at_the_top(page, visit):
    visit(None)
    follow(page, "data=circles", 6)
    tab(page, "Working")
    assert page.locator(".working").evaluate("(pane) => (pane.scrollTo(0, 99), pane.scrollTop)")
    press(page, "Step")
    reaches(page, 7)
    assert page.locator(".working").evaluate("(pane) => pane.scrollTop") == 0


def test_the_focus_goes_into_the_inspector_and_back_and_a_box_keeps_its_keys(page, visit):
    stepper = visit(None).session.stepper
    part(page, "h1_1").press("Enter")
    expect(page.locator(".inspector")).to_be_focused()
    box = page.get_by_role("textbox", name="threshold")
    before = box.input_value()
    for key in "End", "ArrowLeft", "Space", "2":
        box.press(key)
    assert box.input_value() == f"{before[:-1]} 2{before[-1]}"
    box.press("Escape")
    expect(box).to_have_value(before)
    box.press("Escape")
    expect(part(page, "h1_1")).to_be_focused()
    page.get_by_label("neuron", exact=True).press("ArrowRight")
    expect(page.get_by_label("layer", exact=True)).to_be_checked()
    assert (stepper.furthest, stepper.edits) == (0, [])


COVERED = """(board) => {
    const tip = board.querySelector(".tip").getBoundingClientRect();
    return [...board.querySelectorAll(".numbers rect, .acting")].filter((each) => {
        const { left, right, top, bottom } = each.getBoundingClientRect();
        return left < tip.right && right > tip.left && top < tip.bottom && bottom > tip.top;
    }).length;
}"""


def test_the_tip_takes_no_room_from_the_weights(page, visit):
    visit(None)
    for hidden, position, weights in ("4,4,4,4,4,4", 30, 4), ("8,8", 22, 9):
        follow(page, f"data=circles&hidden=[{hidden}]", position)
        expect(page.locator(".tip")).to_be_visible()
        assert page.locator(".numbers text").count() >= weights
        assert page.locator(".board").evaluate(COVERED) == 0


def test_headings_do_not_run_together_on_a_phone(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    visit("xor", hidden=[4, 4, 4, 4])
    spills = "(titles) => titles.filter((each) => each.scrollWidth > each.clientWidth).length"
    assert page.locator(".heading b").evaluate_all(spills) == 0
