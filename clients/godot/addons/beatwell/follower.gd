extends Node
## What an emitter and the ears share: they tell the server where their parent, a 2D or 3D node, is.

const Versions = preload("versions.gd")

const SHORTEST_GAP_SECONDS = 0.03
## A place that has not changed is sent this often, in case it was lost.
const RESEND_SECONDS = 1.0

## The Beatwell node. Set it before this enters the tree, unless it is the autoload of that name.
var client = null
## How many of the project's units of distance one of Godot's is: 0.02 for 50 pixels to a metre.
var units := 1.0

var _sent := []
var _sent_at := -INF


func _process(_delta: float) -> void:
	var waited := Versions.now() - _sent_at
	if waited >= SHORTEST_GAP_SECONDS and (waited >= RESEND_SECONDS or _pose() != _sent):
		_follow()


func _follow() -> void:
	_sent = _pose()
	_sent_at = Versions.now()
	if _sent.size() > 0 and _is_heard():
		_send_pose(_sent)


func _is_heard() -> bool:
	return _client() != null and client.is_open()


func _client():
	if client == null and is_inside_tree():
		client = get_node_or_null("/root/Beatwell")
	return client if is_instance_valid(client) else null


func _pose() -> Array:
	return _place()


# The parent's [x, y, z] on the server's axes, or nothing if it has no place.
func _place() -> Array:
	var place = get_parent().get("global_transform") if is_inside_tree() else null
	if place == null:
		return []
	if place is Transform2D:
		return [place.origin.x * units, -place.origin.y * units, 0.0]
	return [place.origin.x * units, -place.origin.z * units, place.origin.y * units]


func _send_pose(_pose_now: Array) -> void:
	pass
