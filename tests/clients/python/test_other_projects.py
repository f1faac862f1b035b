"""The client assumes nothing of the built-in project."""

from beatwell import DEFAULTS
from beatwell_client import SoundEvent
from beatwell_client.stepped import SteppedClient
from support.rendering import write_project


def test_a_count_in_of_the_projects_own_ends_with_a_stop(serve):
    server = serve("--output", "stepped", "--no-http", "--project", DEFAULTS / "examples/racer")
    with SteppedClient(server.server_port) as client:
        client.start("RED LINE", -4)
        client.step(0.3)
        client.stop()
        client.step(2)
        assert [event.name for event in client.events() if isinstance(event, SoundEvent)] == ["lights"]


def test_the_ambience_with_no_name_is_the_projects_default(serve, tmp_path):
    write_project(tmp_path, "ambiences: {ship: {beds: [drone]}}\ncave: {ambience: ship}")
    with SteppedClient(
        serve("--output", "stepped", "--no-http", "--project", tmp_path).server_port
    ) as client:
        client.start_ambience()
        assert client.status()["ambience"] == "ship"
