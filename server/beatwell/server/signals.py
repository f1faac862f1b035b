"""The signals that ask a program to end."""

import signal


def stop_signals() -> list[signal.Signals]:
    """A hang-up is left out when it is being ignored, as under nohup."""
    optional = [getattr(signal, name) for name in ("SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    heeded = [number for number in optional if signal.getsignal(number) != signal.SIG_IGN]
    return [signal.SIGINT, signal.SIGTERM, *heeded]
