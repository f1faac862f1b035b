@tool
@icon("../icons/area_2d.svg")
class_name BeatwellArea2D
extends Area2D
## Gives the Beatwell players inside it a room, and puts a snapshot on while the listener is inside.
##
## It needs a collision shape, and any collision layer. Where areas overlap, the one with the
## highest [member Area2D.priority] gives the room, and all give their snapshots.

# generated: area, by `make references`

const Catalogue := preload("catalogue.gd")
const Client := preload("../beatwell.gd")
const Source := preload("source.gd")

## The name of a reverb in the Beatwell project. Leave it empty to give no room.
@export_custom(PROPERTY_HINT_NONE, "beatwell:reverbs") var reverb := "":
	set(value):
		reverb = value
		update_configuration_warnings()
## How much of each sound goes to that reverb.
@export_range(0, 1, 0.01) var send := 0.3
## The name of a snapshot in the Beatwell project. It fades in its own time.
@export_custom(PROPERTY_HINT_NONE, "beatwell:snapshots") var snapshot := "":
	set(value):
		snapshot = value
		update_configuration_warnings()

var _client: Client


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and Engine.is_editor_hint():
		add_to_group(Catalogue.GROUP)
	elif what == NOTIFICATION_ENTER_TREE:
		_client = Source.client_of(self)
		if _client:
			_client.serve_node(self)
			_client.space.rooms.areas[self] = true
			_client.space.rooms.is_used = true
	elif what == NOTIFICATION_EXIT_TREE and is_instance_valid(_client):
		_client.space.rooms.areas.erase(self)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := Catalogue.warnings("reverbs", reverb)
	for warning in Catalogue.warnings("snapshots", snapshot):
		if warning not in warnings:
			warnings.append(warning)
	if collision_layer == 0:
		warnings.append("It needs a collision layer, or nothing is found to be inside it.")
	return warnings

# generated: end
