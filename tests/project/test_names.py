"""Names in any script, users' text in replies, and the cost of reporting mistakes."""

import difflib
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from beatwell.errors import Refusal
from beatwell_client.testing.take import Take
from support.rendering import project_of, render
from support.stepping import Caller, sent, stepped_dispatcher

TONE = "{layers: [{tone: sine, seconds: 0.1}]}"
NAMES = [
    "दरवाज़ा",
    "கதவு",
    "ประตูน้ำ",
    "بَاب",
    "می\u200cرود",
    "ドア・ベル",
    "爆発\u3000大",
    "문",
    "སྒོ་ཆེན",
    "Café",
    "İz",
    "Straße",
]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("written", ["NFC", "NFD"])
def test_a_name_may_be_in_any_script_and_either_spelling(name, written):
    project = project_of(f"sounds: {{{normalize(written, name)}: {TONE}}}")
    game = Caller(stepped_dispatcher(project))
    spellings = [normalize(form, name) for form in ("NFC", "NFD")]
    for spelling in spellings:
        assert game("/play", spelling) == []
    game.step(0.1)
    game.dispatcher.finish()
    first, second = (event["name"] for event in game.dispatcher.log)
    assert first == second == sent(game("/list", "sounds"), "/listed/item")[-1][1]
    reel = SimpleNamespace(studio=SimpleNamespace(sample_rate=48_000), events=lambda *_: game.dispatcher.log)
    take = Take(reel, 0, 4800)
    for spelling in spellings:
        take.assert_sounded(spelling)


def test_a_cue_sheet_takes_them_too():
    project = project_of("sounds:\n" + "".join(f"  {name}: {TONE}\n" for name in NAMES))
    heard = render([f'0 /play "{normalize("NFD", name)}"' for name in NAMES], 0.1, project=project)
    assert len({event["name"] for event in heard.log}) == len(NAMES)


def test_both_spellings_are_one_key_and_one_id(game):
    with pytest.raises(Refusal, match="duplicate key"):
        project_of(f"sounds: {{caf\xe9: {TONE}, cafe\u0301: {TONE}}}")
    game("/hunter", "Ren\xe9", "ear", 1, 1, 0)
    game("/hunter", "rene\u0301", "ear", 2, 2, 0)
    assert game.status()["hunters"] == 1


@pytest.mark.parametrize("name", [r"a\e[2J", r"a\u202eb", r"a\0", "a//b", "/a"])
def test_a_name_holds_no_control_character_or_empty_folder(name):
    with pytest.raises(Refusal, match="expected a name") as refusal:
        project_of(f'sounds: {{"{name}": {TONE}}}')
    assert str(refusal.value).isprintable()


def test_a_newline_in_a_title_is_escaped():
    game = Caller(stepped_dispatcher(project_of(r'tracks: {sunrise hop: {title: "SUNRISE\nHOP"}}')))
    game("/beat/start", 1)
    assert sent(game("/list", "tracks"), "/listed/item")[0] == [1, r"SUNRISE\nHOP"]
    assert sent(game("/track", 1), "/track/info")[0][-1] == game.status()["track"] == r"SUNRISE\nHOP"


@pytest.fixture
def comparisons(monkeypatch):
    """How many names have been compared for a suggestion, which is where the time of a report goes."""
    compared, compare = [], difflib.SequenceMatcher.set_seq1
    monkeypatch.setattr(difflib.SequenceMatcher, "set_seq1", lambda *args: compared.append(compare(*args)))
    return compared


@pytest.mark.parametrize(
    "entry",
    [
        "sounds: {sound-%d: {layer: [{tone: sine, seconds: 1}]}}",
        "sounds: {sound-%d: {send: 1}}",
        "sounds: {sound-%d: {reverb: cav, layers: [{tone: sine, seconds: 1}]}}",
    ],
)
def test_the_same_mistake_many_times_over_is_reported_in_linear_time(comparisons, entry):
    counts = []
    for sounds in (475, 950):
        text = "sounds:\n" + "".join(f"  {entry[9:-1] % n}\n" for n in range(sounds))
        with pytest.raises(Refusal, match=f"and {sounds - 20} more"):
            project_of(text)
        counts.append(len(comparisons) - sum(counts))
    assert counts[1] <= 2 * counts[0] and counts[1] < 30 * 950


def test_a_slip_among_ten_thousand_sounds_is_found_without_looking_at_them_all(comparisons):
    project = project_of("sounds:\n" + "".join(f"  guard {n} step: {TONE}\n" for n in range(10_000)))
    for slip in ("guard-7351-stpe", "gaurd-7351-step"):
        with pytest.raises(Refusal, match="did you mean guard-7351-step"):
            project.find("sounds", slip)
    assert len(comparisons) < 200
