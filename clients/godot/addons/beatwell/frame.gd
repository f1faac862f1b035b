## Collects the commands of one game frame into one bundle, with places before plays.

const Osc := preload("osc.gd")
const Rules := preload("rules.gd")

# What a server takes in one packet, and in one message.
const MOST_MESSAGES := 1024
const MOST_SLOW := 32
const MOST_MOVES := 256
const FURTHEST := 1e9
const BUNDLE_BYTES := 16

# Godot cannot raise the limit of 9,216 bytes that macOS has for a datagram.
var _most_bytes := 9000 if OS.get_name() == "macOS" else 60000
var _listener_start := Osc.text("/listener") + Osc.text(",dddddd")
# Each of these holds [bytes, is_slow].
var _settled: Array[Array] = []  # before the last command that no place may pass, such as /reset
var _places: Array[Array] = []
var _others: Array[Array] = []
var _moves := {}
var _ended := {}  # the emitters that were removed or freed, whose later places stay behind that


func add(address: String, args: Array) -> void:
	var found := Rules.rule_of(address, args)
	var traits: Array = found[0].get("traits", [])
	var id := Rules.key_of(found[1][0]) if "emitter" in traits and found[1] else ""
	var goes_first := "place" in traits and not _ended.has(id)
	if goes_first and id and address == "/emitter/move" and _is_in_range(args.slice(1)):
		_moves[id] = args
		return
	if goes_first and address == "/emitter/jump":
		_moves.erase(id)
	var message := [Osc.encode(address, args), Rules.is_slow(address, args)]
	(_places if goes_first else _others).append(message)
	if "fence" in traits:
		if id:
			_ended[id] = true
		else:
			_settle()


## As [method add] with /listener, but quicker, since this comes in most frames.
func add_listener(pose: Array) -> void:
	var values := Osc.stream()
	for value: float in pose:
		values.put_double(value)
	_places.append([_listener_start + values.data_array, false])


## Whether one more move fits in a message that has so many, in so many bytes.
func has_room(count: int, bytes: int) -> bool:
	return count < MOST_MOVES and bytes + 4 * count + 400 < _most_bytes


## Takes moves that are already OSC: an id and three float32s for each.
func add_moves(count: int, values: PackedByteArray) -> void:
	var head := Osc.text("/emitters/move") + Osc.text("," + "sfff".repeat(count))
	_places.append([head + values, false])


## One packet, unless the frame has more than a server takes in one.
func take() -> Array[PackedByteArray]:
	_settle()
	var packets: Array[PackedByteArray] = []
	var messages: Array[PackedByteArray] = []
	var size := BUNDLE_BYTES
	var slow := 0
	for message in _settled:
		var data: PackedByteArray = message[0]
		var is_full := size + 4 + data.size() > _most_bytes or slow + int(message[1]) > MOST_SLOW
		if messages and (is_full or messages.size() == MOST_MESSAGES):
			packets.append(_packed(messages))
			messages.clear()
			size = BUNDLE_BYTES
			slow = 0
		messages.append(data)
		size += 4 + data.size()
		slow += int(message[1])
	if messages:
		packets.append(_packed(messages))
	_settled.clear()
	return packets


func _settle() -> void:
	if _moves.size() == 1:
		_places.append([Osc.encode("/emitter/move", _moves.values()[0]), false])
	elif _moves:
		_batch_moves()
	_settled.append_array(_places)
	_settled.append_array(_others)
	_places.clear()
	_others.clear()
	_moves.clear()
	_ended.clear()


func _batch_moves() -> void:
	var values := Osc.stream()
	var count := 0
	for move: Array in _moves.values():
		if not has_room(count, values.get_position()):
			add_moves(count, values.data_array)
			values.clear()
			count = 0
		values.put_data(Osc.text(str(int(move[0]) if move[0] is float else move[0])))
		for axis in range(1, 4):
			values.put_float(move[axis] if axis < move.size() else 0.0)
		count += 1
	add_moves(count, values.data_array)


func _packed(messages: Array[PackedByteArray]) -> PackedByteArray:
	return messages[0] if messages.size() == 1 else Osc.encode_bundle(messages, 0.0)


# One that is not goes alone, so that its refusal leaves the other moves to run.
func _is_in_range(place: Array) -> bool:
	for each: Variant in place:
		if not ((each is float or each is int) and absf(each) <= FURTHEST):
			return false
	return place.size() in [2, 3]
