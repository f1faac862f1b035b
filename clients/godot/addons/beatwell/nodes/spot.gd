## An emitter as the client's space follows it: its id, the node that gives its place, and its room.

## The server says that it is silent, or with [code]is_told[/code] false, no server ever will.
signal ended(is_told: bool)

var id := ""
## The id as OSC.
var id_bytes := PackedByteArray()
## At most one of these is set. With neither it has no place, and plays flat.
var node_2d: Node2D
var node_3d: Node3D
## How many of the project's units of distance one of the node's is.
var units := 1.0
## Whether the node's direction is sent too.
var faces := false
## Whether the server has been told of it, so that it must be freed.
var exists := false
## The last place and direction that were sent, as Godot has them.
var sent := Vector3.INF
var sent_facing := []
## The arguments of /emitter/reverb after the id: those that the game gave, and those of its area.
var own_room := []
var area_room := []


func node() -> Node:
	return node_2d if node_2d else (node_3d as Node)


## The node's global position, with a z of 0 in 2D.
func position() -> Vector3:
	if node_3d:
		return node_3d.global_position
	return Vector3(node_2d.global_position.x, node_2d.global_position.y, 0.0)


func room() -> Array:
	return area_room if area_room else own_room
