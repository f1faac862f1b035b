"""A message reads the same from its template as it does in full."""

import math
import random

import pytest

from beatwell.commands.reading import read_command
from beatwell.commands.templates import OscTemplates
from beatwell.errors import Refusal
from beatwell.server.osc.packets import parse
from support.commands import COMMANDS
from support.rendering import cues_of, defaults, project_of
from support.servers import packet
from support.stepping import Caller, stepped_dispatcher

FLOATS = [0.0, 0.25, 1.0, -1.0, 3.5, 100.0, -1e10, math.inf, math.nan]


def test_whatever_a_template_reads_is_what_the_full_reading_gives():
    chance, templates, project, from_template = random.Random(0), OscTemplates(), defaults(), 0
    for kind in [*COMMANDS.values()] * 150:
        args = [
            chance.choice([*project.names(each.kind)[:1], "a", 1] if each.kind else ["a", 1])
            if each.tag == "s"
            else chance.choice(FLOATS)
            for each in kind.args[: chance.randrange(len(kind.args) + 2)]
        ]
        data = packet(kind.address, *args, *[chance.choice(FLOATS)] * (chance.random() < 0.2))
        address, args, tags = parse(data)
        try:
            command = read_command(address, args, project)
        except Refusal:
            command = None
        if known := templates.read(data):
            assert list(known.words()) == list(command.words())
            from_template += 1
        elif command:
            templates.learn(data, address, tags, command)
    assert from_template > 500


@pytest.mark.parametrize("cut", [1, 4, 8])
def test_a_known_message_that_is_cut_short_is_still_malformed(game, cut):
    assert game("/play", "drip", 0.5, 0.5) == game("/play", "drip", 0.5) == game("/play", "drip") == []
    assert "malformed" in game.raw(packet("/play", "drip", 0.5, 0.5)[:-cut])[0][1][0]


def test_a_name_that_an_edit_removes_is_no_longer_known():
    game = Caller(stepped_dispatcher(project_of("sounds: {beep: {layers: [{tone: sine, seconds: 0.1}]}}")))
    assert game("/play", "beep", 0.5) == []
    game.dispatcher.reload(defaults())
    assert "unknown sound" in game.error("/play", "beep", 0.5)
    game.dispatcher.finish()


def test_a_cue_sheet_s_later_lines_are_clamped_and_refused_as_its_first_are():
    sheet = "0 /play drip 1 0\n1 /play drip 0.5 -0.25\n2.5 /play drip 9 -7\n"
    assert [(cue.seconds, *cue.command.values) for cue in cues_of(sheet, defaults())] == [
        (0, "drip", 1, 0, 0),
        (1, "drip", 0.5, -0.25, 0),
        (2.5, "drip", 4, -1, 0),
    ]
    with pytest.raises(Refusal, match="line 4: expected a time"):
        cues_of(sheet + "99999 /play drip 1 0\n", defaults())
