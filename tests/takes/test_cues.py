import pytest

from beatwell.commands.reading import read_command
from beatwell.errors import Refusal
from beatwell.takes.cues import cue_line, read_sheet
from support.rendering import defaults, render

CLEAN = '0 /beat/start "sunrise hop"\n0 /zones 16 burrow 32 sea\n4.5 /ping 3 7.5 12\n'
HEADER = "# beatwell journal version=2 seed=7 sample-rate=44100 project={}\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.cues").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(tmp_path / "a.cues", defaults())

    return read


def commands(sheet):
    return [(cue.seconds, *cue.command.words()) for cue in sheet.cues]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").upper(),
        CLEAN.replace(" /", "\t /").replace("\n", "  # it's a note\n\n"),
        CLEAN.replace('"', "'").replace("16", "16.0").replace("4.5", "45e-1").rstrip(),
        CLEAN.replace('"sunrise hop"', "“sunrise hop”").replace("3 7", "3\xa07").replace("\n", " # x\n"),
        "4.5 /ping 3 7.5 12\n0 /beat/start/1\n0 /zones 16 1 32 2",
    ],
)
def test_a_sheet_as_people_save_it(read, text):
    assert commands(read(text)) == commands(read(CLEAN))


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("4,5 /ping", "expected a time in seconds"),
        ("-1 /ping", "expected a time in seconds"),
        ("nan /ping", "expected a time in seconds"),
        ("1e9 /ping", "from 0 to 86,400"),
        ("/ping", "expected a time in seconds"),
        ("4", "expected an address"),
        ("4 /pnig", "did you mean /ping?"),
        ("4 /ping nan", "/ping: distance"),
        ('4 /beat/start "sunrise hop', "a quote is not closed"),
        ("4 /beat/start sunrise hop", "did you mean sunrise-hop?"),
        ("4 /step 1", "/step has no place"),
        ("4 /ping" + " 1" * 70_000, "longer than the limit"),
        ("4 /play caf\udce9", "not UTF-8"),
        ("4 /play\u200b drip", r"remove the invisible character '\u200b'"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_a_bad_line_is_told_with_its_number(read, line, told):
    with pytest.raises(Refusal, match=r"a\.cues: line 5: ") as refusal:
        read(f"# a sheet\n{CLEAN}{line}\n".encode(errors="surrogateescape"))
    assert told in str(refusal.value)


def test_a_sharp_or_a_number_sign_within_a_name_begins_no_comment(read):
    sheet = read("0 /emitter/remove guard#1 #2\n0 /emitter/remove guard#it's\n0 /emitter/remove '#a' # '")
    assert [words[2] for words in commands(sheet)] == ["guard#1", "guard", "#a"]


def test_a_journal_of_format_1_opens(read):
    sheet = read(
        HEADER.format(defaults().origin.fingerprint)
        + "0.078146 /beat/start daily-2027-03-14 0.0 1.0\n"
        + "0.079854 /hunter 'bat #1' ear 2.0 1.0 1\n"
        + "0.082229 /next/bar /terrain sea\n"
        + "# end 2.054354\n"
    )
    assert (sheet.header.seed, sheet.header.sample_rate, sheet.end_seconds, sheet.warnings) == (
        7,
        44_100,
        2.054354,
        [],
    )
    assert commands(sheet) == [
        (0.078146, "/beat/start", "daily-2027-03-14", 0, 1),
        (0.079854, "/hunter", "bat-#1", "ear", 2, 1, 1),
        (0.082229, "/next/bar", "/terrain", "sea"),
    ]


@pytest.mark.parametrize("id", [7, -1, 2**60 + 1, "007", "1.5", "nan", "it's “x”", "a # b", "é"])
def test_any_id_reads_back_from_a_journal(read, id):
    command = read_command("/hunter/remove", [id], defaults())
    assert read(HEADER.format("abc") + cue_line(1, command.words())).cues[0].command == command


def test_a_journal_cut_anywhere_opens_up_to_its_last_whole_entry(read):
    header, body = (
        HEADER.format(defaults().origin.fingerprint),
        "1.000000 /ping 3.0 75.0\n2.000000 /tension 0.25\n# end 12.500000\n",
    )
    whole = commands(read(header + body))
    for length in range(len(body) - 1):
        sheet = read(header + body[:length])
        assert commands(sheet) == whole[: body[:length].count("\n")]
        assert "cut short" in sheet.warnings[0]


def test_a_journal_from_elsewhere_says_so(read):
    with pytest.raises(Refusal, match="format version '3'"):
        read("# beatwell journal version=3 whatever\n")
    assert "other patches" in read(HEADER.format("abc") + "# end 1.000000\n").warnings[0]
    with pytest.raises(Refusal, match=r"unknown sound 'coin'.*give its --project"):
        read(HEADER.format("abc") + "0 /play coin\n")


def test_a_journal_of_a_take_with_late_commands_says_so(read):
    sheet = read(
        HEADER.format(defaults().origin.fingerprint) + "# inexact late=3 restarts=0\n# end 1.000000\n"
    )
    assert ["late commands" in warning for warning in sheet.warnings] == [True]


def test_a_cue_on_the_last_frame_is_still_run():
    assert render("0 /beat/start\n1 /beat/stop\n1 /beat/seek 4", 1).refusals


def test_a_journal_says_when_its_project_was_edited(read):
    sheet = read(HEADER.format(defaults().origin.fingerprint) + "# reloaded 10.320000\n# end 11.000000\n")
    assert sheet.warnings == ["the project was edited at 10.32 s, which is not replayed"]


def test_a_version_1_journal_replays_with_no_check_of_its_patches(read):
    sheet = read(HEADER.replace("version=2", "version=1").format("abc_def") + "0.5 /ping\n# end 1.000000\n")
    assert (sheet.warnings, sheet.header.seed, len(sheet.cues)) == ([], 7, 1)
