import textwrap

import jsonschema
import pytest
import yaml

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.packs import Project, load_project
from beatwell.project.schema import file_schema
from support.rendering import defaults, project_of, write_project

BEEP = "sounds:\n  beep:\n    layers:\n      - tone: sine\n        seconds: 0.5\n"
BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9)
)


def refusal_of(text):
    with pytest.raises(Refusal) as refusal:
        project_of(text)
    return str(refusal.value).partition("own.yaml")[2]


def test_a_project_adds_to_the_defaults_and_overrides_single_keys():
    project = project_of(BEEP + "  Ping: {send: 0.5}\ntracks: {sunrise_hop: {bpm: 90}}")
    assert project.sounds.keys() == {*defaults().sounds, "beep"}
    assert (project.sounds["ping"].send, project.sounds["ping"].layers) == (
        0.5,
        defaults().sounds["ping"].layers,
    )
    assert (project.tracks["sunrise-hop"].bpm, project.tracks["sunrise-hop"].title) == (90, "SUNRISE HOP")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (BEEP + "        atack: 0.1", ":7: sounds.beep.layers[0].atack: unknown key (did you mean attack?)"),
        (
            BEEP + "        filter: {hz: 100, typ: lowpass}",
            ":7: sounds.beep.layers[0].filter.typ: unknown key (did you mean type?)",
        ),
        (
            BEEP + "        hz: 1:30",
            ":7: sounds.beep.layers[0].hz: expected a number, such as 0.5, got '1:30'",
        ),
        (BEEP + "        level: .nan", ":7: sounds.beep.layers[0].level: expected a number"),
        (BEEP + "        level: nan", "expected a finite number"),
        (BEEP + "        level: 0,5", "expected a number, such as 0.5, got '0,5'"),
        (
            BEEP + "        noise: 1",
            ":5: sounds.beep.layers[0]: expected either `tone: WAVE` or `noise: SEED`",
        ),
        (BEEP + "        Seconds: 1", ":7: duplicate key 'Seconds', first on line 6"),
        (BEEP + "\tsend: 1", "use spaces, not tabs"),
        (BEEP.replace("tone: ", "tone:\xa0"), "no-break space"),
        ("version:\xa01\n\n# One\n# Two\n\nsounds: {}", "no-break space"),
        (BEEP + "    reverb: cav", ":7: sounds.beep.reverb: unknown reverb 'cav' (did you mean cave?)"),
        (BEEP + "    id: 0", "id: 0 is already the id of ping"),
        (
            BEEP.replace("sine", "sin"),
            "tone: expected 'sine', 'triangle', 'saw' or 'square', got 'sin' (did you mean sine?)",
        ),
        (BEEP.replace("0.5", "11"), ":6: sounds.beep.layers[0].seconds: expected at most 10, got '11'"),
        (BEEP.replace("0.5", ""), "expected a number, got nothing"),
        (BEEP.replace("beep", "../beep"), ":3: sounds.../beep: expected a name"),
        ("sounds:\n  beep: {send: 1}", ":3: sounds.beep.layers: missing"),
        ("sound: {}", ":2: sound: unknown key (did you mean sounds?)"),
        (
            "tracks: {sunrise hop: {plan: [field, see]}}",
            "tracks.sunrise hop.plan[1]: unknown terrain 'see' (did you mean sea?)",
        ),
        ("tracks: {sunrise hop: {prog: 0 4 5 3}}", "expected a list"),
        ("tracks: {sunrise hop: {parts: {leed: {gain: 2}}}}", "(did you mean lead?)"),
        ("styles: {pop: {kick: x...}}", "styles.pop.kick: should be 16 steps"),
        (BEEP + "        decay: 1e300", ":7: sounds.beep.layers[0].decay"),
        (
            BEEP.replace("tone: sine", "noise: 1") + "        hz: 90",
            ":7: sounds.beep.layers[0].hz: should be left",
        ),
        (BEEP.replace("tone: sine", "noise: 1") + "        to_hz: 90", "noise has no pitch"),
        ("sounds: {pnig: {send: 0.5}}", "(did you mean ping?)"),
        ("terrains: {sea: {id: 7}}", "terrains.sea.id: a built-in id cannot change"),
        (
            "beds: {hiss: {layers: [{sources: [{noise: 1}], lfos: [{target: hz, hz: 1, depth: 1}]}]}}",
            "needs a tone",
        ),
        ("a: " + "[" * 20, ":2: nested deeper than the limit of 16"),
        ("a: " + "[" * 100_000, ":2: "),
        ("a: &a [*a]", "no finished &a"),
        (BOMB, "more than the limit of 250,000 values"),
        ("#" * 3_000_000, ": larger than the limit of 2 MiB"),
        ("sounds: {}\n---\nbeds: {}", ":4: a second YAML document"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_told_once_with_its_place(text, told):
    refusal = refusal_of(text)
    assert told in refusal
    assert "\n" not in refusal


def test_yamls_guesses_are_not_made():
    project = project_of("""
        sounds: {off: {id: 0100, layers: [{tone: Sine, hz: 1e3, seconds: 1}]}}
        terrains: {sea: {legato: off}}
        tracks: {sunrise hop: {bars: 010, root: 62.0}}
    """)
    assert (project.sounds["off"].id, project.sounds["off"].layers[0].hz) == (100, 1000)
    assert project.terrains["sea"].legato is False
    assert (project.tracks["sunrise-hop"].bars, project.tracks["sunrise-hop"].root) == (10, 62)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_project(tmp_path, encoding):
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "Own.YML").write_text(f"# café\n\nVersion: 1\n{BEEP}\n", encoding, newline="\r\n")
    (tmp_path / "config" / ".#lock.yaml").write_text("{")
    (tmp_path / "config" / "empty.yaml").touch()
    assert (
        load_project(tmp_path).origin.fingerprint
        == project_of(BEEP).origin.fingerprint
        != defaults().origin.fingerprint
    )


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"sounds: {}", "other.yaml:1: version: missing"),
        (b"version: 3", "other.yaml:1: version: this Beatwell reads formats 1 to 2, got '3'"),
        (b"version: 1\n# caf\xe9\n", "other.yaml:2: not UTF-8"),
        (b"version: 1\n" + BEEP.encode(), "'beep' is already set at"),
    ],
)
def test_a_file_that_cannot_be_used(tmp_path, content, told):
    (write_project(tmp_path, BEEP) / "patches" / "other.yaml").write_bytes(content)
    with pytest.raises(Refusal, match=told):
        load_project(tmp_path)


def test_every_yaml_file_that_ships_fits_the_schema():
    validator = jsonschema.Draft202012Validator(file_schema(Project))
    validator.check_schema(validator.schema)
    files = [
        f for part in ("patches", "config", "examples", "server") for f in (DEFAULTS / part).rglob("*.yaml")
    ]
    assert len(files) > 15
    for file in files:
        validator.validate(yaml.safe_load(file.read_bytes()))
    assert validator.is_valid({"version": 1, "tracks": {"sunrise hop": {"bpm": 90}}})
    for wrong in (BEEP.replace("sine", "sin"), BEEP.replace("seconds", "secs"), BEEP.replace("0.5", "11")):
        assert not validator.is_valid(yaml.safe_load("version: 1\n" + textwrap.dedent(wrong)))
