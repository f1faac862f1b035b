"""A mistake in a mix is refused with its file, its line and the nearest right name."""

import pytest

from beatwell.errors import Refusal
from support.rendering import project_of


def refusal(text):
    with pytest.raises(Refusal) as caught:
        project_of(text)
    return str(caught.value)


def effect(keys):
    return f"buses:\n  world:\n    effects:\n      fx: {{{keys}}}"


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        ("buses:\n  a: {to: b}\n  b: {to: a}", 4, "a circle of buses: a joins b, b joins a"),
        ("buses:\n  a: {}\n  master: {to: a}", 4, "a circle of buses"),
        ("buses:\n  a: {to: a}", 3, "a circle of buses: a joins a"),
        (
            "buses:\n  master:\n    sends: {cave: 0.1}",
            4,
            "master sends through cave to reverb, reverb joins master",
        ),
        (effect("type: duck, key: world"), 5, "would depend on itself: world is the key of world"),
        (effect("type: duck, key: master"), 5, "would depend on itself"),
        (effect("type: duck, key: reverb") + "\n    sends: {cave: 1}", 5, "would depend on itself"),
        (effect("type: duck, key: musc"), 5, "unknown bus 'musc' (did you mean music?)"),
        (effect("type: duck"), 5, "fx.key: missing"),
        (effect("type: low-pas, hz: 100"), 5, "unknown effect 'low-pas' (did you mean lowpass?)"),
        (effect("hz: 100"), 5, "expected a `type`, one of: lowpass, highpass"),
        (effect("type: compressor, treshold_db: 1"), 5, "unknown key (did you mean threshold_db?)"),
        (effect("type: delay"), 5, "missing; expected `seconds` or `beats`"),
        (effect("type: delay, seconds: 1, beats: 1"), 5, "beats: should be left out"),
        (effect("type: delay, seconds: 1, feedback: 1"), 5, "expected at most 0.99"),
        (effect("type: eq, hz: 100, shape: peek"), 5, "(did you mean peak?)"),
        (effect("type: lowpass, hz: .nan"), 5, "expected a"),
        (effect("type: pump, part: kik"), 5, "(did you mean kick?)"),
        ("buses:\n  a:\n    effects: {a.b: {type: drive}}", 4, "expected a name"),
        ("buses:\n  a:\n    effects: {sends: {type: drive}}", 4, "an effect needs another name"),
        ("buses:\n  output: {}", 3, "a bus needs another name"),
        ("buses:\n  a: {to: mastr}", 3, "unknown bus 'mastr' (did you mean master?)"),
        ("buses:\n  a: {sends: {hal: 1}}", 3, "(did you mean hall?)"),
        ("buses:\n  a: {id: 1}", 3, "1 is already the id of music"),
        ("sounds:\n  drip: {bus: efects}", 3, "(did you mean effects?)"),
        ("music:\n  parts:\n    lead: {bus: musik}", 4, "(did you mean music?)"),
        ("terrains:\n  sea:\n    parts: {lead: {bus: effects}}", 4, "a terrain cannot move a part"),
        ("snapshots:\n  a:\n    set:\n      music.gian: 1", 5, "(did you mean music.gain?)"),
        ("snapshots:\n  a:\n    set:\n      music.gain: -6", 5, "expected 0 to 4, got -6"),
        ("snapshots:\n  a:\n    set:\n      music.sends.hall: 1", 5, "give the bus `sends: {hall: 0}`"),
        ("snapshots:\n  a:\n    follows: {param: tenson}", 4, "(did you mean tension?)"),
        ("snapshots:\n  a:\n    follows: {param: tension, range: [1, 1]}", 4, "two different values"),
        ("snapshots:\n  a:\n    follows: {parm: tension}", 4, "(did you mean param?)"),
        (
            "actions:\n  a:\n    - /ping\n    - /play dripp",
            5,
            "a[1]: /play: name: unknown sound 'dripp' (did you mean drip?)",
        ),
        ("actions:\n  a:\n    - play drip", 4, "expected a command, such as /play door"),
        ("actions:\n  a:\n    - /status", 4, "/status changes no sound"),
        ("actions:\n  a:\n    - /snapshot menu", 4, "the project has no snapshots"),
        ("actions:\n  a:\n    - /next/bar/action/a", 4, "a circle of actions: a runs a"),
        ("actions:\n  a: [/action b]\n  b: [/action c]\n  c: [/action a]", 3, "a runs b runs c runs a"),
    ],
)
def test_it_is_told(text, line, told):
    assert any(f"own.yaml:{line}: " in each and told in each for each in refusal(text).splitlines())


def entries(section, count, entry):
    return f"{section}:\n" + "".join(f"  n{index}: {entry(index)}\n" for index in range(count))


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (entries("buses", 81, lambda _: "{}"), "at most 80"),
        (
            "buses: {a: {effects: {" + ", ".join(f"e{n}: {{type: drive}}" for n in range(9)) + "}}}",
            "at most 8",
        ),
        (entries("buses", 54, lambda _: "{effects: {a: &c {type: compressor}, b: *c, c: *c}}"), "160 ducks"),
        (entries("snapshots", 513, lambda _: "{}"), "at most 512"),
        (
            entries("actions", 10, lambda n: f"[/action n{n + 1}]" if n < 9 else "[]"),
            "deeper than the limit of 8",
        ),
        (
            entries("actions", 7, lambda n: [f"/action n{n + 1}"] * 50 if n < 6 else "[]"),
            "more than 4,096 commands",
        ),
        (entries("actions", 1, lambda _: ["/beat/stop"] * 33), "limit of 32"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_past_a_limit_it_is_refused(text, told):
    assert told in refusal(text)
