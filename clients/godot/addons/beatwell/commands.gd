# gdlint: disable=max-public-methods
extends Node
## Every command of the protocol as a method. None of them waits for the server.
##
## A track, terrain, sound or other name is a string, or the id that the project gives it.
## Some chain: [code]at(64).set_terrain("sea")[/code]. What those return lasts to the frame's end.

const Commands := preload("commands.gd")

var _target: Node
var _leading_args := []
var _prefix := ""


## Any command, by its OSC address.
func send(address: String, args: Array = []) -> void:
	if _leading_args.size() > 0:
		_target.send(_prefix, _leading_args + [address] + args)
	else:
		_target.send(_prefix + address, args)


## Replaces the boundaries, each of which is played into: [code]{16: "burrow", 32: "sea"}[/code].
func set_zones(terrain_by_beat: Dictionary) -> void:
	var args := []
	for boundary: Variant in terrain_by_beat:
		args += [boundary, terrain_by_beat[boundary]]
	send("/zones", args)


## The ping, and echoes from the nearest walls.
func ping(distances: Array = []) -> void:
	send("/ping", distances)


## A ping whose echoes come from each wall's side. A wall is a Vector2, in tiles from the player.
func ping_walls(walls: Array) -> void:
	var args := []
	for wall: Variant in walls:
		args += [wall[0], wall[1]]
	send("/ping/walls", args)


## Places many emitters at once: [code]{"guard": Vector3(3, 4, 0)}[/code], on the server's axes.
func move_emitters(place_by_id: Dictionary) -> void:
	var args := []
	for id: Variant in place_by_id:
		var place: Vector3 = place_by_id[id]
		args += [id, place.x, place.y, place.z]
	send("/emitters/move", args)


# generated: methods, by `make references`


## Runs a list of commands from the project, in order and on one frame.
func run_action(action: Variant) -> void:
	send("/action", [action])


## Extra delay between device and ear. Moves polls, events and judgement, never the audio.
func set_latency(ms: float) -> void:
	send("/latency", [ms])


## Plays clicks to tap along to.
func start_calibration() -> void:
	send("/calibrate/start")


## Stops the clicks.
func stop_calibration() -> void:
	send("/calibrate/stop")


## A new run: beds and scares on, muffle open, tension 0, no hunters, flashlight on. With no name,
## the project's default ambience.
func start_ambience(ambience: Variant = null) -> void:
	send("/ambience/start", _given([ambience]))


## Ends the run and fades its beds.
func stop_ambience() -> void:
	send("/ambience/stop")


## Fades all beds and freezes the run's timers.
func pause_ambience() -> void:
	send("/ambience/pause")


## Ends the pause.
func resume_ambience() -> void:
	send("/ambience/resume")


## Tension follows the larger of this and the hunters' value.
func set_tension(target: float) -> void:
	send("/tension", [target])


## As /tension, but it never starts a run. A scene uses it.
func set_ambience_tension(target: float) -> void:
	send("/ambience/tension", [target])


## Adds or moves a hunter, in tiles from the player, +dx to the right and +dy ahead. Fine at frame
## rate.
func set_hunter(id: Variant, kind: Variant, dx: float, dy: float, alert: bool = false) -> void:
	send("/hunter", [id, kind, dx, dy, alert])


## Removes one hunter, or all.
func remove_hunter(id: Variant = null) -> void:
	send("/hunter/remove", _given([id]))


## Plays a sound, panned and attenuated by position.
func place(sound: Variant, dx: float, dy: float) -> void:
	send("/place", [sound, dx, dy])


## The switch sounds when it changes. There is a hiss while it is off.
func set_flashlight(on: bool) -> void:
	send("/flashlight", [on])


## Closes the muffle. No hunters or scares until /ambience/start.
func death() -> void:
	send("/death")


## Plays a sound on an emitter, which exists from its first mention, from a time in the sound. A
## loop that it already plays goes on.
func play_emitter(
	id: Variant,
	sound: Variant,
	gain: float = 1.0,
	semitones: float = 0.0,
	from_seconds: float = 0.0
) -> void:
	send("/emitter/play", [id, sound, gain, semitones, from_seconds])


## Plays a sound at a place, with no emitter to keep.
func play_oneshot(sound: Variant, x: float, y: float, z: float = 0.0, gain: float = 1.0) -> void:
	send("/oneshot", [sound, x, y, z, gain])


## Places an emitter. Fine at frame rate. Until its first move it plays flat.
func move_emitter(id: Variant, x: float, y: float, z: float = 0.0) -> void:
	send("/emitter/move", [id, x, y, z])


## Teleports an emitter, with no glide and no Doppler.
func jump_emitter(id: Variant, x: float, y: float, z: float = 0.0) -> void:
	send("/emitter/jump", [id, x, y, z])


## Points the cones of an emitter's sounds, in degrees, as /listener does. Fine at frame rate.
func face_emitter(id: Variant, heading: float, pitch: float = 0.0) -> void:
	send("/emitter/face", [id, heading, pitch])


