"""What each pack says of itself."""

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.feed.merge_patch import State
from beatwell.server.feed.parts import part


@part("packs")
def packs(dispatcher: Dispatcher) -> State:
    return {type(pack).__name__.lower(): pack.feed() for pack in dispatcher.conductor.packs}
