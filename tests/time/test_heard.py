"""The heard clock, on simulated devices."""

import random

import pytest

from beatwell.renderer.samples import BLOCK
from beatwell.time.heard import HeardClock, Report
from beatwell.time.playhead import Playhead, State, TimelineSegment
from beatwell.time.tempo import TempoMap
from beatwell.time.timeline import Timeline

RATE = 48_000


class Device:
    """Its callbacks come late, and in bursts. `errors_ms` gets the clock's error once a burst."""

    def __init__(self, ppm=0, from_dac=True, burst=4):
        self.clock = HeardClock(RATE, now=990.0)
        self.playhead = Playhead(RATE)
        self.playhead.add(
            TimelineSegment(Timeline(TempoMap.of({0: 120}), 1.0, RATE, 0.0, 0, 0), State.PLAYING, 1)
        )
        self.rate = RATE * (1 + ppm / 1e6)
        self.zero, self.now, self.frame, self.beat = 1000.0, 0.0, 0, -1e9
        self.from_dac, self.burst = from_dac, burst
        self.chance = random.Random(1)

    def play(self, seconds, dropout=False):
        errors_ms = []
        for _ in range(round(seconds * RATE / BLOCK / self.burst)):
            stall = 0.015 if self.chance.random() < 0.01 else 0
            due = self.zero + self.frame / self.rate - 0.02
            now = self.now = max(self.now, due + self.chance.expovariate(500) + stall)
            for _ in range(self.burst):
                dac = self.zero + self.frame / self.rate + self.chance.gauss(0, 0.0003) + stall / 3
                heard_at = dac if self.from_dac else now + 0.02 + (self.burst - 1) * BLOCK / RATE
                self.clock.add(Report(self.frame, now, heard_at, self.from_dac, dropout))
                self.frame, dropout = self.frame + BLOCK, False
            beat = self.playhead.poll(self.clock.frame_at(now)).beat
            assert beat >= self.beat
            self.beat = beat
            errors_ms.append(abs(beat / 2 - (now - self.zero) * self.rate / RATE) * 1000)
        return errors_ms


def test_an_hour_on_a_fast_device_stays_within_a_millisecond():
    device = Device(ppm=100)
    device.play(1)
    assert max(device.play(3600)) < 1


@pytest.mark.parametrize("ppm", [-300, 100])
def test_without_dac_times_it_follows_the_earliest_callbacks(ppm):
    device = Device(ppm, from_dac=False)
    device.play(5)
    assert max(device.play(300)) < 1


@pytest.mark.parametrize("flagged", [True, False])
@pytest.mark.parametrize("lost_seconds", [0.005, 0.08])
def test_a_dropout_re_anchors_it_even_when_the_device_does_not_say(flagged, lost_seconds):
    device = Device(ppm=100)
    device.play(10)
    device.zero += lost_seconds
    device.play(0.5, dropout=flagged)
    assert max(device.play(10)) < 1


def test_without_reports_it_goes_on_at_the_devices_pace():
    device = Device(ppm=100)
    device.play(30)
    assert device.clock.frame_at(1090) == pytest.approx(90 * device.rate, abs=RATE / 1000)
    assert device.clock.lead_seconds == pytest.approx(0.02 + 3 * BLOCK / RATE, abs=0.001)
