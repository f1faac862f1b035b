"""A network namespace of a test's own, so that multicast reaches nobody else."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import need


def in_private_network(module, *args):
    """Runs a module of the tests there, and gives the JSON that it prints."""
    # A namespace of users would take away root's right to realtime priority, so it is the second choice.
    ways = ([need("unshare"), *flags, "--net"] for flags in ([], ["--map-root-user"]))
    works = (way for way in ways if not subprocess.run([*way, "true"], capture_output=True).returncode)
    if not (private := next(works, None)):
        pytest.skip("this user may not make a network namespace")
    command = [*private, sys.executable, "-m", module, *map(str, args)]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


def raise_loopback():
    """With multicast. Call it first in such a module: it refuses to go on in any other namespace."""
    ip = need("ip")
    interfaces = json.loads(subprocess.check_output([ip, "-json", "address"]))
    assert not any(each["addr_info"] for each in interfaces), "this is not a new network namespace"
    commands = "link set lo up multicast on\nroute add 224.0.0.0/4 dev lo"
    subprocess.run([ip, "-batch", "-"], input=commands, text=True, check=True)
