## One question on its way, sent again until it is answered.
##
## It has a socket of its own: most replies carry no token, and a late one must not answer another.

const Answer := preload("answer.gd")
const Clock := preload("clock.gd")
const Wire := preload("wire.gd")

const RESEND_SECONDS := 0.5
const CHART_BEATS := 16.0  # the most that the server gives at once
const PAGE_ITEMS := 128
const SENT_ONCE := ["/hit", "/hit/note", "/hit/release", "/step"]
const FIELDS := {
	"/beat,iiffii": ["token", "whole", "fraction", "bpm", "state", "run"],
	"/judged,iiffs": ["token", "whole", "fraction", "error_ms", "grade"],
	"/identity,is": ["instance", "version"],
	"/chart/note,ififs": ["whole", "fraction", "midi", "length_beats", "part"],
	"/track/info,ifiiffs": ["id", "bpm", "bars", "root_midi", "easiest", "hardest", "name"],
	"/track/zone,ifs": ["whole", "fraction", "terrain"],
	"/track/song,ffffs": ["seconds", "offset_seconds", "preview_seconds", "preview_beat", "title"],
	"/track/artist,s": ["artist"],
	"/track/part,iiis": ["level", "lanes", "notes", "name"],
	"/listed/item,is": ["id", "name"],
}

var answer := Answer.new()

var _wire: Wire
var _address: String
var _args: Array
var _patience_seconds: float
var _deadline: float
var _resend_at: float
var _items := []
var _notes := []
var _names := {}
var _map := {"tempos": {}, "stops": {}, "meters": {}, "sections": {}}


func _init(wire: Wire, address: String, args: Array, patience_seconds: float) -> void:
	_wire = wire
	_address = address
	_args = args
	_patience_seconds = patience_seconds
	_begin()


## Reads what has come, and settles the answer if it can.
func advance(silence: String) -> void:
	while not answer.done:
		var message := _wire.receive()
		if message and message.address.begins_with("/map/"):
			_handle_map(message.address, message.args)
		elif message:
			_handle(message.address + message.tags, message.args)
		elif Clock.now() >= _deadline:
			answer.settle(null, silence)
		else:
			if Clock.now() >= _resend_at and not (_address in SENT_ONCE):
				_ask()
			return


func _begin() -> void:
	_deadline = Clock.now() + _patience_seconds
	_ask()


func _ask() -> void:
	_resend_at = Clock.now() + RESEND_SECONDS
	if _address == "/chart" and _args[1] > _args[0] + CHART_BEATS:
		_wire.send(_address, [_args[0], _args[0] + CHART_BEATS, _args[2]])
	else:
		_wire.send(_address, _args)


func _handle(shape: String, args: Array) -> void:
	match shape:
		"/error,s":
			answer.settle(null, args[0])
		"/synced,i", "/stepped,i":
			answer.settle(true)
		"/status/json,s", "/score/json,s":
			answer.settle(JSON.parse_string(args[0]))
		"/beat,iiffii", "/judged,iiffs", "/identity,is":
			answer.settle(_record(shape, args))
		"/chart/note,ififs", "/track/info,ifiiffs", "/track/zone,ifs", "/listed/item,is":
			_items.append(_record(shape, args))
		"/track/song,ffffs", "/track/artist,s", "/track/part,iiis":
			_items.append(_record(shape, args))
		"/chart/end,i", "/track/end,i", "/listed/end,i":
			var items := _items
			_items = []
			# If some were lost, wait for the query to be sent again.
			if items.size() == args[0] + int(_address == "/track"):
				_gathered(items)


func _handle_map(address: String, args: Array) -> void:
	match address:
		"/map/tempos", "/map/stops":
			for at in range(0, args.size(), 3):
				_map[address.get_file()][args[at] + args[at + 1]] = args[at + 2]
		"/map/meters":
			for at in range(0, args.size(), 4):
				_map.meters[args[at] + args[at + 1]] = [args[at + 2], args[at + 3]]
		"/map/section":
			_map.sections[args[2]] = args[0] + args[1]
		"/map/end":
			var map := _map
			_map = {"tempos": {}, "stops": {}, "meters": {}, "sections": {}}
			# If some were lost, wait for the query to be sent again.
			if (
				args[0]
				== map.tempos.size() + map.stops.size() + map.meters.size() + map.sections.size()
			):
				map["end_beat"] = args[1] + args[2]
				answer.settle(map)


func _record(shape: String, args: Array) -> Dictionary:
	var record := {}
	for index in range(args.size()):
		var field: String = FIELDS[shape][index]
		if field == "fraction":
			record["beat"] = args[index - 1] + args[index]
		elif field != "token" and field != "whole":
			record[field] = args[index]
	return record


func _gathered(items: Array) -> void:
	if _address == "/chart":
		_notes += items
		_args[0] += CHART_BEATS
		if _args[0] < _args[1]:
			_begin()
		else:
			answer.settle(_notes)
		return
	if _address == "/list/page":
		for item: Dictionary in items:
			_names[item["name"]] = null if item.id < 0 else item.id
		if items.size() == PAGE_ITEMS:
			_args[1] += PAGE_ITEMS
			_begin()
		else:
			answer.settle(_names)
		return
	var gathered := {"zones": {}}
	for item: Dictionary in items:
		if item.has("terrain"):
			gathered.zones[item.beat] = item.terrain
		elif item.has("lanes"):
			gathered.get_or_add("parts", []).append(item)
		else:
			gathered.merge(item)
	answer.settle(gathered)
