"""Every view of every example, on a desk and on a phone both ways up: nothing is cut off or unlabelled."""

import pytest

from web.consoles import DESK, EXAMPLES, SIDEWAYS, STARTER, UPRIGHT, Console, playable

READY = {
    "play": "#faders input",
    "mixer": "#settings input",
    "song": "#speed input[aria-valuetext]",
    "map": "#turn input[aria-valuetext]",
    "setup": "#facts dd",
}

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
    for screen in (DESK, UPRIGHT, SIDEWAYS):
        console = Console(page, server, screen=screen)
        console.click("#start")
        console.find("#stop:enabled")
        for view, ready in READY.items():
            console.go(view)
            console.find(ready)
            assert console.run(FLAWS) == [], (view, screen)
            if screen is DESK:
                assert unlabelled(console) == [], view
        fetched = console.run("return performance.getEntriesByType('resource').map((each) => each.name)")
        assert all(url.startswith(f"http://localhost:{server.server_port}/") for url in fetched)
