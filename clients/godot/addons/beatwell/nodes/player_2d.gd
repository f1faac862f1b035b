@tool
@icon("../icons/player_2d.svg")
class_name BeatwellPlayer2D
extends Node2D
## Plays a sound of the Beatwell project from where it is, as an [AudioStreamPlayer2D] does.
##
## When it leaves the tree its one-shots ring out, and its loops end.

# generated: player, by `make references`
# generated: end

## Whether the cone of its sound points along its +x.
@export var directional := false:
	set(value):
		directional = value
		_source.faces = value


## Call it in the frame of a teleport, so that the move has no glide and no Doppler.
func jump() -> void:
	_source.jump()
