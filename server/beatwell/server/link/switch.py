"""Joins and leaves Link."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency
from beatwell.server.link import NOT_INSTALLED, check_installed, is_installed

if TYPE_CHECKING:  # it is loaded only when Link is turned on
    from beatwell.server.link.session import Link, Session

NOT_LIVE = "Link needs real time, which --output stepped does not have"


class LinkSwitch:
    def __init__(self, dispatcher: Dispatcher, latency: ListenerLatency) -> None:
        self._dispatcher, self._latency = dispatcher, latency
        self._session: Session | None = None
        self.is_on = False

    @property
    def peers(self) -> int:
        return self._session.peers if self._session else 0

    @property
    def problem(self) -> str | None:
        """Why it can meet no others."""
        return NOT_LIVE if not self._dispatcher.output.is_live else None if is_installed() else NOT_INSTALLED

    def switch(self, on: bool) -> None:
        """A stepped server takes the command and stays alone, so that a set's scripts can be tested."""
        if on and self._dispatcher.output.is_live and not self._session:
            check_installed()
            from aalink import Link

            self.join(Link)
        elif self._session and not on:
            session, self._session = self._session, None
            session.leave()
        self.is_on = on

    def join(self, make_link: "Callable[[float], Link]") -> None:
        from beatwell.server.link.session import Session

        self._session = Session(self._dispatcher, self._latency, make_link)
