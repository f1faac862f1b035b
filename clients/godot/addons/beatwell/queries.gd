extends "commands.gd"
## The questions that a game can ask its server. Each returns an answer at once, to await.

const Answer := preload("answer.gd")
const Clock := preload("clock.gd")
const Listener := preload("listener.gd")
const Query := preload("query.gd")
const Wire := preload("wire.gd")

const MAX_QUERIES := 64
const NOT_OPEN := "call open() first, or launch() and wait for the server"

var _listener := Listener.new()
var _ip := ""
var _port := 0
var _timeout_seconds := 2.0
var _queries: Array[Query] = []
# Each query has a socket of its own, so this number tells the judge whose it is.
var _player := RandomNumberGenerator.new().randi_range(1, 0xFFFFFF)
var _failures: Array[Array] = []  # [answer, error], settled in the next frame
var _waits: Array[Dictionary] = []  # {answer, gate, since, patience}: for a poll after the gate


## Sends the commands that wait, so that a query sees them. The client fills this in.
func flush() -> void:
	pass


## The time in seconds, on the clock of [member heard_at].
func now() -> float:
	return Clock.now()


## A tap to a calibration click. After enough of them comes [signal calibrated] or [signal refused].
func tap(age_seconds: float = 0.0) -> void:
	send("/calibrate/tap", [age_seconds + _one_way_seconds()])


## Answers true once connected.
func wait_for_server(timeout_seconds: Variant = null) -> Answer:
	return _wait(null, _timeout_seconds if timeout_seconds == null else timeout_seconds)


## Answers true once every command so far is applied, and shows in the position and the signals.
func synchronize() -> Answer:
	return _wait(_ask("/sync", []), _timeout_seconds)


## Answers {beat, bpm, state, run}, straight from the server.
func poll() -> Answer:
	return _ask("/beat/poll", [])


## Judges a press against the nearest multiple of the grid, or with 0 the nearest lead note.
## Answers {beat, error_ms, grade}; late is positive.
func hit(age_seconds: float = 0.0, grid_beats: float = 1.0) -> Answer:
	return _ask("/hit", [0, age_seconds + _one_way_seconds(), grid_beats])


## As [method hit], and takes the earliest unhit note of that part and lane, or with -1 of any.
func hit_note(part: Variant, midi: int = -1, age_seconds: float = 0.0) -> Answer:
	return _ask("/hit/note", [part, midi, 0, age_seconds + _one_way_seconds(), 0, _player])


## Judges the end of the note that is held there.
func hit_release(part: Variant, midi: int = -1, age_seconds: float = 0.0) -> Answer:
	return _ask("/hit/release", [part, midi, 0, age_seconds + _one_way_seconds(), 0, _player])


## While on, each note of that part that is let pass is a miss, and gives [signal note_missed].
func judge(part: Variant, on: bool = true) -> void:
	send("/judge", [part, on, 0, _player])


## Answers the run so far: {grades, streak, best_streak, mean_ms, spread_ms} and more.
func score() -> Answer:
	return _ask("/score", [0, _player])


func status() -> Answer:
	return _ask("/status", [])


## Answers {instance, version}.
func identify() -> Answer:
	return _ask("/identify", [])


## Answers each name with its id, for a kind that /list takes, such as "sounds" or "buses".
func names(kind: String) -> Answer:
	return _ask("/list/page", [kind, 0])


## Answers {id, bpm, bars, root_midi, easiest, hardest, name, zones}. With a chart it also has
## {title, artist, seconds, offset_seconds, preview_seconds, preview_beat, parts}.
func track(song: Variant) -> Answer:
	return _ask("/track", [song])


## Answers {tempos, stops, meters, sections, end_beat}: each bpm, each stop's seconds and each
## [upper, lower] by its beat, and each section's beat by its name.
func track_map(song: Variant) -> Answer:
	return _ask("/track/map", [song])


## Answers a {beat, midi, length_beats, part} for each note up to but not including the last beat.
## With no track, they are the notes about to be played.
func chart(from_beat: float, to_beat: float, song: Variant = 0) -> Answer:
	return _ask("/chart", [from_beat, to_beat, song])


## Moves time on, in a server with [code]--output stepped[/code]. Answers true.
func step(seconds: float) -> Answer:
	return _ask("/step", [seconds], max(0.0, seconds))


# All that the server had sent by that time has been taken in.
func _advance_queries(fresh_at: float) -> void:
	var failures := _failures
	_failures = []  # a handler may ask, and fail, again
	for failure in failures:
		failure[0].settle(null, failure[1])
	for query: Query in _queries.duplicate():
		query.advance(_silence())
		if query.answer.done:
			_queries.erase(query)
	for wait: Dictionary in _waits.duplicate():
		_advance_wait(wait, fresh_at)


func _ask(address: String, args: Array, extra_seconds: float = 0.0) -> Answer:
	if _listener.wire == null or _queries.size() >= MAX_QUERIES:
		var crowded := "%s: %d queries are already waiting" % [address, MAX_QUERIES]
		_failures.append([Answer.new(), NOT_OPEN if _listener.wire == null else crowded])
		return _failures.back()[0]
	flush()  # a query sees the commands before it
	var query := Query.new(Wire.new(_ip, _port), address, args, _timeout_seconds + extra_seconds)
	_queries.append(query)
	return query.answer


func _wait(gate: Answer, patience_seconds: float) -> Answer:
	var answer := Answer.new()
	_waits.append({"answer": answer, "gate": gate, "since": now(), "patience": patience_seconds})
	return answer


func _advance_wait(wait: Dictionary, fresh_at: float) -> void:
	if wait.gate != null:
		wait["since"] = now()
		if wait.gate.error != "":
			wait.answer.settle(null, wait.gate.error)
		elif wait.gate.done:
			wait["gate"] = null
	elif fresh_at >= wait.since:
		wait.answer.settle(true)
	elif now() >= wait.since + wait.patience:
		wait.answer.settle(null, _silence())
	if wait.answer.done:
		_waits.erase(wait)


func _one_way_seconds() -> float:
	_listener.mutex.lock()
	var seconds: float = _listener.clock.one_way_seconds
	_listener.mutex.unlock()
	return seconds


func _silence() -> String:
	var text := "no answer from a Beatwell server at %s port %d: is `beatwell serve` running?"
	return text % [_ip, _port]
