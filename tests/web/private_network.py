"""Opens servers to a network that exists only in this process's namespace, and prints what it saw.

Run by test_open_server.py, under `unshare`.
"""

import json
import queue
import socket
import subprocess
import sys

from zeroconf import ServiceBrowser, Zeroconf

from support.servers import PATIENCE_SECONDS, Served
from web.calls import get

SERVER_IP, GUEST_IP, STRANGER_IP = "10.99.0.1", "10.99.0.2", "10.99.0.3"
KINDS = ["_oscjson._tcp.local.", "_osc._udp.local."]


def build_network(ip):
    interfaces = json.loads(subprocess.check_output([ip, "-json", "address"]))
    assert not any(each["addr_info"] for each in interfaces), "this is not a new network namespace"
    commands = [
        "link set lo up",
        "link add stage type veth peer name hall",
        "link set stage up",
        "link set hall up",
    ]
    commands += [f"address add {each}/24 dev stage" for each in (SERVER_IP, GUEST_IP, STRANGER_IP)]
    subprocess.run([ip, "-batch", "-"], input="\n".join(commands), text=True, check=True)


def bytes_sent_to(source, server):
    with socket.create_connection((SERVER_IP, server.server_port), PATIENCE_SECONDS, (source, 0)) as raw:
        try:
            raw.sendall(f"GET /?HOST_INFO HTTP/1.0\r\nHost: {SERVER_IP}\r\n\r\n".encode())
            return raw.recv(12).decode()
        except ConnectionError:
            return ""


def observe(zeroconf):
    changes = queue.Queue()
    ServiceBrowser(zeroconf, KINDS, [lambda service_type, name, **_: changes.put((service_type, name))])
    stepped = ("--output", "stepped")
    # The quiet two start first, so anything that they announced would be ahead in the queue.
    with Served(*stepped), Served(*stepped, "--host", "0.0.0.0", "--allow", f"{GUEST_IP}/32") as choosy:
        with Served(*stepped, "--host", SERVER_IP) as server:
            added = sorted(changes.get(timeout=PATIENCE_SECONDS) for _ in KINDS)
            found = [zeroconf.get_service_info(*each, 1000 * PATIENCE_SECONDS) for each in added]
            hosts = [found[0].server, SERVER_IP, socket.gethostname(), "other.example"]
            seen = {
                "port": server.server_port,
                "announced": [[each.type, each.parsed_addresses(), each.port] for each in found],
                "host_statuses": [get(server, "/", {"Host": host}, SERVER_IP).status for host in hosts],
                "guest": bytes_sent_to(GUEST_IP, choosy),
                "stranger": bytes_sent_to(STRANGER_IP, choosy),
            }
        seen["withdrawn"] = sorted(changes.get(timeout=PATIENCE_SECONDS) for _ in KINDS) == added
    return seen


if __name__ == "__main__":
    build_network(sys.argv[1])
    with Zeroconf(interfaces=[GUEST_IP]) as zeroconf:
        print(json.dumps(observe(zeroconf)))
