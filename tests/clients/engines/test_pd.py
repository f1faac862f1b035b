import re
import shutil
import socket

import pytest

from clients.engines.programs import assert_follows
from clients.engines.vectors import CLIENTS
from support.programs import need
from support.servers import PATIENCE_SECONDS

LIVE = ("--output", "null", "--no-http")
HEADLESS = ("-nogui", "-nosound", "-nomidi", "-nrt", "-noprefs")
FAULT = "error:|couldn't|failed"

# Opens one object, and passes each line from the test to the receiver that it names.
HOST = """#N canvas 0 0 400 300 12;
#X obj 0 0 {box};
#X obj 0 0 loadbang;
#X msg 0 0 connect 127.0.0.1 {port};
#X obj 0 0 netsend;
#X obj 0 0 list;
#X obj 0 0 t l l;
#X obj 0 0 list split 1;
#X obj 0 0 list split 1;
#X obj 0 0 list trim;
#X obj 0 0 send;
#X obj 0 0 r beatwell-light;
#X obj 0 0 print light;
#X connect 1 0 2 0;
#X connect 2 0 3 0;
#X connect 3 1 4 0;
#X connect 4 0 5 0;
#X connect 5 1 6 0;
#X connect 6 0 9 1;
#X connect 5 0 7 0;
#X connect 7 1 8 0;
#X connect 8 0 9 0;
#X connect 10 0 11 0;
"""
OUTLETS = """#X obj 0 0 r in;
#X obj 0 0 r show;
#X obj 0 0 list;
#X obj 0 0 print position;
#X obj 0 0 print beat;
#X obj 0 0 print news;
#X connect 12 0 0 0;
#X connect 13 0 14 0;
#X connect 0 0 14 1;
#X connect 14 0 15 0;
#X connect 0 1 16 0;
#X connect 0 3 17 0;
"""


@pytest.fixture
def pd(launch, tmp_path):
    """Runs Pd on one object, and gives the program, with `tell` to send it messages."""
    started = []

    def start(box, wiring=""):
        with socket.create_server(("127.0.0.1", 0)) as door:
            door.settimeout(PATIENCE_SECONDS)
            (tmp_path / "host.pd").write_text(HOST.format(box=box, port=door.getsockname()[1]) + wiring)
            program = launch(need("pd"), *HEADLESS, "-path", CLIENTS / "pd", "host.pd")
            line, _ = door.accept()
        program.tell = lambda text: line.sendall(f"{text};".encode())
        started.append((program, line))
        return program

    yield start
    for program, line in started:
        line.close()
        assert [text for text in program.printed if re.search(FAULT, text)] == []


def test_follows_the_beat_of_a_server_that_starts_late_and_restarts(pd, serve, mock):
    patch = pd(f"beatwell {mock.port}", OUTLETS)
    mock.socket.recv(65536)
    mock.close()

    def read_beat():
        patch.tell("in bang; show bang")
        _, whole, fraction = next(line for line in patch.lines() if line.startswith("position:")).split()
        return int(whole) + float(fraction)

    for first_beat in (57600, 4):
        with serve(*LIVE, "--port", mock.port) as server:
            patch.expect("news: connected 1")
            patch.tell(f"in /beat/start 1 {first_beat} 2")
            beats = (int(line[5:]) for line in patch.lines() if line.startswith("beat:"))
            first, second = next(beats), next(beats)
            assert first_beat <= first < second < server.beat() + 0.1
            assert_follows(server, read_beat, 224)
            patch.tell("in /terrain sea")
            assert any(re.fullmatch(r"news: event terrain \S+ sea", line) for line in patch.lines())
        patch.expect("news: connected 0")


def test_the_performers_controls_play_the_server(pd, serve):
    server = serve(*LIVE)
    server.send("/subscribe")
    patch = pd(f"performer {server.server_port} localhost")
    patch.tell("beatwell-track-1 bang")
    assert server.wait("/event/transport")[2:4] == [112, 1]
    patch.expect("light: bang")
    patch.tell("beatwell-zone-sea bang")
    server.until(lambda status: status["terrain"] == "sea")
    patch.tell("beatwell-tension 0.75")
    server.until(lambda status: status["tension"] > 0.1)
    patch.tell("beatwell-pause bang")
    assert server.wait("/event/transport")[3] == 2


def test_each_control_sends_its_command(pd, mock):
    expected = {f"track-{number} bang": ("/beat/start", [number]) for number in [*range(1, 7), "daily"]}
    expected |= {f"zone-{name} bang": ("/terrain", [name]) for name in ("field", "burrow", "sea", "mountain")}
    expected |= {f"{name} bang": (f"/beat/{name}", []) for name in ("pause", "resume", "stop")}
    expected |= {
        "on-bar 1; beatwell-zone-sea bang": ("/next/bar/terrain", ["sea"]),
        "on-bar 0; beatwell-zone-sea bang": ("/terrain", ["sea"]),
        "fever 1": ("/fever", [1]),
        "tension 0.5": ("/tension", [0.5]),
        "enter bang": ("/ambience/start", []),
        "ping bang": ("/ping", [4, 9, 14]),
        "leave bang": ("/ambience/stop", []),
    }
    panel = (CLIENTS / "pd/performer.pd").read_text()
    controls = re.findall(r" (?:bng|tgl|vsl) [\d ]+ beatwell-(\S+)", panel)
    assert set(controls) == {press.split()[0] for press in expected}
    patch = pd(f"performer {mock.port}")
    for press, (address, args) in expected.items():
        patch.tell(f"beatwell-{press}")
        assert mock.wait(address) == args


@pytest.mark.parametrize("name", ["performer.pd", "beatwell-help.pd"])
def test_a_patch_opened_by_itself_polls_the_default_port(launch, mock, tmp_path, name):
    shutil.copytree(CLIENTS / "pd", tmp_path, dirs_exist_ok=True)
    for patch in tmp_path.glob("*.pd"):
        patch.write_text(patch.read_text().replace("9000", str(mock.port)))
    program = launch(need("pd"), *HEADLESS, name)
    assert mock.wait("/beat/poll") != mock.wait("/beat/poll")
    assert not re.search(FAULT, "\n".join(program.printed))
