/** The shape of the feed's parts. `server/feed/areas/` makes them. A value that is none is absent. */

/**
 * @typedef {object} State
 * @property {{instance: number, version: string, sample_rate: number, digest: string, project_error?: string}} server
 * @property {Health} health
 * @property {{ms: number, range: Range, taps?: number, taps_needed: number, is_kept: boolean,
 *   clicks_unheard?: Unheard}} latency
 * @property {{bad_files: number, file_errors: string[], bad_sounds: string[]}} files
 * @property {Project} project
 * @property {Transport} transport
 * @property {Song} song
 * @property {{buses: {bus: string, loops: {name: string, beats: number, bpm: number, is_playable: boolean}[]}[]}} loop_grid
 * @property {Record<"playing" | "after_bar", Record<string, string>>} loops
 * @property {Live} live
 * @property {Loudness} loudness
 * @property {{runner?: {used: boolean, terrain?: string, fever: boolean}, cave?: Cave}} packs
 * @property {Faders} faders
 * @property {Routing} routing
 * @property {Mix} mix
 * @property {{span_hz: Range, bands_db: number[], peak_db: number[], rms_db: number[]}} levels
 * @property {{buses: Record<string, number>, ducks: Record<string, number>}} meters
 * @property {Omit<Emitters, "details">} emitters
 * @property {Record<string, Emitter>} emitter_details
 * @property {{id: string, details?: Emitter & {params: Record<string, number>}, follows: string[]}} emitter
 * @property {Sounds} sounds
 * @property {{name: string, nodes: TreeNode[], is_partial: boolean}} tree
 * @property {{name: string, count: number, nodes: Record<string, {gain: number, unheard?: Unheard}>,
 *   own_params: Record<string, string[]>}} tree_plays
 * @property {{language?: string, queues: Record<string, Queue>}} dialogue
 */

/** @typedef {[number, number]} Range */

/**
 * @typedef {{output: string, device?: string, output_ok: boolean, output_latency_ms: number, dsp_load: number,
 *   voices: number, xruns: number, late: number, restarts: number}} Health
 * @typedef {{is_built_in: boolean, own: Record<string, string[]>, built_in: Record<string, string[]>,
 *   titles: Record<string, string>, containers: string[], has_queues: boolean, has_transitions: boolean,
 *   params: Record<string, Param>}} Project
 * @typedef {{range: Range, initial: number, labels: string[]}} Param
 * @typedef {{state: "stopped" | "playing" | "paused", track?: string, title?: string, section?: string,
 *   last_track?: string, speed: number, target_speed: number, speeds: Range, written_bpm: number, preparing: boolean,
 *   starts_when_ready: boolean, loop?: Range, will_loop: boolean, destination?: string, next_track?: string,
 *   fading_out: string[], target_bpm?: number, stepped_beat?: number,
 *   waiting: {beat: number, command: (string | number)[]}[]}} Transport
 * @typedef {{end: number, repeats: boolean, sections: [beat: number, name: string][],
 *   tempos: [beat: number, bpm: number][], meters: [beat: number, bar: number, upper: number, lower: number][],
 *   parts: Record<string, string>}} Song
 * @typedef {{momentary_lufs?: number, short_term_lufs?: number, lufs?: number, true_peak_db?: number,
 *   limiting_db?: number, limited_db?: number}} Loudness
 * @typedef {{metronome: boolean, hold: boolean, link: boolean, link_peers: number, link_missing?: string,
 *   taps: number, unreached_bpm?: number}} Live
 * @typedef {{id: string | number, kind: string, dx: number, dy: number, alert: boolean}} Hunter
 * @typedef {{used: boolean, run: "ready" | "running" | "paused" | "over" | "stopped", ambience?: string,
 *   default_ambience: string, flashlight: boolean, ping: string, tiles_per_second: number,
 *   hunters: Hunter[]}} Cave
 * @typedef {{volumes: Record<string, number>, beds: Record<string, number>,
 *   fading: Record<"volumes" | "beds", Record<string, number>>,
 *   params: Record<string, {target: number, value: number}>}} Faders
 * @typedef {Record<string, any>} Keys As the YAML gives them
 * @typedef {{name: string, to: string, keys: Keys, effects: {name: string, keys: Keys}[]}} Bus
 * @typedef {{name: string, range: Range, rest: number}} Setting
 * @typedef {{buses: Bus[], settings: Record<string, Setting[]>, snapshots: {name: string, follows?: string}[]}} Routing
 * @typedef {{settings: Record<string, number>, heard: Record<string, number>,
 *   snapshots: Record<string, {target: number, asked: number, amount: number}>,
 *   muted: string[], soloed: string[], paused: string[], driven: string[], headphones: boolean}} Mix
 * @typedef {{reason: string, cause?: string}} Unheard Why a thing is not heard, and the bus or part that is the cause
 * @typedef {[x: number, y: number, z: number]} Place
 * @typedef {{sounds: string[], occlusion: number, reach: number, face: Range, cone?: Range, reverb?: string,
 *   unheard?: Unheard}} Emitter
 * @typedef {{count: number, is_partial: boolean, listener: Place, heading: number, tilt: [pitch: number, roll: number],
 *   places: Record<string, Place>, details: Record<string, Emitter>}} Emitters
 * @typedef {{kind: "track" | "loop" | "bed" | "sound", name: string, emitter?: string, bus?: string, gain?: number,
 *   unheard?: Unheard}} Playing
 * @typedef {{heard: Playing[], more_heard: number, unheard: Playing[], more_unheard: number,
 *   left_out: {name: string, emitter?: string, reason: string, seconds_ago: number}[]}} Sounds
 * @typedef {{path: string, name: string, kind: string, case: string, switch?: string, loop: boolean, variations: number,
 *   bus?: string, layers: number, gain: number, semitones: number, delay: number, weight: number, moves: {param: string, target: string}[]}} TreeNode
 * @typedef {{name: string, emitter?: string, priority: number, seconds?: number, unheard?: Unheard}} Line
 * @typedef {{playing?: Line, waiting: Line[], more_waiting: number}} Queue
 */

/**
 * A part of the page. It keeps no state of the server's, and is drawn when one of its `parts` changes.
 * @typedef {object} Panel
 * @property {string} [id] Its section, if only some views have it
 * @property {(keyof State)[]} parts Those that it draws
 * @property {Partial<Record<keyof State, () => string | undefined>>} [of] The sound or emitter that a part is to tell of
 * @property {(state: State) => boolean} [isWanted] Whether the project has any use for it
 * @property {(state: State) => void} [draw]
 * @property {(state: State) => void} [animate] Called for each frame of the screen
 * @property {(event: any) => void} [hear] Called with each event of the client, in any view
 */

/**
 * What a panel is given.
 * @typedef {object} Console
 * @property {import("../client/beatwell.js").Client} client For the heard beat, taps and typed queries
 * @property {(address: string, ...args: (string | number | boolean)[]) => void} send
 * @property {(messages: [address: string, ...args: (string | number)[]][]) => void} sendTogether On one frame
 * @property {() => State} state For what a control does, which is never used before the first snapshot
 * @property {() => number} beat The heard one. A stepped server's stands still between its steps
 * @property {() => boolean} showsBuiltIns
 * @property {(kind: string, isInUse?: (name: string) => boolean) => string[]} names Those to show
 * @property {() => void} redraw
 */

export {};
