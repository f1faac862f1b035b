extends "follower.gd"
## A thing that makes sounds. It follows its parent, is paused with the tree, and ends as it leaves.

## Its last sound has ended.
signal finished

## Its name on the server.
var id := "%d-%d" % [OS.get_process_id(), get_instance_id()]
## A sound to play as it enters the tree, and whenever a server is found. It suits a loop.
var autoplay = null

var _values := {}
var _is_paused := false
var _is_tree_paused := false
var _is_joined := false


func _enter_tree() -> void:
	if _client() == null:
		push_error("Beatwell: an emitter needs its `client`, or the autoload named Beatwell")
		return
	if not _is_joined:
		_is_joined = true
		Versions.join(client, "emitter_finished", self, "_on_emitter_finished")
		Versions.join(client, "server_found", self, "_on_server_found")
	_is_tree_paused = not can_process()
	if client.connected:
		_on_server_found(false)


func _exit_tree() -> void:
	_tell("/emitter/remove", [])


func _notification(what: int) -> void:
	if what == NOTIFICATION_PAUSED or what == NOTIFICATION_UNPAUSED:
		_is_tree_paused = what == NOTIFICATION_PAUSED
		pause(_is_paused)


## Plays a sound where the parent is now. A loop that it already plays goes on.
func play(sound, gain: float = 1.0, semitones: float = 0.0) -> void:
	_follow()  # even if it was sent before, as a /reset forgets it
	_tell("/emitter/play", [sound, gain, semitones])


## Moves its "gain", "semitones", "pan", or "occlusion" from 0 to 1.
func set_value(key: String, value: float, seconds: float = 0.0) -> void:
	_values[key] = value
	_tell("/emitter/set", [key, value, seconds])


func pause(on: bool = true) -> void:
	_is_paused = on
	_tell("/emitter/pause", [on or _is_tree_paused])


func stop(seconds: float = 0.0) -> void:
	_tell("/emitter/stop", [seconds])


func _send_pose(pose: Array) -> void:
	_tell("/emitter/move", pose)


func _tell(address: String, args: Array) -> void:
	if is_inside_tree() and _is_heard():
		client.send(address, [id] + args)


func _on_server_found(_restarted: bool) -> void:
	_follow()
	for key in _values:
		set_value(key, _values[key])
	if _is_paused or _is_tree_paused:
		pause(_is_paused)
	if autoplay != null:
		play(autoplay)


func _on_emitter_finished(finished_id: String) -> void:
	if finished_id == id:
		emit_signal("finished")
