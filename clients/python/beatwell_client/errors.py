"""What the client raises."""


class BeatwellError(Exception):
    """The base of the others."""


class NoServerError(BeatwellError):
    """The server could not be reached, or did not answer in time."""


class ServerError(BeatwellError):
    """The server refused something. The text is its own, and starts with the address at fault."""
