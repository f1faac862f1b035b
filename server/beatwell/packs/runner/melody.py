"""A track's tune. Players learn it, so the order of the draws here must never change."""

from beatwell.packs.runner.harmony import degree_in_bar, is_chord_tone
from beatwell.packs.runner.sections import STEPS_PER_BAR, MelodyRules, Track
from beatwell.random_streams import Stream

MELODY_STEPS = 4 * STEPS_PER_BAR


def melody(track: Track, rules: MelodyRules) -> tuple[int | None, ...]:
    """A scale index, or None, for each sixteenth of four bars."""
    stream = Stream(f"melody-{track.number}")
    low, high = rules.range
    index = rules.first
    tune: list[int | None] = [None] * MELODY_STEPS
    for step in range(MELODY_STEPS - rules.breath_steps):
        if not stream.chance(
            rules.on_sixteenth if step % 2 else rules.on_eighth if step % 4 else rules.on_beat
        ):
            continue
        last = index
        leap = stream.whole(-rules.leap, rules.leap)
        # It turns back at the ends of the range, where stopping would repeat one note over and over.
        index = max(low, min(high, last + leap if low <= last + leap <= high else last - leap))
        if stream.chance(rules.chord_pull):
            degree = degree_in_bar(track, step // STEPS_PER_BAR)
            tones = [tone for tone in range(low, high + 1) if is_chord_tone(tone, degree)]
            index = _nearest(tones, index, last, rules.leap, upwards=stream.chance(0.5))
        tune[step] = index
    return tuple(tune)


def _nearest(tones: list[int], index: int, last: int, leap: int, upwards: bool) -> int:
    """Of two equally near: one within a leap of the last note, then one that does not repeat it."""
    return min(
        tones,
        key=lambda tone: (
            abs(tone - index),
            abs(tone - last) > leap,
            tone == last,
            (tone > index) != upwards,
        ),
    )
