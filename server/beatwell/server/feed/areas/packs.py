"""What each pack says of itself."""

from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part
from beatwell.server.server import Server


@part("packs")
def packs(server: Server) -> State:
    return {type(pack).__name__.lower(): pack.feed() for pack in server.conductor.packs}
