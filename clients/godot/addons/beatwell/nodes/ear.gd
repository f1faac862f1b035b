## All that the listener nodes share: one is among the client's listeners while it is in the tree.

const Client := preload("../beatwell.gd")
const Source := preload("source.gd")

var _listener: Node
var _client: Client


func _init(listener: Node) -> void:
	_listener = listener
	listener.tree_entered.connect(_enter)
	listener.tree_exiting.connect(_leave)


## What a listener's [code]hear()[/code] gives, for a 2D or 3D node.
static func pose(node: Node, units: float, turns: bool) -> Dictionary:
	return {"node": node, "transform": node.global_transform, "units": units, "turns": turns}


func come_first() -> void:
	if is_instance_valid(_client):
		_client.space.hearing.listeners.erase(_listener)
		_client.space.hearing.listeners.append(_listener)


func jump() -> void:
	if is_instance_valid(_client):
		_client.space.hearing.jump()


func _enter() -> void:
	if Engine.is_editor_hint():
		return
	var own: Variant = _listener.get("client")
	_client = own if own else Source.client_of(_listener)
	come_first()


func _leave() -> void:
	if is_instance_valid(_client):
		_client.space.hearing.listeners.erase(_listener)
	_client = null
