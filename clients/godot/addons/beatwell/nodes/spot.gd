## An emitter as the client's space follows it: its id, the node that gives its place, and its room.

## The server says that it is silent, or with [code]is_told[/code] false, no server ever will.
signal ended(is_told: bool)

var id := ""
## At most one of these is set. With neither it has no place, and plays flat.
var node_2d: Node2D
var node_3d: Node3D
## How many of the project's units of distance one of the node's is.
var units := 1.0
## Whether the node's direction is sent too.
var faces := false
## Whether the server has been told of it, so that it must be freed.
var exists := false
## The last heading and pitch that were sent.
var sent_facing := []
## The arguments of /emitter/reverb after the id: those that the game gave, and those of its area.
var own_room := []
var area_room := []


func node() -> Node:
	return node_2d if node_2d else (node_3d as Node)


func room() -> Array:
	return area_room if area_room else own_room
