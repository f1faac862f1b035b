"""What an open console costs the server: the CPU of its processes with and without one, while music plays."""

import time
from statistics import median

import psutil

from support.servers import Served
from web.browsers import Page, chromium

ROUNDS = 3
SECONDS = 5


def cpu_percent(server):
    conductor = psutil.Process(server.process.pid)
    processes = [conductor, *conductor.children(recursive=True)]

    def cpu_seconds():
        return sum(sum(each.cpu_times()[:2]) for each in processes)

    before, began = cpu_seconds(), time.monotonic()
    time.sleep(SECONDS)
    return 100 * (cpu_seconds() - before) / (time.monotonic() - began)


def measure() -> list[tuple[str, str, str]]:
    costs = []
    with Served("--output", "null") as server, chromium() as driver:
        page = Page(driver)
        server.send("/ambience/start")
        server.send("/beat/start")
        cpu_percent(server)  # fills the clip cache
        for _ in range(ROUNDS):
            driver.get("about:blank")
            server.send("/beat/start")
            closed = cpu_percent(server)
            page.open(server.server_port)
            page.find(".meter[aria-valuenow]")
            page.find("#sound-pads .pad")
            server.send("/beat/start")
            costs.append(cpu_percent(server) - closed)
    return [("Server CPU added by an open console", f"{median(costs):.1f}% of a core", "under 5%")]


if __name__ == "__main__":
    for row in measure():
        print(*row, sep="\t")
