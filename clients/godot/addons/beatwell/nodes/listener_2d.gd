@icon("../icons/listener_2d.svg")
class_name BeatwellListener2D
extends Node2D
## Hears Beatwell's placed sounds from here, in place of the camera.

const Ear := preload("ear.gd")
const Settings := preload("../settings.gd")

## Of the listeners that are current, the last to enter the tree or to be made so is the one.
@export var current := true:
	set(value):
		current = value
		_ear.come_first()
## Whether it turns with the node. Otherwise ahead is always up the screen.
@export var turns := false

var _ear := Ear.new(self)


func make_current() -> void:
	current = true


func clear_current() -> void:
	current = false


## Call it in the frame of a teleport, so that the move has no glide and no Doppler.
func jump() -> void:
	_ear.jump()


## For the client: where and how it hears, or nothing if it does not.
func hear() -> Dictionary:
	return Ear.pose(self, 1.0 / Settings.value(Settings.PIXELS_PER_UNIT), turns) if current else {}
