"""What the core takes on trust from pyo: its layout, and which of its classes can be reset."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

from beatwell import DEFAULTS
from beatwell.errors import Refusal
from beatwell.renderer import chain, ops, pyo_server
from beatwell.renderer.chain import ChainRecipe
from beatwell.renderer.graph import Edge, Graph, Node
from beatwell.renderer.pyo_server import pyo
from support import core

FRAMES = 4096


def noise_table(own):
    table = own.table(1000)
    table.samples[:] = np.random.default_rng(1).uniform(-1, 1, 1000)
    return table.pyo


def gauged(own, signal):
    own.add_gain_reduction_meter(0, signal)
    return signal


EXAMPLES = {
    "Biquad": lambda _, x: pyo.Biquad(x, 100, 9),
    "ButLP": lambda _, x: pyo.ButLP(x, 100),
    "Clip": lambda _, x: pyo.Clip(x, -0.1, 0.1),
    "Compare": lambda _, x: pyo.Compare(x, 0.1, ">"),
    "Compress": lambda _, x: pyo.Compress(x, -40, 4, lookahead=0, outputAmp=True),
    "DBToA": lambda _, x: pyo.DBToA(x),
    "Delay": lambda _, x: pyo.Delay(x, 0.01, 0.9),
    "Disto": lambda _, x: pyo.Disto(x, 0.5, 0.9),
    "Dummy": lambda _, x: x * 0.5,
    "EQ": lambda _, x: pyo.EQ(x, 100, 9, 12),
    "Follower2": lambda _, x: pyo.Follower2(x),
    "InputFader": lambda _, x: pyo.InputFader(x),
    "Interp": lambda _, x: pyo.Interp(x, pyo.Abs(x), 0.5),
    "M_Abs": lambda _, x: pyo.Abs(x),
    "M_Pow": lambda _, x: pyo.Pow(x, 2),
    "Max": lambda _, x: pyo.Max(x, 0.1),
    "Min": lambda _, x: pyo.Min(x, 0.1),
    "Osc": lambda own, x: pyo.Osc(noise_table(own), 7, mul=x),
    "Sig": lambda _, x: pyo.Sig(x),
    "SigTo": lambda _, x: pyo.SigTo(pyo.Compare(x, 0, ">"), 0.01),
    "Sine": lambda _, x: pyo.Sine(7, mul=x),
    "TableFill": gauged,
    "TableScan": lambda own, x: pyo.TableScan(noise_table(own), mul=x),
}


@dataclass(frozen=True)
class OneObject(ChainRecipe):
    make: Callable

    def wire(self, chain):
        return [self.make(chain, side) for side in chain.audio()]


def before_and_after_a_reset(make):
    noise, effect = np.random.default_rng(0).uniform(-0.3, 0.3, FRAMES), Node("effect", OneObject(make))
    sent = core.start(noise) + ops.plain(ops.CLEAR, 1, FRAMES, 0) + core.start(noise, 2, FRAMES)
    heard = core.play(noise, sent, 2 * FRAMES, Graph((Edge(core.BUS, effect), Edge(effect, core.TAP)), {}))
    return heard[:2000], heard[FRAMES : FRAMES + 2000]


def test_each_class_that_is_allowed_has_an_example():
    assert EXAMPLES.keys() == chain.RESETTABLE


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_sounds_after_a_reset_as_it_did_when_new(name):
    new, used = before_and_after_a_reset(EXAMPLES[name])
    assert abs(new).max() > 0.001 and np.array_equal(new, used)


def test_a_class_that_keeps_state_on_the_heap_is_refused(monkeypatch):
    def phaser(_, signal):
        return pyo.Phaser(signal, 100)

    with pytest.raises(Refusal, match="pyo's Phaser is not known to reset"):
        before_and_after_a_reset(phaser)
    monkeypatch.setattr(chain, "RESETTABLE", chain.RESETTABLE | {"Phaser"})
    assert not np.array_equal(*before_and_after_a_reset(phaser))


@pytest.mark.parametrize(("name", "value"), [("PYO_VERSION", "1.1.1"), ("Stream", pyo.Sig_base)])
def test_another_version_or_layout_is_refused_with_the_way_out(monkeypatch, name, value):
    monkeypatch.setattr(pyo, name, value)
    with pytest.raises(Refusal, match=r"pip install --force-reinstall pyo==1\.1\.0"):
        pyo_server._check_layout.__wrapped__()


def test_the_version_that_is_checked_is_the_one_that_is_pinned():
    needs = tomllib.loads((DEFAULTS / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    assert f"pyo=={pyo_server.PYO_VERSION}" in needs
