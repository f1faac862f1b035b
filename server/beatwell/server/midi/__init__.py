"""MIDI in and out.

The ports live in a process of their own (`__main__`), so that JACK's thread never waits for the conductor's
GIL, the clock keeps time while the conductor is busy, and a driver that hangs or crashes stops no music.
"""