## Sends an emitter's sounds to a room, at that send or else at their own. With no name, each goes
## to its own reverb again.
func set_emitter_reverb(id: Variant, reverb: Variant = null, send: Variant = null) -> void:
	send("/emitter/reverb", _given([id, reverb, send]))


## Moves an emitter's gain (0 to 4), semitones (−48 to 48), pan (−1 to 1) or occlusion (0 to 1). The
## value is clamped.
func set_emitter(id: Variant, key: String, value: float, seconds: float = 0.0) -> void:
	send("/emitter/set", [id, key, value, seconds])


## Gives an emitter its own value of a parameter, in place of the global one. Fine at frame rate.
func set_emitter_param(id: Variant, param: Variant, value: Variant) -> void:
	send("/emitter/param", [id, param, value])


## Holds an emitter's sounds, which later go on from where they were.
func pause_emitter(id: Variant, on: bool) -> void:
	send("/emitter/pause", [id, on])


## Fades out all of an emitter's sounds.
func stop_emitter(id: Variant, seconds: float = 0.0) -> void:
	send("/emitter/stop", [id, seconds])


## Lets go of an emitter's sounds. A loop with something after it ends its turn and goes on to that.
## Other loops fade over their `release`, a scatter stops, and one-shots ring out.
func release_emitter(id: Variant) -> void:
	send("/emitter/release", [id])


## Releases an emitter, and forgets it once it is silent. Send it when the emitter's owner goes.
func free_emitter(id: Variant) -> void:
	send("/emitter/free", [id])


## Stops and forgets one emitter, or all.
func remove_emitter(id: Variant = null) -> void:
	send("/emitter/remove", _given([id]))


## Places the listener. At heading 0 it faces +y, with +x on its right and +z up. Angles are in
## degrees: the heading turns clockwise, positive pitch looks up, and positive roll drops the right
## ear.
func move_listener(
	x: float, y: float, z: float = 0.0, heading: float = 0.0, pitch: float = 0.0, roll: float = 0.0
) -> void:
	send("/listener", [x, y, z, heading, pitch, roll])


## Teleports the listener, with no glide and no Doppler. It faces as it did.
func jump_listener(x: float, y: float, z: float = 0.0) -> void:
	send("/listener/jump", [x, y, z])


## The folder of localized/ whose files stand in, from the next play on. With no name, none does.
func set_language(language: Variant = null) -> void:
	send("/language", _given([language]))


## Plays an instrument until the same note comes with velocity 0.
func play_note(sound: Variant, midi: float, velocity: float) -> void:
	send("/note", [sound, midi, velocity])


## Four or more taps set the tempo. While the music is stopped, they set that of the next start.
func tap_tempo(age: float = 0.0) -> void:
	send("/beat/tap", [age])


## A track that is launched keeps the tempo that is playing.
func hold_tempo(on: bool) -> void:
	send("/beat/hold", [on])


## Hurries or drags the music by that share of its tempo, until it is sent 0 or the music jumps. It
## bends the pitch of a recording, like a hand on a turntable.
func nudge(share: float) -> void:
	send("/beat/nudge", [share])


## Clicks on the `cue` bus while music plays, with the bar line accented.
func set_metronome(on: bool) -> void:
	send("/metronome", [on])


## Joins or leaves Ableton Link.
func set_link(on: bool) -> void:
	send("/link", [on])


## Moves a setting, such as world.gain, clamped to its range. Snapshots are laid over it.
func set_setting(setting: Variant, value: float, seconds: Variant = null) -> void:
	send("/set", _given([setting, value, seconds]))


## Gives a setting the project's value again. The gain of a part then follows its tracks again.
func unset_setting(setting: Variant, seconds: Variant = null) -> void:
	send("/unset", _given([setting, seconds]))


## Fades a snapshot to an amount, in its own time unless told. 0 takes it off.
func set_snapshot(snapshot: Variant, amount: float = 1.0, seconds: Variant = null) -> void:
	send("/snapshot", _given([snapshot, amount, seconds]))


## Sets the player's volume of a bus, or of a part of the music. No setting or snapshot overrides
## it.
func set_volume(bus_or_part: Variant, gain: float, seconds: Variant = null) -> void:
	send("/volume", _given([bus_or_part, gain, seconds]))


## Silences a bus or a part, and keeps its volume.
func mute(volume: Variant, on: bool) -> void:
	send("/mute", [volume, on])


## While any bus or part is soloed, only those are heard, with their reverb.
func solo(volume: Variant, on: bool) -> void:
	send("/solo", [volume, on])


## Takes every solo off.
func unsolo() -> void:
	send("/unsolo")


## Holds the sounds on a bus and below it, which later go on from where they were. So does the beat,
## if the music is there.
func pause_bus(bus: Variant, on: bool) -> void:
	send("/bus/pause", [bus, on])


## Fades out the sounds, beds, loops and music on a bus and below it, for good.
func stop_bus(bus: Variant, seconds: float = 0.02) -> void:
	send("/bus/stop", [bus, seconds])


## Silence at once, tails too, and nothing waits any longer. Faders, settings and snapshots stay.
func panic() -> void:
	send("/panic")


## Moves the low-pass over everything.
func muffle(hz: float, seconds: Variant = null) -> void:
	send("/muffle", _given([hz, seconds]))


