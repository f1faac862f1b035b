## Chooses the listener, and tells the server its place and orientation.
##
## It is the newest listener node that is current. With none it is the viewport's own listener or
## camera, unless the game moves the listener itself.

const Axes := preload("axes.gd")
const Outbox := preload("../outbox.gd")
const Settings := preload("../settings.gd")

## Each has a method [code]hear()[/code], which gives {node, transform, units, turns} or nothing.
var listeners: Array[Node] = []
## The viewport of the latest placed sound or area. Without one the camera is left alone.
var viewport: Viewport
var is_2d := false
var is_moved_by_game := false
## The listener's place as Godot has it, a Vector2 or a Vector3, or null, and a node in its world.
var position: Variant = null
var node: Node

var _sent := []
var _must_jump := false


## The next place is a teleport, with no glide and no Doppler.
func jump() -> void:
	_must_jump = true


## The next place is sent even if it has not changed.
func send_again() -> void:
	_sent = []


func follow(outbox: Outbox) -> void:
	var chosen := _chosen()
	if chosen.is_empty() or not chosen.transform.is_finite():
		position = null
		return
	position = chosen.transform.origin
	var place := Axes.place(position, chosen.units)
	var pose := place + (Axes.angles(chosen.transform) if chosen.turns else [0.0, 0.0, 0.0])
	if _must_jump or not is_instance_valid(node) or chosen.node != node:
		outbox.frame.add("/listener/jump", place)
		_sent = []
	if pose != _sent:
		outbox.frame.add_listener(pose)
	node = chosen.node
	_sent = pose
	_must_jump = false


func _chosen() -> Dictionary:
	for index in range(listeners.size() - 1, -1, -1):
		var heard: Dictionary = listeners[index].hear()
		if heard:
			return heard
	if is_moved_by_game or not (is_instance_valid(viewport) and viewport.is_inside_tree()):
		return {}
	return _on_screen() if is_2d else _at_camera()


func _at_camera() -> Dictionary:
	var eye: Node3D = viewport.get_audio_listener_3d()
	if eye == null:
		eye = viewport.get_camera_3d()
	if eye == null:
		return {}
	return {"node": eye, "transform": eye.global_transform, "units": 1.0, "turns": true}


func _on_screen() -> Dictionary:
	var units: float = 1.0 / Settings.value(Settings.PIXELS_PER_UNIT)
	var own := viewport.get_audio_listener_2d()
	if own:
		return {"node": own, "transform": own.global_transform, "units": units, "turns": false}
	var centre := viewport.get_visible_rect().size / 2.0
	var view := viewport.canvas_transform.affine_inverse().translated_local(centre)
	var eye: Node = viewport.get_camera_2d()
	return {"node": eye if eye else viewport, "transform": view, "units": units, "turns": true}
