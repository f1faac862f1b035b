"""MIDI status bytes on channel 1, and the YAML of some controls."""

OFF, ON, CC, PROGRAM = 0x80, 0x90, 0xB0, 0xC0


def controls(*lines):
    return "\n    controls:\n" + "".join(f"      {line}\n" for line in lines)
