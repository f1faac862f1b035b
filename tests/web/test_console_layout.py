"""Every view of every example, on a desk and on a phone both ways up: nothing is cut off or unlabelled."""

import pytest

from web.browsers import BROKEN_WORDS
from web.consoles import DESK, EXAMPLES, SIDEWAYS, SMALL_DESK, STARTER, UPRIGHT, Console, playable

READY = {
    "play": "#faders input",
    "mixer": "#settings input",
    "song": "#speed input[aria-valuetext]",
    "sounds": "#nodes li",
    "map": "#turn input[aria-valuetext]",
    "setup": "#facts dd",
}

GO = """
    location.hash = args[0];
    const isReady = () => view.dataset.name === args[0] && view.querySelector(args[1]);
    while (!isReady()) await new Promise(requestAnimationFrame);
"""
FLAWS = """
    await new Promise(requestAnimationFrame);
    const isShown = (each) => each.checkVisibility();
    const shown = (selector) => [...document.querySelectorAll(selector)].filter(isShown);
    const named = (each) => `${each.tagName} ${each.id || each.name || each.textContent.slice(0, 20)}`;
    const flaws = [];
    const holders = "html, .case, header, #deck, #display, .panel, .pad, .key, .fader > :not(div)";
    for (const each of shown(holders)) {
      if (each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1) {
        flaws.push(`${named(each)} overflows`);
      }
    }
    if (view.scrollWidth > view.clientWidth) flaws.push("the view scrolls sideways");
    for (const parent of shown(".case, header, #deck, .row, .panel, #tree li")) {
      const children = [...parent.children].filter(isShown);
      const boxes = children.map((each) => each.getBoundingClientRect());
      boxes.forEach((a, i) => boxes.slice(0, i).forEach((b, j) => {
        const [across, down] = [["left", "right"], ["top", "bottom"]]
          .map(([from, to]) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]));
        if (across > 1 && down > 1) flaws.push(`${named(children[i])} overlaps ${named(children[j])}`);
      }));
    }
    for (const pad of shown("#tracks .pad, #runner .pad, #sections .pad")) {
      const [box, holder] = [pad, pad.closest(".pads")].map((each) => each.getBoundingClientRect());
      if (box.bottom > holder.bottom) flaws.push(`${named(pad)} is cut off`);
    }
    for (const each of shown("a, button, select, input:not([type=radio]), label")) {
      const { width, height } = each.getBoundingClientRect();
      if (Math.min(width, height) < 39.9) flaws.push(`${named(each)} is ${width} by ${height} px`);
    }
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const { data, parentElement } = texts.currentNode;
      if (!data.trim() || !isShown(parentElement)) continue;
      const { fontSize } = getComputedStyle(parentElement);
      if (parseFloat(fontSize) < 12) flaws.push(`${data} has letters of ${fontSize}`);
    }
    return flaws;
"""
CONTROL_ROLES = {"button", "slider", "textbox", "combobox", "spinbutton", "radio", "link", "meter", "image"}


def unlabelled(console):
    nodes = console.driver.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
    controls = [node for node in nodes if not node["ignored"] and node["role"]["value"] in CONTROL_ROLES]
    assert len(controls) > 10
    return [node["role"]["value"] for node in controls if not node["name"]["value"].strip()]


@pytest.mark.parametrize("project", [None, STARTER, *EXAMPLES], ids=lambda path: path and path.name)
def test_every_view_fits_every_screen(page, stepped, project, tmp_path):
    server = stepped(*(["--project", playable(project, tmp_path)] if project else []))
    console = Console(page, server)
    if console.all("#start:enabled"):  # the shooter has no music
        console.click("#start")
        console.find("#stop:enabled")
    for screen in (UPRIGHT, SIDEWAYS, SMALL_DESK, DESK):
        console.resize(screen)
        for view, ready in READY.items():
            assert console.run(GO + FLAWS, view, ready) + console.run(BROKEN_WORDS) == [], (view, screen)
            if screen is DESK:
                assert unlabelled(console) == [], view
    fetched = console.run("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(url.startswith(f"http://localhost:{server.server_port}/") for url in fetched)
