# gdlint: disable=max-public-methods
extends Node
## Every command of the protocol as a method. None of them waits for the server.
##
## A track, terrain, sound or other name is a string, or the id that the project gives it.

var _target = null
var _leading_args := []
var _prefix := ""


## Any command, by its OSC address.
func send(address: String, args: Array = []) -> void:
	if _prefix == "/at":
		_target.send(_prefix, _leading_args + [address] + args)
	else:
		_target.send(_prefix + address, args)


## The same commands, run on that beat: [code]at(64).set_terrain("sea")[/code].
## What this returns lasts until the end of the frame.
func at(on_beat: float):
	return _routed("/at", [on_beat])


## The same commands, run on the next beat.
func next_beat():
	return _routed("/next/beat", [])


## The same commands, run on the next bar line.
func next_bar():
	return _routed("/next/bar", [])


## Starts the music. A negative beat gives a count-in.
func start(song = 1, from_beat: float = 0.0, speed: float = 1.0) -> void:
	send("/beat/start", [song, from_beat, speed])


func stop() -> void:
	send("/beat/stop")


func pause() -> void:
	send("/beat/pause")


func resume() -> void:
	send("/beat/resume")


func seek(to_beat: float) -> void:
	send("/beat/seek", [to_beat])


func set_speed(multiplier: float) -> void:
	send("/beat/speed", [multiplier])


func set_bpm(bpm: float) -> void:
	send("/beat/bpm", [bpm])


func set_terrain(terrain) -> void:
	send("/terrain", [terrain])


## Replaces the boundaries, each of which is played into: [code]{16: "burrow", 32: "sea"}[/code].
func set_zones(terrain_by_beat: Dictionary) -> void:
	var args := []
	for boundary in terrain_by_beat:
		args += [boundary, terrain_by_beat[boundary]]
	send("/zones", args)


func set_fever(on: bool) -> void:
	send("/fever", [on])


func start_ambience(ambience = "cave") -> void:
	send("/ambience/start", [ambience])


func stop_ambience() -> void:
	send("/ambience/stop")


func pause_ambience() -> void:
	send("/ambience/pause")


func resume_ambience() -> void:
	send("/ambience/resume")


func set_tension(target: float) -> void:
	send("/tension", [target])


## Adds or moves a hunter, in tiles from the player. Fine at frame rate.
func set_hunter(id: int, kind, dx: float, dy: float, alert: bool = false) -> void:
	send("/hunter", [id, kind, dx, dy, alert])


## One, or all.
func remove_hunter(id = null) -> void:
	send("/hunter/remove", [] if id == null else [id])


func ping(distances: Array = []) -> void:
	send("/ping", distances)


## A ping whose echoes come from each wall's side. A wall is a Vector2, in tiles from the player.
func ping_walls(walls: Array) -> void:
	var args := []
	for wall in walls:
		args += [wall[0], wall[1]]
	send("/ping/walls", args)


func set_flashlight(on: bool) -> void:
	send("/flashlight", [on])


func death() -> void:
	send("/death")


func play(sound, gain: float = 1.0, pan: float = 0.0, semitones: float = 0.0) -> void:
	send("/play", [sound, gain, pan, semitones])


## Plays a sound, panned and attenuated by its position.
func place(sound, dx: float, dy: float) -> void:
	send("/place", [sound, dx, dy])


func set_param(param, value: float) -> void:
	send("/param", [param, value])


func set_bed(bed, gain: float) -> void:
	send("/bed", [bed, gain])


## Of a bus, or of a part of the music.
func set_volume(bus_or_part, gain: float) -> void:
	send("/volume", [bus_or_part, gain])


func muffle(hz: float, seconds = null) -> void:
	send("/muffle", [hz] if seconds == null else [hz, seconds])


## Silence and a fresh state. The latency stays.
func reset() -> void:
	send("/reset")


## The delay between the device and the ear.
func set_latency(ms: float) -> void:
	send("/latency", [ms])


func start_calibration() -> void:
	send("/calibrate/start")


func stop_calibration() -> void:
	send("/calibrate/stop")


func _routed(prefix: String, leading_args: Array):
	# A node, since the client inherits these methods. Godot 3.2 cannot preload a script's own file.
	var routed = load("res://addons/beatwell/commands.gd").new()
	routed._target = self
	routed._prefix = prefix
	routed._leading_args = leading_args
	routed.queue_free()
	return routed
