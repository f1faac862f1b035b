"""HTTP on the OSC port's number: OSCQuery, OSC over WebSocket and the console."""

import os
from importlib import import_module


def _import_aiohttp() -> None:
    """It would spend a tenth of a second reading certificate authorities, for a client that is unused."""
    before = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import_module("aiohttp")
    finally:
        del os.environ["SSL_CERT_FILE"]
        if before is not None:
            os.environ["SSL_CERT_FILE"] = before


_import_aiohttp()
