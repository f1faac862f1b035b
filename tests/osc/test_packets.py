import json
import math
import struct
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beatwell.commands.arguments import Opaque
from beatwell.errors import Refusal
from beatwell.server.osc.packets import MAX_MESSAGES, parse, seconds_ahead, split
from support.servers import bundle, packet

CASES = json.loads(Path(__file__).with_name("packets.json").read_text(encoding="utf-8"))


def decode(data):
    return [parse(message) for message in split(data)[0]]


def cases(*kinds):
    chosen = [case for case in CASES if case["kind"] in kinds]
    return pytest.mark.parametrize("case", chosen, ids=[case["name"] for case in chosen])


def as_written(value):
    if isinstance(value, Opaque):
        name = {"t": "timetag", "r": "rgba", "m": "midi", "I": "impulse"}[value.tag]
        return {name: value.data.hex() or True}
    if isinstance(value, bytes):
        return {"blob": value.hex()}
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    return [as_written(item) for item in value] if isinstance(value, list) else value


def messages_in(reading):
    if "elements" in reading:
        return [message for element in reading["elements"] for message in messages_in(element)]
    return [(reading["address"], reading["args"])]


@cases("valid", "tolerate")
def test_packet_is_read_right(case):
    read = [(address, as_written(args)) for address, args, _ in decode(bytes.fromhex(case["hex"]))]
    assert read == messages_in(case["reading"])


@cases("malformed", "limit")
def test_bad_packet_gets_one_error_and_changes_nothing(case, game):
    before = game.status()
    ((address, (text,)),) = game.raw(bytes.fromhex(case.get("hex", "")))
    assert address == "/error"
    assert "malformed" in text or "limit" in text
    assert game.status() == before | {"rejected": 1}


@pytest.mark.parametrize(
    ("name", "due"),
    [
        ("bundle_immediate", None),
        ("bundle_timetag_zero", None),
        ("bundle_past_2020", None),
        ("bundle_era1_2037", datetime(2037, 1, 1, tzinfo=UTC)),
        ("bundle_immediate_inside_future", datetime(2035, 1, 1, 0, 0, 0, 500_000, tzinfo=UTC)),
    ],
)
def test_timetags(name, due):
    now = datetime(2027, 1, 1, tzinfo=UTC)
    messages, timetags = split(bytes.fromhex(next(case["hex"] for case in CASES if case["name"] == name)))
    assert seconds_ahead(timetags.get(len(messages) - 1, ()), now.timestamp()) == pytest.approx(
        ((due or now) - now).total_seconds(), abs=1e-3
    )


def test_a_bundle_with_a_broken_end_does_nothing_at_all(game):
    ((address, _),) = game.raw(bundle(packet("/beat/start")) + struct.pack(">i", -4))
    assert address == "/error"
    assert game.poll()[2] == 0


def test_a_bundle_of_too_many_messages_is_refused():
    with pytest.raises(Refusal, match="limit of 1024 messages"):
        decode(bundle(*[packet("/sync")] * (MAX_MESSAGES + 1)))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from([case["hex"] for case in CASES if "hex" in case]),
    st.integers(0, 80),
    st.binary(max_size=6),
)
def test_a_damaged_packet_is_read_or_refused(original, at, patch):
    data = bytes.fromhex(original)
    try:
        assert all(address.startswith("/") for address, *_ in decode(data[:at] + patch + data[at + 3 :]))
    except Refusal as refusal:
        assert str(refusal).isprintable()
