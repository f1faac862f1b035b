"""The manual's sample of the web client, and clients/web/example.html, each from an origin of its own."""

import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from selenium.webdriver import Keys

from beatwell import DEFAULTS


@pytest.fixture
def site_port(tmp_path):
    shutil.copytree(DEFAULTS / "clients/web", tmp_path / "site/beatwell")
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        yield site.server_port
        site.shutdown()


def test_the_manuals_sample_ticks_from_0_while_other_music_plays(page, stepped, site_port, tmp_path):
    server = stepped("--allow-origin", f"http://localhost:{site_port}")
    server.send("/beat/start", 3, 20.0)
    pages = "".join(path.read_text(encoding="utf-8") for path in (DEFAULTS / "docs").glob("*.md"))
    sample = re.search(r'```js\n(import { Client } from "./beatwell/.*?)```', pages, re.DOTALL)[1]
    game = "window.ticks = []; simulate = (beat) => ticks.push(beat); flash = draw = () => {};"
    script = sample.replace("9000", str(server.server_port))
    (tmp_path / "site/index.html").write_text(
        f'<script>{game}</script><script type="module">{script}</script>'
    )
    page.open(site_port)
    server.until(lambda status: status["track"] == "SUNRISE HOP")
    server.step(0.6)
    page.until(lambda: page.run("return ticks.length > 24"))
    assert page.run("return ticks.slice(0, 25)") == pytest.approx([tick / 24 for tick in range(25)])


def test_the_example_says_why_it_is_refused(page, stepped, site_port):
    port = stepped().server_port
    page.open(site_port, f"/beatwell/example.html?port={port}")
    page.until_text("#news", f"beatwell serve --port {port} --allow-origin http://localhost:{site_port}")


@pytest.mark.parametrize(("allowed", "used"), [("localhost", "127.0.0.1"), ("127.0.0.1", "localhost")])
def test_both_names_of_this_machine_count_alike(page, stepped, site_port, allowed, used):
    server = stepped("--allow-origin", f"http://{allowed}:{site_port}")
    page.driver.get(f"http://{used}:{site_port}/beatwell/example.html?port={server.server_port}")
    page.until(lambda: page.text("#news") == "connected")
    page.find("#start").send_keys(Keys.SPACE)
    page.until_text("#news", "Entering")  # which would replace the hit's grade if it came later
    page.find("#hit").send_keys(Keys.SPACE)
    page.until_text("#news", " ms")
    page.driver.get("about:blank")
    server.until(lambda _: server.ask("/beat", "/beat/poll")[4] == 0)  # it left nothing playing
