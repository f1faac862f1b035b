extends "spot.gd"
## All that the player nodes and the emitter node share: one emitter on the server, and its values.

## Its last sound has ended. After [method stop] this comes only if [member tells_stops].
signal finished

const Client := preload("../beatwell.gd")
const Clock := preload("../clock.gd")

## An end that is heard this soon after a play may be that of the sound before.
const DOUBT_SECONDS := 0.15

var client: Client
var is_playing := false
var tells_stops := false
## Whether its place is sent while it is silent too.
var is_always_followed := false

var _values := {}  # by what they set, each an address and its arguments after the id
var _is_paused := false
var _is_tree_paused := false
var _played_at := -INF
var _is_inside := false


func _init() -> void:
	ended.connect(_on_ended)


## The autoload named Beatwell, or null with an error that says how to get one.
static func client_of(owner: Node) -> Client:
	var found := owner.get_node_or_null("/root/Beatwell") as Client
	if found == null:
		push_error("Beatwell: %s needs the plug-in, enabled in Project Settings" % owner.name)
	return found


## The place is that of [code]placed[/code], if it is a 2D or 3D node.
func enter(owner: Node, placed: Node) -> void:
	_is_inside = is_instance_valid(client)
	if not _is_inside:
		return
	node_2d = placed as Node2D
	node_3d = placed as Node3D
	is_playing = is_playing and exists
	client.space.enter(self)
	if is_always_followed and not exists:
		_begin()
	follow_pause(owner)


func leave() -> void:
	if _is_inside and is_instance_valid(client):
		client.space.leave(self)
	_is_inside = false
	node_2d = null
	node_3d = null


## While the game's server is being launched it waits, so that it is heard from its start.
func autoplay(sound: Variant) -> void:
	if _is_inside and str(sound) and client.space.awaits_server:
		is_playing = true
		client.space.waiting[self] = play.bind(sound, 1.0, 0.0, 0.0)
	else:
		play(sound, 1.0, 0.0, 0.0)


func play(sound: Variant, gain: float, semitones: float, from_seconds: float) -> void:
	if not _is_inside or str(sound).is_empty():
		finished.emit.call_deferred()
		return
	if is_playing and not client.space.waiting.has(self):
		client.space.follow(self)
	else:
		_begin()
	is_playing = true
	_played_at = Clock.now()
	client.play_emitter(id, sound, gain, semitones, from_seconds)


func stop(seconds: float) -> void:
	_start_if_waiting()
	is_playing = is_playing and tells_stops
	_tell("/emitter/stop", [seconds])


func release() -> void:
	_start_if_waiting()
	_tell("/emitter/release", [])


func jump() -> void:
	if exists and _is_inside:
		client.space.follow(self, true)


func set_placing(new_units: float, new_faces: bool) -> void:
	units = new_units
	faces = new_faces
	if is_instance_valid(client):
		client.space.follow_again(self)


func set_value(key: String, value: float, seconds: float) -> void:
	_values[key] = ["/emitter/set", [key, value]]
	_tell("/emitter/set", [key, value, seconds])


func set_param(param: Variant, value: Variant) -> void:
	_values[["param", param]] = ["/emitter/param", [param, value]]
	_tell("/emitter/param", [param, value])


func set_reverb(reverb: String, send: Variant) -> void:
	own_room = [reverb, send].slice(0, 0 if reverb.is_empty() else 1 if send == null else 2)
	_tell("/emitter/reverb", room())


func pause(on: bool) -> void:
	_set_pauses(on, _is_tree_paused)


## Holds its sounds while the owner does not process.
func follow_pause(owner: Node) -> void:
	_set_pauses(_is_paused, owner.is_inside_tree() and not owner.can_process())


func _start_if_waiting() -> void:
	if is_instance_valid(client):
		client.space.start_waiting(self)


func _set_pauses(own: bool, tree: bool) -> void:
	var has_changed := (own or tree) != (_is_paused or _is_tree_paused)
	_is_paused = own
	_is_tree_paused = tree
	if has_changed:
		_tell("/emitter/pause", [own or tree])


# Every value is sent with each play out of silence, since a /reset may have come between.
func _begin() -> void:
	client.space.follow(self)
	for value: Array in _values.values():
		_tell(value[0], value[1])
	if room():
		_tell("/emitter/reverb", room())
	if _is_paused or _is_tree_paused:
		_tell("/emitter/pause", [true])


func _tell(address: String, args: Array) -> void:
	if exists and is_instance_valid(client):
		client.send(address, [id] + args)


func _on_ended(is_told: bool) -> void:
	if is_told and is_playing and client.heard_at < _played_at + DOUBT_SECONDS:
		_played_at = -INF
		client.await_emitter(id)
		return
	if is_told and not is_always_followed:  # otherwise a later server may play its loop
		client.space.rest(self)
	if is_playing:
		is_playing = false
		finished.emit()
