"""The Python client's emitters, heard through a stepped server."""

import gc
from contextlib import closing

import pytest
from pythonosc.osc_bundle import OscBundle

from beatwell_client import Client, EmitterEvent
from beatwell_client.stepped import SteppedClient
from support.rendering import write_project
from support.servers import Served, Wire

MOTOR = """
sounds:
  motor: {loop: true, voices: 64, layers: [{tone: sine, seconds: 0.5, sustain: 1}]}
  boom: {layers: [{tone: sine, seconds: 0.5, sustain: 1}]}
"""


class Car:
    def __init__(self, *position):
        self.position = position


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    project = write_project(tmp_path_factory.mktemp("project"), MOTOR)
    with Served("--output", "stepped", "--no-http", "--project", project) as server:
        yield server


@pytest.fixture
def client(server):
    with SteppedClient(server.server_port) as client:
        client.reset()
        yield client


def gains(client):
    client.update_emitters()
    client.step(0.05)
    return [sound["gain"] for sound in client.status()["sounding"]]


def test_it_follows_its_owner_and_ends_with_it(client):
    car = Car(3, 4)
    id = (motor := client.emitter(car)).id
    motor.play("motor")
    del motor
    assert gains(client) == [1 / 5]
    car.position = (0, 6, 8)
    assert gains(client) == [1 / 10]
    del car
    gc.collect()
    client.step(0.5)
    assert gains(client) == [] and client.status()["emitters"] == 0
    assert EmitterEvent(id) in client.events()


def test_a_sound_starts_where_its_frame_leaves_the_owner_and_rings_out_when_that_goes(client):
    with client.game_frame():
        client.emitter(shell := Car(0, 0)).play("boom")
        shell.position = (0, 4)
    del shell
    client.step(0.005)
    assert [sound["gain"] for sound in client.status()["sounding"]] == [1 / 4]
    client.step(0.4)
    assert gains(client) == [1 / 4]
    client.step(0.2)
    assert client.status()["emitters"] == 0


def test_one_frames_commands_go_as_one_packet():
    with closing(Wire(0)) as mock, Client(mock.port) as client:
        cars = [Car(number, 0) for number in range(3)]
        emitters = [client.emitter(car, id=f"car{car.position[0]}") for car in cars]
        with client.game_frame():
            emitters[0].play("motor")
            emitters[1].set_param("surface", "grass")
        while not (packet := mock.socket.recv(65536)).startswith(b"#bundle"):
            assert b"/emitter" not in packet
    assert [[message.address, *message.params] for message in OscBundle(packet)] == [
        ["/emitters/move", "car0", 0, 0, 0, "car1", 1, 0, 0, "car2", 2, 0, 0],
        ["/emitter/play", "car0", "motor", 1, 0, 0],
        ["/emitter/param", "car1", "surface", "grass"],
    ]


def test_many_are_moved_at_once_from_wherever_locate_says(client):
    cars = [Car(1) for _ in range(40)]
    for car in cars:
        client.emitter(car, lambda car: (0, *car.position)).play("motor")
        car.position = (99,)
    assert client.status()["sounds"] == {"playing": 40, "voices": 40}
    assert gains(client) == [] and client.status()["sounds"] == {"playing": 40, "voices": 0}


def test_one_with_no_owner_lasts_to_the_end_of_its_with(client):
    with client.emitter(id="radio") as radio:
        radio.play("motor")
        radio.move(0, 2)
        radio.set("gain", 0.5)
        assert gains(client) == [0.25]
        radio.pause()
        assert gains(client) == []
        radio.pause(False)
        radio.stop(0.07)
        assert (gains(client), gains(client)) == ([0.25], [])
    assert client.status()["emitters"] == 0
    with pytest.raises(ValueError, match="the emitter radio was removed"):
        radio.play("motor")


@pytest.mark.parametrize("id", ["Guard_1", "the guard", "007", "cafe\u0301"])
def test_its_end_comes_with_the_id_that_it_was_given(client, id):
    client.emitter(id=id).play("drip")
    client.step(3)
    assert EmitterEvent(id) in client.events()


def test_a_play_after_a_reset_has_its_place(client):
    motor = client.emitter(car := Car(0, 4))
    for _ in range(2):
        motor.play("motor")
        assert gains(client) == [1 / car.position[1]]
        client.reset()


def test_closing_the_client_ends_them_all(server):
    with SteppedClient(server.server_port) as client:
        client.emitter().play("motor")
        assert client.status()["emitters"] == 1
    assert server.status()["emitters"] == 0
