extends SceneTree
## A thing with an emitter, which sounds, moves, is paused and is freed. It runs in Godot 3.2 and 4.

const Beatwell = preload("res://addons/beatwell/beatwell.gd")
const Ears = preload("res://addons/beatwell/ears.gd")
const Emitter = preload("res://addons/beatwell/emitter.gd")
const Versions = preload("res://addons/beatwell/versions.gd")

var client = Beatwell.new()
var emitter = Emitter.new()
var thing
var finishes := 0


func _initialize():
	var is_flat = OS.get_environment("WALKER_SPACE") == "2d"
	client.name = "Beatwell"
	root.add_child(client)
	client.open(int(OS.get_environment("WALKER_PORT")))
	thing = _node_at(is_flat, 30, 40)
	var player = _node_at(is_flat, 10, 0)
	if is_flat:
		player.rotation = PI / 2
	else:
		player.rotation = Vector3(0, -PI / 2, 0)
	var ears = Ears.new()
	ears.units = 0.1
	player.add_child(ears)
	emitter.units = 0.1
	emitter.autoplay = "click"
	emitter.set_value("occlusion", 0.5)
	thing.add_child(emitter)
	Versions.join(emitter, "finished", self, "_on_finished")
	root.add_child(player)
	root.add_child(thing)


func _node_at(is_flat, right, ahead):
	if is_flat:
		var flat = Node2D.new()
		flat.position = Vector2(right, -ahead)
		return flat
	var is_four = ClassDB.class_exists("Node3D")
	var node = ClassDB.call(
		"instantiate" if is_four else "instance", "Node3D" if is_four else "Spatial"
	)
	node.transform.origin = Vector3(right, 0, -ahead)
	return node


func _on_finished():
	finishes += 1
	if finishes == 1:
		thing.transform.origin *= 2
		paused = true
		paused = false
		emitter.play("click", 0.5, 2)
	else:
		thing.get_parent().remove_child(thing)
		thing.queue_free()
		print("done")
