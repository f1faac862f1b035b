"""Joins and leaves Link."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from beatwell.extras import missing_extra, require_extra
from beatwell.server.dispatcher import Dispatcher
from beatwell.server.latency import ListenerLatency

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
        return missing_extra("link") if self._dispatcher.output.is_live else NOT_LIVE

    def switch(self, on: bool) -> None:
        """A stepped server takes the command and stays alone, so that a set's scripts can be tested."""
        if on and self._dispatcher.output.is_live and not self._session:
            require_extra("link")
            from aalink import Link

            self.join(Link)
        elif self._session and not on:
            session, self._session = self._session, None
            session.leave()
        self.is_on = on

    def join(self, make_link: "Callable[[float], Link]") -> None:
        from beatwell.server.link.session import Session

        self._session = Session(self._dispatcher, self._latency, make_link)
