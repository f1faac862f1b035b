## The emitters whose places are followed, and the loop that writes their moves as OSC.
##
## That loop runs for every node that sounds, so it reads packed arrays and calls no script. OSC is
## big-endian, so a message is written backwards as little-endian floats, and then reversed.

const Frame := preload("../frame.gd")
const Osc := preload("../osc.gd")
const Spot := preload("spot.gd")

## The room in a message is checked after so many moves, each with the longest id.
const CHECKED_MOVES := 16
const LONGEST_MOVE_BYTES := 272

var spots: Array[Spot] = []

# These are in the order of the spots.
var _nodes: Array[Node] = []
var _ids: Array[PackedFloat32Array] = []  # their bytes, backwards
var _units := PackedFloat32Array()
var _sent := PackedVector3Array()
var _index_of := {}


func has(spot: Spot) -> bool:
	return _index_of.has(spot)


## Adds it, or takes in its present node and units.
func add(spot: Spot) -> void:
	remove(spot)
	var id := Osc.text(spot.id)
	id.reverse()
	_index_of[spot] = spots.size()
	spots.append(spot)
	_nodes.append(spot.node())
	_ids.append(id.to_float32_array())
	_units.append(spot.units)
	_sent.append(Vector3.INF)


## The last one takes its place.
func remove(spot: Spot) -> void:
	if not has(spot):
		return
	_index_of[spots.back()] = _index_of[spot]
	for column: Variant in [spots, _nodes, _ids, _units, _sent]:
		column[_index_of[spot]] = column[-1]
		column.resize(column.size() - 1)
	_index_of.erase(spot)


## Its place has gone by another way.
func mark_sent(spot: Spot, place: Array) -> void:
	_sent[_index_of[spot]] = Vector3(place[0], place[1], place[2])


func send_all_again() -> void:
	_sent.fill(Vector3.INF)


## Adds the moves of those whose place has changed, on the axes of [code]axes.gd[/code].
func sweep(frame: Frame) -> void:
	var words := PackedFloat32Array()
	var count := 0
	for index in _nodes.size():
		var place: Vector3
		var node := _nodes[index] as Node3D
		if node:
			place = node.global_position
			place = Vector3(place.x, -place.z, place.y) * _units[index]
		else:
			var flat := (_nodes[index] as Node2D).global_position
			place = Vector3(flat.x, -flat.y, 0.0) * _units[index]
		if place == _sent[index] or not place.length() <= Frame.FURTHEST:
			continue
		_sent[index] = place
		words.append(place.z)
		words.append(place.y)
		words.append(place.x)
		words.append_array(_ids[index])
		count += 1
		if count % CHECKED_MOVES == 0:
			var most_bytes := 4 * words.size() + CHECKED_MOVES * LONGEST_MOVE_BYTES
			if not frame.has_room(count + CHECKED_MOVES - 1, most_bytes):
				_add_moves(frame, count, words)
				count = 0
	if count:
		_add_moves(frame, count, words)


func _add_moves(frame: Frame, count: int, words: PackedFloat32Array) -> void:
	var bytes := words.to_byte_array()
	bytes.reverse()
	frame.add_moves(count, bytes)
	words.clear()
