/** The runner's course, made from a track, and the score that follows from how its spikes were met. */

/** @typedef {{beat: number, rise: number, grade?: string}} Spike */
/** @typedef {{beat: number, midi: number, part: string}} Note */

/** @type {Record<string, number>} */
const POINTS = { perfect: 300, good: 200, ok: 100 };

/**
 * The lead's notes that fall on a beat or, in a track that has none, those of the part that has most.
 * @param {Note[]} chart
 */
function tuneOf(chart) {
  const onBeats = chart.filter(({ beat }) => Number.isInteger(beat));
  const parts = [...new Set(onBeats.map(({ part }) => part))];
  const tunes = (parts.includes("lead") ? ["lead"] : parts).map((part) => onBeats.filter((note) => note.part === part));
  return tunes.sort((a, b) => b.length - a.length)[0];
}

export class Course {
  /** @type {Spike[]} */
  spikes = [];
  /** @type {[number, string][]} */
  zones = [];
  endBeat = 0;
  /** As /status gives it. */
  title = "";
  /** @type {number[]} The beats of jumps that had no spike to clear. */
  slips = [];

  /**
   * Spikes come closer together as the track gets harder. A track with no notes has them on its beats.
   * @param {import("../client/beatwell.js").Client} client
   * @param {string} name
   */
  static async of(client, name) {
    const [track, { endBeat }] = await Promise.all([client.track(name), client.trackMap(name)]);
    const course = Object.assign(new Course(), { endBeat, title: track.name, zones: [...track.zones] });
    const beats = Array.from({ length: Math.ceil(endBeat) }, (_, beat) => ({ beat, midi: track.rootMidi }));
    for (const { beat, midi } of tuneOf(await client.chart(0, endBeat, /** @type {any} */ (name))) ?? beats) {
      const difficulty = track.easiest + ((track.hardest - track.easiest) * beat) / endBeat;
      const hasRoom = beat - (course.spikes.at(-1)?.beat ?? -Infinity) >= (difficulty < 0.3 ? 2 : 1);
      if (hasRoom) course.spikes.push({ beat, rise: midi - track.rootMidi });
    }
    return course;
  }

  get cleared() {
    return this.spikes.filter(({ grade }) => grade && grade in POINTS);
  }

  /** Those that were cleared or missed, and not those that were passed over. */
  get faced() {
    return this.spikes.filter(({ grade }) => grade);
  }

  get score() {
    return this.cleared.reduce((sum, { grade = "" }) => sum + POINTS[grade], 0);
  }

  get streak() {
    const lastMiss = this.spikes.findLast(({ grade }) => grade === "miss");
    const since = Math.max(lastMiss?.beat ?? -Infinity, this.slips.at(-1) ?? -Infinity);
    return this.cleared.filter(({ beat }) => beat > since).length;
  }

  /**
   * Enters a jump, and says what came of it.
   * @param {{beat: number, errorMs: number, grade: string}} judged
   */
  jump({ beat, errorMs, grade }) {
    const spike = this.spikes.find((each) => each.beat === beat);
    if (spike && !spike.grade) {
      spike.grade = grade;
      return `${grade}: ${Math.abs(errorMs).toFixed(0)} ms ${errorMs < 0 ? "early" : "late"}`;
    }
    const cost = this.streak ? ", so the streak is over" : "";
    this.slips.push(beat);
    return `${spike ? "One jump for each spike" : "No spike there"}${cost}.`;
  }

  /**
   * Marks the spikes that were not jumped within a span of beats, and says whether there were any.
   * @param {number} from
   * @param {number} to
   */
  miss(from, to) {
    const missed = this.spikes.filter(({ beat, grade }) => !grade && from <= beat && beat < to);
    for (const spike of missed) spike.grade = "miss";
    return missed.length > 0;
  }

  /** @param {number} beat What went wrong from here on is forgotten. */
  forgive(beat) {
    for (const spike of this.spikes) if (spike.beat >= beat && spike.grade === "miss") spike.grade = undefined;
    this.slips = this.slips.filter((slip) => slip < beat);
  }
}
