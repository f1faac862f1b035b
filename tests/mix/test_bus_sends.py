"""Sends from one bus to another."""

import numpy as np
import pytest

from beatwell.errors import Refusal
from support.listening import cut, peak
from support.mixing import tone
from support.rendering import RATE, project_of, render

DUB = f"""
buses:
  band: {{}}
  drums: {{to: band, sends: {{echo: 0.5}}}}
  echo: {{effects: {{dub: {{type: delay, seconds: 0.25, feedback: 0.6, mix: 1}}}}}}
sounds:
  hit: {{bus: drums, layers: [{{tone: sine, hz: 900, level: 0.3, seconds: 0.02}}]}}
  tone: {tone("drums")}
"""


def echoes(cues, project=DUB):
    """The peak of the hit and of its next three echoes, as shares of the hit's own."""
    plain = peak(render("0 /play hit", 0.1, project=project_of(DUB)).master)
    audio = render(cues, 1, project=project_of(project)).master
    return [peak(cut(audio, n / 4, n / 4 + 0.1)) / plain for n in range(4)]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (["0 /play hit"], [1, 0.5, 0.3, 0.18]),
        (["0 /play hit", "0.1 /set drums.sends.echo 0"], [1, 0.5, 0.3, 0.18]),
        (["0 /play hit", "0.1 /mute drums 1"], [1, 0.5, 0.3, 0.18]),
        (["0 /set drums.sends.echo 0", "0 /play hit"], [1, 0, 0, 0]),
        (["0 /volume drums 0.5", "0 /play hit"], [0.5, 0.25, 0.15, 0.09]),
        (["0 /volume band 0.5", "0 /play hit"], [0.5, 0.25, 0.15, 0.09]),
        (["0 /volume master 0.5", "0 /play hit"], [0.5, 0.25, 0.15, 0.09]),
        (["0 /solo drums 1", "0 /play hit"], [1, 0.5, 0.3, 0.18]),
        (["0 /solo echo 1", "0 /play hit"], [0, 0.5, 0.3, 0.18]),
    ],
)
def test_the_level_of_each_echo(cues, expected):
    assert echoes(cues) == pytest.approx(expected, abs=0.002)


def test_a_send_adds_no_delay():
    project = project_of(f"buses: {{a: {{sends: {{b: 0.5}}}}, b: {{}}}}\nsounds: {{tone: {tone('a')}}}")
    sent, dry = (render([*cues, "0 /play tone"], 0.3, project=project) for cues in ([], ["0 /mute b 1"]))
    assert peak(dry.master) > 0.05
    assert np.allclose(sent.master, 1.5 * dry.master, atol=1e-6)


def test_a_fader_that_only_echoes_pass_does_not_jump():
    """The bus has no sound of its own, so only the send tells that it is not silent."""
    cues = ["0 /play tone", "0.4 /volume echo 0 0", "0 /solo echo 1"]
    audio = render(sorted(cues), 0.5, project=project_of(DUB)).master[:, 0]
    assert np.abs(np.diff(cut(audio, 0.39))).max() < 1.1 * peak(audio) * 2 * np.pi * 1000 / RATE


def test_a_name_that_is_both_means_the_reverb():
    project = DUB + "reverbs: {echo: {seconds: 0.1}}"
    assert echoes(["0 /play hit"], project)[1:] == pytest.approx([0, 0, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("buses", "message"),
    [
        ("a: {sends: {a: 1}}", r"\.yaml:\d+: buses.a.sends.a: a circle of buses: a sends to a"),
        ("a: {sends: {b: 0}}, b: {to: a}", r"\.yaml:\d+: buses.a.sends.b: a circle of buses: .*a sends to b"),
        ("master: {sends: {effects: 1}}", "buses.master.sends.effects: a circle of buses"),
        ("a: {sends: {ehco: 1}}, echo: {}", r"unknown reverb or bus 'ehco' \(did you mean echo\?\)"),
    ],
)
def test_a_bad_send_is_refused_at_its_line(buses, message):
    with pytest.raises(Refusal, match=message):
        project_of(f"buses: {{{buses}}}")