## Makes placed sounds binaural, with a short crossfade. Music and sounds with no place are
## untouched.
func set_headphones(on: bool) -> void:
	send("/headphones", [on])


## Goes to a track by the first of the `transitions` that fits, or else crossfades at once, over
## `seconds` or 1 s. It waits at least until `at`. Naming the track that plays only calls off a
## transition that waits.
func music(song: Variant, seconds: Variant = null, at: Variant = null) -> void:
	send("/music", _given([song, seconds, at]))


## Starts a loop on the next bar line, in place of any other on its bus. With no music playing it
## starts the clock at once, at its own tempo.
func start_loop(loop: Variant) -> void:
	send("/loop/start", [loop])


## Stops a loop, or those on a bus and below it, on the next bar line. The clock goes on.
func stop_loop(loop: Variant) -> void:
	send("/loop/stop", [loop])


## Goes to where the music would be, had it run on from one beat to the other: round its loop, or to
## its end. Starts the track first if another is playing. What waits for a beat goes on waiting, and
## so does /music.
func rejoin(from: float, to: float, song: Variant = null) -> void:
	send("/beat/rejoin", _given([from, to, song]))


## Asks for /event/emitter: when the emitter's last sound ends, or at once if it has none.
func await_emitter(id: Variant) -> void:
	send("/emitter/await", [id])


## Changes terrain now, and drops the track's own plan.
func set_terrain(terrain: Variant) -> void:
	send("/terrain", [terrain])


## Opens the low-pass, and adds a harmony and an arpeggio.
func set_fever(on: bool) -> void:
	send("/fever", [on])


## Silence and a fresh state, back at the seed. Subscriptions and latency stay.
func reset() -> void:
	send("/reset")


## Plays a sound. Gain 0 plays nothing.
func play(sound: Variant, gain: float = 1.0, pan: float = 0.0, semitones: float = 0.0) -> void:
	send("/play", [sound, gain, pan, semitones])


## Fades out every play of a sound: on emitters and in containers too.
func stop_sound(sound: Variant, seconds: float = 0.0) -> void:
	send("/stop", [sound, seconds])


## Sets a parameter that sounds and beds follow: to a label, or to a number, clamped to its range.
func set_param(param: Variant, value: Variant) -> void:
	send("/param", [param, value])


## Fades a continuous sound in or out.
func set_bed(bed: Variant, gain: float) -> void:
	send("/bed", [bed, gain])


## Starts a track from that beat, with its own loop and plan of terrains. Negative beats are a
## count-in. Ends fever and drops pending /at.
func start(song: Variant = 1, from_beat: Variant = 0.0, speed: float = 1.0) -> void:
	send("/beat/start", [song, from_beat, speed])


## Stops the music, loops too, and drops pending /at.
func stop() -> void:
	send("/beat/stop")


## Holds the beat.
func pause() -> void:
	send("/beat/pause")


## Goes on from the very beat of the pause.
func resume() -> void:
	send("/beat/resume")


## Jumps. Keeps the loop, zones, speed, fever and a pause; drops pending /at.
func seek(to_beat: Variant) -> void:
	send("/beat/seek", [to_beat])


## At `to` the beat goes to `from`, as a new run, with no gap. What waits for a beat goes on
## waiting. None clears it.
func set_loop(from: Variant = null, to: Variant = null) -> void:
	send("/beat/loop", _given([from, to]))


## Multiplies the whole tempo map, and leaves pitch alone. A recording takes 0.5 to 1.5, unless it
## has `keep_pitch: false`.
func set_speed(multiplier: float) -> void:
	send("/beat/speed", [multiplier])


## Sets the speed that gives this tempo at the present beat, within the range of speeds. With
## `beats` it gets there evenly over so many.
func set_bpm(bpm: float, beats: float = 0.0) -> void:
	send("/beat/bpm", [bpm, beats])


## The same commands, held back. Runs any command on that beat, or now if it has passed.
func at(on_beat: Variant) -> Commands:
	return _held("/at", [on_beat])


## The same commands, held back. Runs a command on the next beat: /next/beat/play/drip.
func next_beat() -> Commands:
	return _held("/next/beat", [])


## The same commands, held back. Runs a command on the next bar line: /next/bar/terrain/sea.
func next_bar() -> Commands:
	return _held("/next/bar", [])


## The same commands, held back. Runs a command on the next bar whose number, from 0, is a multiple
## of `count`: /next/bars/8/ping.
func next_bars(count: int) -> Commands:
	return _held("/next/bars", [count])


## The same commands, held back. Runs a command where the next section starts, or the track ends:
## /next/section/beat/seek/chorus.
func next_section() -> Commands:
	return _held("/next/section", [])


# generated: end


func _held(prefix: String, leading_args: Array) -> Commands:
	var routed := Commands.new()  # a node, since the client inherits these methods
	routed._target = self
	routed._prefix = prefix
	routed._leading_args = leading_args
	routed.queue_free()
	return routed


# Those before the first that was left out. The server has its own defaults for the rest.
func _given(args: Array) -> Array:
	if args.has(null):
		args.resize(args.find(null))
	return args
