extends Node
## A listener that follows its parent. Ahead is -z in 3D, and up the screen in 2D.

const Client := preload("beatwell.gd")
const Ear := preload("nodes/ear.gd")

## The Beatwell node. Set it before this enters the tree, unless it is the autoload of that name.
var client: Client
## How many of the project's units of distance one of Godot's is: 0.02 for 50 pixels to a metre.
var units := 1.0
## With false it always faces ahead, as suits a player whose sprite is flipped or turned.
var turns := true

var _ear := Ear.new(self)


## Call it in the frame of a teleport, so that the move has no glide and no Doppler.
func jump() -> void:
	_ear.jump()


## For the client: where and how it hears, or nothing if its parent has no place.
func hear() -> Dictionary:
	var parent := get_parent()
	return Ear.pose(parent, units, turns) if parent is Node2D or parent is Node3D else {}
