"""clients/web: its clock under Node, and the whole of it in Chromium, from a game's own origin."""

import json
import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from pathlib import Path

import pytest

import beatwell_client
from beatwell import DEFAULTS
from clients.engines.test_maps import SONG
from support.charts import SM, write_song
from support.programs import need

CLIENTS = Path(__file__).parents[2] / "clients"
CASES = json.loads((CLIENTS / "timing-vectors.json").read_text())["cases"]


@pytest.fixture(scope="module")
def vector_reads():
    return json.loads(subprocess.check_output([need("node"), Path(__file__).with_name("follow_vectors.mjs")]))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_timing_vectors(case, vector_reads):
    reads = vector_reads[case["name"]]
    assert len(reads) == sum(step[0] == "read" for step in case["steps"])
    for _, beat, true_beat, tolerance, *_ in reads:
        assert beat == pytest.approx(true_beat, abs=tolerance)
    for (then, earlier, *_, old_run), (now, beat, _, _, bpm, run) in pairwise(reads):
        assert beat >= earlier or run != old_run
        if case["smooth"]:
            assert beat - earlier == pytest.approx((now - then) * bpm / 60, rel=0.11)


@pytest.fixture(scope="module")
def game_port():
    """A game's development server, which holds a copy of the client."""
    files = partial(SimpleHTTPRequestHandler, directory=DEFAULTS / "clients" / "web")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        yield site.server_port
        site.shutdown()


@pytest.fixture
def allowed(game_port):
    return ("--allow-origin", f"http://localhost:{game_port}")


@pytest.fixture
def game(page, game_port):
    """Makes `client` in an empty page, and runs `then` before any socket can have opened."""

    def connect(server, then=""):
        page.open(game_port, "/")
        script = f"""
            const {{ Client }} = await import("/beatwell.js");
            window.client = new Client({{ port: args[0], timeoutSeconds: 20 }});
            window.failure = (promise) => promise.then(() => null, (error) => [error.name, error.message]);
            window.seen = [];
            window.until = async (test) => {{
                while (!(seen.push(...client.events()), test())) await new Promise(requestAnimationFrame);
            }};
            {then}
        """
        return page.run(script, server.server_port)

    return connect


def test_it_has_every_method_of_the_python_client(game, stepped, allowed):
    names = [name for name in dir(beatwell_client.Client) if not name.startswith("_")]
    names = sorted(set(names) - {"game_frame"})  # a page's frame ends by itself, with its handler
    camel = [re.sub("_(.)", lambda match: match[1].upper(), name) for name in names]
    assert len(camel) > 40
    assert game(stepped(*allowed), f"return {json.dumps(camel)}.filter((name) => !(name in client))") == []


def test_every_command_is_accepted_even_before_the_socket_opens(game, stepped, allowed):
    server = stepped(*allowed)
    script = """
        client.start("Sunrise Hop", 4); client.setSpeed(1.5); client.setBpm(120); client.seek(0);
        client.pause(); client.resume(); client.setTerrain(1); client.setFever(true);
        client.setZones({ 1.5: "sea" }); client.at(2).play("drip", 0.5, -1);
        client.nextBeat().place("moan", 2, 1); client.nextBar().muffle(900, 0.1); client.muffle(8000);
        client.startAmbience(); client.pauseAmbience(); client.resumeAmbience(); client.setTension(0.5);
        client.setHunter(1, "ear", 2, 0.5, true); client.removeHunter(1); client.removeHunter();
        client.setFlashlight(false); client.setParam("tension", 0.2); client.setBed("hiss", 0.5);
        client.bundle((both) => { both.ping(3); both.pingWalls([[-2, 0]]); });
        client.bundle((later) => later.play("rockfall"), Date.now() / 1000 + 1.5);
        client.setVolume("music", 0.5); client.setLatency(10);
        await client.step(0.5); client.death(); client.stopAmbience();
        client.startCalibration(); client.stopCalibration();
        await client.step(1.5); client.stop(); client.reset(); await client.sync();
    """
    game(server, script)
    sounds = {event["name"]: event for event in server.sounded("sound")}
    assert sounds.keys() >= {"drip", "moan", "ping", "echo", "rockfall", "death", "impact"}
    assert (sounds["drip"]["frame"], sounds["drip"]["gain"], sounds["drip"]["pan"]) == (48_000, 0.5, -1)


def test_queries_made_at_once_get_their_own_answers(game, stepped, allowed):
    server = stepped(*allowed)
    script = """
        client.start(); client.setTerrain("lava");
        await client.step(60 / 112 + 0.02);
        const [hit, refused, track, terrains, notes, poll, identity, earlier] = await Promise.all([
            client.hit(), failure(client.track("né")), client.track(1), client.names("terrains"),
            client.chart(0, 40, 1), client.poll(), client.identify(), failure(client.sync()),
        ]);
        return { hit, refused, track: [track.bpm, track.bars, [...track.zones.values()]], notes, poll,
                 sea: terrains.get("sea"), identity, earlier };
    """
    got = game(server, script)
    with beatwell_client.Remote(server.server_port) as remote:
        notes = remote.chart(0, 40, 1)
        assert got["identity"]["instance"] == remote.identify().instance
    assert [(n["beat"], n["midi"], n["part"]) for n in got["notes"]] == [
        (n.beat, n.midi, n.part) for n in notes
    ]
    assert (got["hit"]["beat"], got["poll"]["bpm"], got["sea"]) == (1, 112, 2)
    assert got["track"] == [112, 20, ["field", "burrow", "field"]]
    assert got["refused"][0] == got["earlier"][0] == "ServerError"
    assert got["refused"][1].startswith("/track") and "né" in got["refused"][1]
    assert got["earlier"][1].startswith("/terrain") and "/track" not in got["earlier"][1]


