## Holds events until they are heard, and drops those that the server takes back.
##
## An event is {emission, heard_at}, where the emission is a signal's name and then its arguments.
## Times are only as good as the network, and a cancel often falls on the very frame of an event.
## So an event too close to call is kept, and its second copy, if the server sends one, is dropped.

const MAX_EVENTS := 4096
const TAKEN_REMEMBERED := 16
const SOUNDS_REMEMBERED := 64
const NUMBERED_SIGNALS := ["beat_heard", "bar_heard"]
# A cancel voids these. A sound is voided by a message of its own.
const MUSIC_SIGNALS := [
	"beat_heard", "bar_heard", "section_started", "terrain_changed", "track_ended"
]

var _waiting := []
var _taken := []  # the music's, in this run
var _taken_sounds := []
var _doubted := []
var _cancelled_at := INF
var _run := -1
var _run_at := -INF


func add(emission: Array, heard_at: float, doubt_seconds: float = 0.0) -> void:
	if emission[0] == "sound_voided":
		_void_sound(["sound_played", emission[1], emission[2], emission[3]], heard_at)
		return
	if emission[0] == "cancelled":
		_cancel(heard_at, doubt_seconds)
		return
	if emission[0] == "transport_changed" and emission[4] != _run:
		if _run >= 0:
			_void(heard_at - doubt_seconds, heard_at)
		_begin_run(emission[4])
		_run_at = heard_at
	var numbered: bool = emission[0] in NUMBERED_SIGNALS
	var first: Variant = _find_doubted(emission)
	if first != null:
		_doubted.erase(first)
		if numbered or abs(first.heard_at - heard_at) <= 4.0 * doubt_seconds:
			return
	if numbered:  # a second copy replaces the first, even if the cancel was lost
		for event: Dictionary in _waiting.duplicate():
			if event.heard_at >= _run_at and event.emission == emission:
				_waiting.erase(event)
	var place := _waiting.size()
	while place > 0 and _waiting[place - 1].heard_at > heard_at:
		place -= 1
	_waiting.insert(place, {"emission": emission, "heard_at": heard_at})
	if _waiting.size() > MAX_EVENTS:
		_waiting.pop_front()


## Removes and returns what is heard by then, in order.
func take(until: float) -> Array:
	var due := []
	if _cancelled_at < INF:
		due.append({"emission": ["cancelled"], "heard_at": _cancelled_at})
		_cancelled_at = INF
	while _waiting.size() > 0 and _waiting[0].heard_at <= until:
		due.append(_waiting.pop_front())
		if _is_music(due.back()):
			_taken.append(due.back())
		elif due.back().emission[0] == "sound_played":
			_taken_sounds.append(due.back())
	while _taken_sounds.size() > SOUNDS_REMEMBERED:
		_taken_sounds.pop_front()
	while _taken.size() > TAKEN_REMEMBERED:
		_taken.pop_front()
	return due


## The server has restarted: what it promised will not sound.
func forget_after(now: float) -> void:
	while _waiting.size() > 0 and _waiting.back().heard_at > now:
		_waiting.pop_back()
	_begin_run(-1)


func _begin_run(run: int) -> void:
	_run = run
	_doubted = []
	_taken = []


func _cancel(heard_at: float, doubt_seconds: float) -> void:
	_void(heard_at + doubt_seconds, heard_at)
	var doubted := []
	var standing := _taken.duplicate()
	for event: Dictionary in _waiting:
		if _is_music(event):
			standing.append(event)
	for event: Dictionary in standing:
		if event.heard_at >= heard_at - doubt_seconds or _find_doubted(event.emission) != null:
			doubted.append(event)
	_doubted = doubted


# One that the game has had is counted as the music's, for the cancel that follows to deal with.
func _void_sound(emission: Array, heard_at: float) -> void:
	var sound: Variant = null
	for event: Dictionary in _waiting + _taken + _taken_sounds:
		if event.emission == emission:
			if sound == null or abs(event.heard_at - heard_at) < abs(sound.heard_at - heard_at):
				sound = event
	if _waiting.has(sound):
		_waiting.erase(sound)
	elif _taken_sounds.has(sound):
		_taken_sounds.erase(sound)
		_taken.append(sound)
		if _taken.size() > TAKEN_REMEMBERED:
			_taken.pop_front()


func _void(after: float, cancelled_at: float) -> void:
	for event: Dictionary in _waiting.duplicate():
		if _is_music(event) and event.heard_at > after:
			_waiting.erase(event)
	for event: Dictionary in _taken.duplicate():
		if event.heard_at > after:
			_taken.erase(event)
			if cancelled_at < _cancelled_at:
				_cancelled_at = cancelled_at


func _find_doubted(emission: Array) -> Variant:
	for event: Dictionary in _doubted:
		if event.emission == emission:
			return event
	return null


func _is_music(event: Dictionary) -> bool:
	return event.emission[0] in MUSIC_SIGNALS
