## Follows the emitters and the listener, and adds their places to each frame as it ends.
##
## One loop reads every node, since a [code]_process[/code] in each would cost far more.

const Axes := preload("axes.gd")
const Clock := preload("../clock.gd")
const Hearing := preload("hearing.gd")
const Movers := preload("movers.gd")
const Outbox := preload("../outbox.gd")
const Rooms := preload("rooms.gd")
const Spot := preload("spot.gd")

const SHORTEST_GAP_SECONDS := 0.03
## A place that has not changed is sent this often, in case it was lost.
const RESEND_SECONDS := 1.0
## So many emitters are looked up among the areas in one frame, by turns.
const SURVEYED_A_FRAME := 16

var hearing := Hearing.new()
var rooms := Rooms.new()
## The spots whose autoplay waits for the server, each with the call that starts it.
var waiting := {}
## True until the client's first frame, and while it launches a server.
var awaits_server := true:
	set(value):
		awaits_server = value
		for spot: Spot in [] if value else waiting.keys():
			start_waiting(spot)

var _outbox: Outbox
var _by_id := {}
var _followed := Movers.new()
var _facing := {}  # these three are sets of spots
var _leaving := {}
var _unsurveyed := {}
var _urgent := {}  # the spots whose place goes with this frame, and whether it is a jump
var _swept_at := -INF
var _resent_at := -INF
var _turn := 0


func _init(outbox: Outbox) -> void:
	_outbox = outbox


## A spot that left earlier in this frame, as when its node is given another parent, goes on.
func enter(spot: Spot) -> void:
	_by_id[spot.id] = spot
	if _leaving.erase(spot):
		follow(spot)


## It is freed as the frame ends.
func leave(spot: Spot) -> void:
	start_waiting(spot)
	if _urgent.has(spot):
		_place(spot, _urgent[spot])
	rest(spot)
	_by_id.erase(spot.id)
	if spot.exists:
		_leaving[spot] = true


## Its place at the end of this frame goes ahead of the frame's plays, and it is followed from then.
func follow(spot: Spot, jumps: bool = false) -> void:
	spot.exists = true
	if spot.node():
		_urgent[spot] = jumps or _urgent.get(spot, false) or not _followed.has(spot)
		_followed.add(spot)
		_facing.erase(spot)
		if spot.faces:
			_facing[spot] = true


## Its units have changed, or whether it faces.
func follow_again(spot: Spot) -> void:
	if _followed.has(spot):
		follow(spot)


func start_waiting(spot: Spot) -> void:
	if waiting.has(spot):
		waiting[spot].call()
		waiting.erase(spot)


## It is silent, so nobody needs its place.
func rest(spot: Spot) -> void:
	_followed.remove(spot)
	_facing.erase(spot)
	_urgent.erase(spot)
	_unsurveyed.erase(spot)


func on_finished(id: String, is_told: bool) -> void:
	if _by_id.has(id):
		_by_id[id].ended.emit(is_told)


## For a server that knows no places.
func place_all() -> void:
	for spot in _followed.spots:
		_urgent[spot] = true
		spot.sent_facing = []
	hearing.jump()
	_swept_at = -INF


func end_frame() -> void:
	var now := Clock.now()
	var is_sweep := now - _swept_at >= SHORTEST_GAP_SECONDS
	if is_sweep and now - _resent_at >= RESEND_SECONDS:
		_resent_at = now
		hearing.send_again()
		_followed.send_all_again()
	if is_sweep or _urgent:
		hearing.follow(_outbox)
	settle()
	if is_sweep:
		_swept_at = now
		_followed.sweep(_outbox.frame)
		for spot: Spot in _facing:
			_face(spot)
	if rooms.is_used and not Rooms.is_threaded():
		survey()


## Adds what this frame's commands depend on, and no more.
func settle() -> void:
	for spot: Spot in _urgent:
		_place(spot, _urgent[spot])
		if rooms.is_used:
			_unsurveyed[spot] = true
	_urgent.clear()
	for spot: Spot in _leaving:
		spot.exists = false
		spot.area_room = []
		_outbox.send("/emitter/free", [spot.id])
	_leaving.clear()


## Looks up the listener, the emitters that have just played, and a few others.
func survey() -> void:
	if hearing.position == null or not is_instance_valid(hearing.node):
		rooms.place_listener(null, null, _outbox)
	elif hearing.node.is_inside_tree():
		rooms.place_listener(hearing.node, hearing.position, _outbox)
	var spots := _followed.spots
	for _count in mini(SURVEYED_A_FRAME, spots.size()):
		_turn = (_turn + 1) % spots.size()
		_unsurveyed[spots[_turn]] = true
	for spot: Spot in _unsurveyed:
		rooms.place_emitter(spot, _outbox)
	_unsurveyed.clear()


func _place(spot: Spot, jumps: bool) -> void:
	var place := Axes.place(spot.node().global_position, spot.units)
	_followed.mark_sent(spot, place)
	_outbox.frame.add("/emitter/jump" if jumps else "/emitter/move", [spot.id] + place)
	if spot.faces:
		spot.sent_facing = []
		_face(spot)


func _face(spot: Spot) -> void:
	var facing := Axes.angles(spot.node().global_transform).slice(0, 2)
	if spot.node_2d:
		facing[0] += 90.0  # a 2D node looks along its +x
	if facing != spot.sent_facing:
		spot.sent_facing = facing
		_outbox.frame.add("/emitter/face", [spot.id] + facing)
