extends Node
## An emitter that follows its parent, and plays any sound by name. It is paused with the tree.
##
## When it leaves the tree its one-shots ring out, and its loops end.

## Its last sound has ended.
signal finished

const Client := preload("beatwell.gd")
const Source := preload("nodes/source.gd")

## The Beatwell node. Set it before this enters the tree, unless it is the autoload of that name.
var client: Client
## How many of the project's units of distance one of Godot's is: 0.02 for 50 pixels to a metre.
var units := 1.0:
	set(value):
		units = value
		_source.set_placing(value, directional)
## Its name on the server. Set it before this enters the tree.
var id := "%d-%d" % [OS.get_process_id(), get_instance_id()]
## A sound to play as it enters the tree.
var autoplay: Variant = null
## Whether the cones of its sounds point where its parent does: along -z in 3D, and +x in 2D.
var directional := false:
	set(value):
		directional = value
		_source.set_placing(units, value)

var _source := Source.new()


func _init() -> void:
	_source.tells_stops = true
	_source.is_always_followed = true
	_source.finished.connect(finished.emit)


func _notification(what: int) -> void:
	match what:
		NOTIFICATION_ENTER_TREE:
			client = client if is_instance_valid(client) else Source.client_of(self)
			_source.client = client
			_source.id = id
			_source.enter(self, get_parent())
			if autoplay != null:
				_source.autoplay(autoplay)
		NOTIFICATION_EXIT_TREE:
			_source.leave()
		NOTIFICATION_PAUSED, NOTIFICATION_UNPAUSED:
			_source.follow_pause(self)


## Plays a sound where the parent is as the frame ends. A loop that it already plays goes on.
func play(
	sound: Variant, gain: float = 1.0, semitones: float = 0.0, from_seconds: float = 0.0
) -> void:
	_source.play(sound, gain, semitones, from_seconds)


## Moves its "gain", "semitones", "pan", or "occlusion" from 0 to 1.
func set_value(key: String, value: float, seconds: float = 0.0) -> void:
	_source.set_value(key, value, seconds)


## Its own value or label for a parameter, in place of the global one.
func set_param(param: Variant, value: Variant) -> void:
	_source.set_param(param, value)


## The room that its sounds are sent to outside any area. With no name, each goes to its own again.
func set_reverb(reverb: String = "", send: Variant = null) -> void:
	_source.set_reverb(reverb, send)


func pause(on: bool = true) -> void:
	_source.pause(on)


func stop(seconds: float = 0.0) -> void:
	_source.stop(seconds)


## Lets go: loops go on to their endings or fade, and one-shots ring out.
func release() -> void:
	_source.release()


## Call it in the frame of a teleport, so that the move has no glide and no Doppler.
func jump() -> void:
	_source.jump()
