@tool
@icon("../icons/player_2d.svg")
class_name BeatwellPlayer2D
extends Node2D
## Plays a sound of the Beatwell project from where it is, as an [AudioStreamPlayer2D] does.
##
## When it leaves the tree its one-shots ring out, and its loops end.

# generated: player, by `make references`

## Its last sound has ended, by itself or after [method release]. As in an [AudioStreamPlayer], it
## does not come after [method stop]. It comes even if there is no server.
signal finished

const Catalogue := preload("catalogue.gd")
const Settings := preload("../settings.gd")
const Source := preload("source.gd")

## The name of a sound in the Beatwell project.
@export_custom(PROPERTY_HINT_NONE, "beatwell:sounds") var sound := "":
	set(value):
		sound = value
		update_configuration_warnings()
@export_range(-80, 12, 0.1, "suffix:dB") var volume_db := 0.0:
	set(value):
		volume_db = value
		_source.set_value("gain", db_to_linear(value), 0.0)
## Multiplies its pitch and its speed.
@export_range(0.0625, 4, 0.01, "or_greater") var pitch_scale := 1.0:
	set(value):
		pitch_scale = clampf(value, 0.0625, 16.0)
		_source.set_value("semitones", 12.0 * log(pitch_scale) / log(2.0), 0.0)
## Plays as it enters the tree.
@export var autoplay := false
## Holds its sounds, which later go on from where they were. So does a pause of the tree.
@export var stream_paused := false:
	set(value):
		stream_paused = value
		_source.pause(value)
## With 1, [method play] stops the last sound. With more they overlap, up to the sound's own
## [code]voices[/code].
@export_range(1, 128) var max_polyphony := 1

## [member volume_db] as a gain.
var volume_linear: float:
	get:
		return db_to_linear(volume_db)
	set(value):
		volume_db = linear_to_db(maxf(value, 0.0))
## True from [method play] until [signal finished] or [method stop]. Setting it calls one of them.
var playing: bool:
	get = is_playing,
	set = set_playing

var _source := Source.new()


func _init() -> void:
	_source.finished.connect(finished.emit)


# Not _enter_tree and the like, which a script that extends this one would hide.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			_enter()
		NOTIFICATION_EXIT_TREE:
			_source.leave()
		NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED:
			_source.follow_pause(self)


func _get_configuration_warnings() -> PackedStringArray:
	return Catalogue.warnings("sounds", sound)


## Plays [member sound] from that time, in seconds.
func play(from_position: float = 0.0) -> void:
	if max_polyphony == 1 and is_playing():
		_source.stop(0.0)
	_source.play(sound, 1.0, 0.0, from_position)


## Plays the sound again from that time, if it is playing.
func seek(to_position: float) -> void:
	if is_playing():
		_source.stop(0.0)
		play(to_position)


func stop(fade_seconds: float = 0.0) -> void:
	_source.stop(fade_seconds)


## Lets go: a loop goes on to its ending or fades, and one-shots ring out.
func release() -> void:
	_source.release()


func is_playing() -> bool:
	return _source.is_playing and is_inside_tree()


func set_playing(on: bool) -> void:
	if on:
		play()
	else:
		stop()


## Its own value or label for a parameter, in place of the global one.
func set_param(param: String, value: Variant) -> void:
	_source.set_param(param, value)


## Moves its "pan" from -1 to 1, or its "occlusion" from 0 to 1.
func set_value(key: String, value: float, seconds: float = 0.0) -> void:
	_source.set_value(key, value, seconds)


## The room that its sounds are sent to outside any area. With no name, each goes to its own again.
func set_reverb(reverb: String = "", send: Variant = null) -> void:
	_source.set_reverb(reverb, send)


func _enter() -> void:
	if Engine.is_editor_hint():
		add_to_group(Catalogue.GROUP)
		return
	var placed: Node = self
	_source.client = Source.client_of(self)
	if _source.client:
		_source.client.serve_node(placed)
	if _source.id.is_empty():  # with a name, so that the console's map can be read
		var called := (owner.name if owner and owner != get_tree().current_scene else name).left(10)
		_source.id = (
			"%s-%x-%x" % [called, OS.get_process_id() % 4096, get_instance_id() >> 24 & 0xFFFFFF]
		)
	if placed is Node2D:
		_source.units = 1.0 / Settings.value(Settings.PIXELS_PER_UNIT)
	_source.enter(self, placed)
	if autoplay and not is_playing():
		_source.autoplay(sound)


# generated: end

## Whether the cone of its sound points along its +x.
@export var directional := false:  # gdlint: ignore=class-definitions-order
	set(value):
		directional = value
		_source.set_placing(_source.units, value)


## Call it in the frame of a teleport, so that the move has no glide and no Doppler.
func jump() -> void:
	_source.jump()
