## Gives emitters the reverb of the area that they are in, and the listener its snapshots.

const Outbox := preload("../outbox.gd")
const Spot := preload("spot.gd")

const MOST_AREAS := 64  # at one point, counting the game's others

var areas := {}  # the BeatwellArea2D and BeatwellArea3D nodes in the tree
## False until an area first enters the tree.
var is_used := false

var _snapshots := {}
var _query_2d := PhysicsPointQueryParameters2D.new()
var _query_3d := PhysicsPointQueryParameters3D.new()


func _init() -> void:
	for query: Variant in [_query_2d, _query_3d]:
		query.collide_with_areas = true
		query.collide_with_bodies = false


## Whether the physics may be asked only in a physics frame.
static func is_threaded() -> bool:
	return (
		ProjectSettings.get_setting("physics/2d/run_on_separate_thread", false)
		or ProjectSettings.get_setting("physics/3d/run_on_separate_thread", false)
	)


## Of several areas, the one with the highest priority gives the room.
func place_emitter(spot: Spot, outbox: Outbox) -> void:
	var chosen: Node = null
	for area in _areas_at(spot.node(), spot.node().global_position):
		if area.reverb and (chosen == null or area.priority > chosen.priority):
			chosen = area
	var room := [chosen.reverb, chosen.send] if chosen else []
	if room != spot.area_room:
		spot.area_room = room
		outbox.send("/emitter/reverb", [spot.id] + spot.room())


## The position is null if there is no listener.
func place_listener(node: Node, position: Variant, outbox: Outbox) -> void:
	var snapshots := {}
	if position != null:
		for area in _areas_at(node, position):
			if area.snapshot:
				snapshots[area.snapshot] = true
	for snapshot: String in _snapshots.merged(snapshots):
		if snapshots.has(snapshot) != _snapshots.has(snapshot):
			outbox.send("/snapshot", [snapshot, float(snapshots.has(snapshot))])
	_snapshots = snapshots


func _areas_at(node: Node, position: Variant) -> Array[Node]:
	var found: Array[Node] = []
	if areas.is_empty():
		return found
	var viewport := node as Viewport if node is Viewport else node.get_viewport()
	var hits: Array[Dictionary]
	if position is Vector2:
		_query_2d.position = position
		hits = viewport.find_world_2d().direct_space_state.intersect_point(_query_2d, MOST_AREAS)
	else:
		_query_3d.position = position
		hits = viewport.find_world_3d().direct_space_state.intersect_point(_query_3d, MOST_AREAS)
	for hit in hits:
		if areas.has(hit.collider):
			found.append(hit.collider)
	return found