def test_no_tick_is_lost_at_the_end_of_a_loop(game, serve, allowed):
    script = """
        await client.waitForServer();
        client.bundle((together) => (together.start(4, 0, 2), together.setLoop(0, 4)));
        const ticks = [];
        await until(() => ticks.push(...client.ticks()) > 120);
        return ticks;
    """
    ticks = game(serve("--output", "null", *allowed), script)
    assert ticks == [count % 96 / 24 for count in range(len(ticks))]


def test_ticks_and_beat_events_come_once_each_through_speed_changes(game, serve, allowed):
    script = """
        await client.waitForServer();
        client.start(1, 0, 4);
        const [ticks, beats] = [[], []];
        await until(() => {
            ticks.push(...client.ticks());
            beats.push(client.beat());
            if (client.beat() > 1) client.setSpeed(3 + (beats.length % 10) / 10);
            return ticks.at(-1) >= 8.5 && seen.some((event) => event.type === "beat" && event.beat === 8);
        });
        const around = [await client.poll(), client.position(), await client.poll()].map(({ beat }) => beat);
        return [ticks, beats.filter((beat) => beat > 0), seen.filter(({ type }) => type === "beat"), around];
    """
    ticks, beats, events, (before, local, after) = game(serve("--output", "null", *allowed), script)
    assert ticks == [count / 24 for count in range(len(ticks))] and ticks[-1] >= 8.5
    assert beats == sorted(beats)
    assert [event["beat"] for event in events][:9] == list(range(9))
    assert before - 0.5 < local < after + 0.5


def test_it_waits_for_a_late_server_and_notices_a_restart(game, page, stepped, allowed):
    gone = stepped()
    gone.stop()
    name, message = game(gone, "return failure(client.status())")
    assert name == "NoServerError"
    assert " ".join(allowed) in message
    for beat in [64, 8]:
        server = stepped("--port", gone.server_port, *allowed)
        page.run("await client.waitForServer(); client.start(); client.pause(); client.seek(args[0])", beat)
        assert page.run("await client.step(0.1); await client.sync(); return client.beat()") == beat
        server.stop()
        page.run("await until(() => !client.connected)")
    links = page.run("return seen.filter(({ type }) => type.endsWith('connected')).map((e) => e.restarted)")
    assert links == [None, False, None, True, None]


def test_a_frame_acts_together_and_a_new_server_gets_the_state(game, page, stepped, allowed):
    server = stepped(*allowed)
    script = """
        await client.waitForServer();
        client.setVolume("music", 0.25);
        client.start("glass tide", 16);
        window.cave = { position: [0, 0] };
        client.emitter(cave).play("drip");
        cave.position = [4, 0];
        await client.step(0.01);
        await client.sync();
    """
    game(server, script)
    assert [(each["gain"], each["pan"]) for each in server.sounded("sound")] == [(0.25, 1)]
    server.stop()
    page.run("await until(() => seen.some(({ type }) => type === 'emitter'))")
    server = stepped("--port", server.server_port, *allowed)
    status = page.run("await client.waitForServer(); await client.step(0.1); return client.status()")
    assert (status["track"], status["volumes"]["music"], status["rejected"]) == ("GLASS TIDE", 0.25, 0)
    assert server.beat() > 16


def test_a_page_from_an_origin_that_was_not_allowed_cannot_drive_the_server(game, stepped, allowed):
    server = stepped()
    assert game(server, "client.play('drip'); return failure(client.sync())")[0] == "NoServerError"
    server.step(0.1)
    assert server.sounded("sound") == []
    assert " ".join(allowed) in server.stderr()


def test_the_example(page, game_port, stepped, allowed):
    server = stepped(*allowed)
    page.open(game_port, f"/example.html?port={server.server_port}")
    page.until(lambda: page.text("#news") == "connected")
    page.click("#start")
    server.until(lambda status: status["track"] == "SUNRISE HOP")
    page.click("#hit")
    page.until_text("#news", " ms")
    server.step(5)
    page.until_text("#news", "Entering sea")


def test_a_chart_and_its_judge(game, stepped, allowed, tmp_path):
    write_song(tmp_path / "game/songs/Up", {"up.sm": SM})
    script = """
        client.close(); client = new Client({ port: args[0], stepped: true }); // a hit then has no trip
        const { title, artist, parts: [part] } = await client.track("up");
        client.start("up"); client.judge(part.name); await client.step(1);
        const [first, second] = [await client.hitNote(part.name, 1), await client.hitNote(part.name, 1)];
        const missed = client.events().filter((event) => event.type === "miss").map((event) => event.beat);
        const [end, { grades }] = [(await client.hitRelease(part.name, 1)).beat, await client.score()];
        const { stops } = await client.trackMap("up");
        return [title, artist, [...stops.keys()], first.grade, second.grade, missed, end, grades.miss];
    """
    found = game(stepped(*allowed, "--project", tmp_path / "game"), script)
    assert found == ["Up Hill", "The Slopes", [2], "perfect", "miss", [0], 4, 2]


def test_a_track_map_and_a_note_hit(game, stepped, allowed, tmp_path):
    (tmp_path / "song/config").mkdir(parents=True)
    (tmp_path / "song/config/song.yaml").write_text(SONG)
    script = """
        client.start("suite"); await client.step(1.02);
        const { tempos, meters, sections, endBeat } = await client.trackMap("suite");
        return [[...tempos], [...meters], [...sections], endBeat, (await client.hitNote("tune", 64)).beat];
    """
    assert game(stepped(*allowed, "--project", tmp_path / "song"), script) == [
        [[0, 120], [6.5, 90]],
        [[0, [3, 4]], [6, [6, 8]]],
        [["intro", 0], ["verse", 6]],
        12,
        1,
    ]
