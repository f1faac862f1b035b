"""Which output the system now has as its default. PortAudio knows only which it was when it started.

Each class is used from one thread. Its `identity` changes when the default does, and is None without one.
After a call of that, `channels` is how many channels a sound server keeps apart on it, or else 0.
"""

import ctypes
import os
import sys
from typing import Any

if sys.platform == "win32":
    import uuid

    _ENUMERATOR_CLASS = uuid.UUID("bcde0395-e52f-467c-8e3d-c4579291692e").bytes_le
    _ENUMERATOR_INTERFACE = uuid.UUID("a95664d2-9614-4f35-a746-de8db63617e6").bytes_le
    _IN_PROCESS, _RENDER, _MULTIMEDIA = 1, 0, 1
    # Places in the method tables of IUnknown, IMMDeviceEnumerator and IMMDevice.
    _RELEASE, _GET_DEFAULT_AUDIO_ENDPOINT, _GET_ID = 2, 4, 5

    def _call(instance: ctypes.c_void_p, method: int, *args: Any) -> bool:
        """Calls a COM method, and says whether it worked."""
        table = ctypes.cast(instance, ctypes.POINTER(ctypes.POINTER(ctypes.c_void_p)))[0]
        function = ctypes.WINFUNCTYPE(ctypes.c_long, *[ctypes.c_void_p] * (1 + len(args)))(table[method])
        return bool(function(instance, *args) >= 0)

    class SystemDefault:
        channels = 0

        def __init__(self) -> None:
            self._ole, self._enumerator = ctypes.WinDLL("ole32"), ctypes.c_void_p()
            self._ole.CoInitialize(None)
            self._ole.CoCreateInstance(
                _ENUMERATOR_CLASS, None, _IN_PROCESS, _ENUMERATOR_INTERFACE, ctypes.byref(self._enumerator)
            )

        def identity(self) -> str | None:
            device, text = ctypes.c_void_p(), ctypes.c_wchar_p()
            if not self._enumerator or not _call(
                self._enumerator, _GET_DEFAULT_AUDIO_ENDPOINT, _RENDER, _MULTIMEDIA, ctypes.byref(device)
            ):
                return None
            identity = text.value if _call(device, _GET_ID, ctypes.byref(text)) else None
            self._ole.CoTaskMemFree(text)
            _call(device, _RELEASE)
            return identity

elif sys.platform == "darwin":
    _SYSTEM_OBJECT = 1

    def _property(selector: bytes) -> Any:
        """An AudioObjectPropertyAddress in the global scope."""
        return (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)

    class SystemDefault:
        channels = 0

        def __init__(self) -> None:
            self._audio = ctypes.CDLL("/System/Library/Frameworks/CoreAudio.framework/CoreAudio")
            # With no run loop named, Core Audio hears of changes on a thread of its own.
            none = ctypes.c_void_p()
            self._audio.AudioObjectSetPropertyData(
                _SYSTEM_OBJECT, _property(b"rnlp"), 0, None, ctypes.sizeof(none), ctypes.byref(none)
            )

        def identity(self) -> str | None:
            device, size = ctypes.c_uint32(), ctypes.c_uint32(ctypes.sizeof(ctypes.c_uint32))
            self._audio.AudioObjectGetPropertyData(
                _SYSTEM_OBJECT, _property(b"dOut"), 0, None, ctypes.byref(size), ctypes.byref(device)
            )
            return str(device.value) if device.value else None

else:

    class SystemDefault:
        """The default sink of PulseAudio or PipeWire. Its identity is the name that a player sees."""

        def __init__(self) -> None:
            self._pulse: Any = None
            self.channels = 0

        def identity(self) -> str | None:
            try:
                import pulsectl
            except OSError:  # the machine has no libpulse
                return None
            try:
                self._pulse = self._pulse or pulsectl.Pulse("Beatwell", connect=False)
                if not self._pulse.connected:
                    self._pulse.connect()
                name = os.environ.get("PULSE_SINK") or self._pulse.server_info().default_sink_name
                sink = self._pulse.get_sink_by_name(name)
            except (pulsectl.PulseError, pulsectl.PulseDisconnected):
                return None
            # Channels 3 and 4 are the rear pair. A sink with no such pair gets them mixed into its front.
            mixes_down = "front-left" in sink.channel_list and "rear-left" not in sink.channel_list
            self.channels = 2 if mixes_down else sink.channel_count
            return str(sink.description)
