# gdlint: disable=max-public-methods
extends "commands.gd"
## The node that a game holds: commands and queries, the heard beat, and events as signals.
##
## Call [method launch] to bring a packaged server, or [method open] to follow one that runs apart.

signal beat_heard(beat)
## A bar line. Bars count from 0, and [code]beats[/code] is the length of this one.
signal bar_heard(bar, beats)
signal section_started(section)
## The last sound of this emitter ends.
signal emitter_finished(id)
## A start, stop, pause, resume, seek or change of speed.
signal transport_changed(beat, bpm, state, run)
signal terrain_changed(terrain)
## Any sound but the music's notes.
signal sound_played(sound, pan, gain)
## The track's last bar line.
signal track_ended
## Music signals that came ahead of time, and are due from [member heard_at] on, are void.
signal cancelled
signal calibrated(latency_ms, spread_ms)
## The server refused a message, from this client or another.
signal refused(text)
## The server answers. If it has restarted, it has forgotten what it was told.
signal server_found(restarted)
## The server has stopped answering, or never did.
signal server_lost
## A launched server did not start, or keeps dying. The text says why, and can be shown.
signal server_failed(text)

enum State { STOPPED, PLAYING, PAUSED }

const Answer = preload("answer.gd")
const Bundle = preload("bundle.gd")
const Launcher = preload("launcher.gd")
const Listener = preload("listener.gd")
const Osc = preload("osc.gd")
const Query = preload("query.gd")
const Versions = preload("versions.gd")
const Wire = preload("wire.gd")

const TICKS_PER_BEAT = 24.0
const TICK_SLACK = 0.0001  # a float32 fraction can fall a hair short of its tick
const MAX_QUERIES = 64
const NOT_OPEN = "call open() first, or launch() and wait for the server"

## Signals come this long before they are heard.
var ahead_seconds := 0.0
## While a signal is emitted: when its event reaches the ear, on the clock of [method now].
var heard_at := 0.0
## Whether the server has answered within the timeout.
var connected := false

var _listener = Listener.new()
var _launcher = null
var _launching = null  # the answer that launch() gave, until it is settled
var _ip := ""
var _port := 0
var _timeout_seconds := 2.0
var _queries := []
var _failures := []  # [answer, error], settled in the next frame
var _waits := []  # {answer, gate, since, patience}: for a poll sent after the gate is done
var _ticking_run := []
var _next_tick := 0


func _init():
	Versions.run_while_paused(self)  # a pause menu has sounds, and a server to resume


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		close()


func _process(_delta: float) -> void:
	if _launcher != null:
		var launcher = _launcher  # a handler may close it
		launcher.advance()
	_listener.mutex.lock()
	var events: Array = _listener.agenda.take(now() + ahead_seconds)
	var fresh_at: float = _listener.fresh_at
	_listener.mutex.unlock()
	for event in events:
		_announce(event)
	var failures := _failures
	_failures = []  # a handler may ask, and fail, again
	for failure in failures:
		failure[0].settle(null, failure[1])
	for query in _queries.duplicate():
		query.advance(_silence())
		if query.answer.done:
			_queries.erase(query)
	for wait in _waits.duplicate():
		_advance_wait(wait, fresh_at)


## Starts the server in a folder from [code]beatwell package[/code], on a free port, and follows it.
## Answers true once it is ready. It is started again if it dies, and ends with the game.
## The flags are those of [code]beatwell serve[/code]. Needs Godot 4.4 or later.
func launch(server: String = "beatwell", flags: Array = []):
	close()
	_launching = Answer.new()
	_launcher = Launcher.new()
	Versions.join(_launcher, "started", self, "_on_started")
	Versions.join(_launcher, "failed", self, "_on_failed")
	_launcher.start(server, flags)
	return _launching


## Starts following a server. Returns OK, or an error for a bad port or an unknown host.
func open(port: int = 9000, host: String = "127.0.0.1", timeout_seconds: float = 2.0) -> int:
	close()
	if port < 1 or port > 65535:
		push_error("Beatwell: port must be from 1 to 65535, not %d" % port)
		return ERR_INVALID_PARAMETER
	_ip = host if host.is_valid_ip_address() else IP.resolve_hostname(host, IP.TYPE_IPV4)
	if not _ip.is_valid_ip_address():
		push_error("Beatwell: cannot find the host '%s'" % host)
		return ERR_CANT_RESOLVE
	_follow(port, timeout_seconds)
	return OK


## Stops following it, and ends it if it was launched. Freeing the node does the same.
func close() -> void:
	if _listener.wire != null:
		_listener.stop()
	if _launcher != null:
		_launcher.stop()
	if _launching != null:
		_failures.append([_launching, "it was closed before the server was ready"])
	_launcher = null
	_launching = null
	_listener = Listener.new()
	_ticking_run = []
	connected = false


## Whether commands can be sent: after [method open], or once a launched server is ready.
func is_open() -> bool:
	return _listener.wire != null


func send(address: String, args: Array = []) -> void:
	send_packet(Osc.encode(address, args))


## Sends bytes that are already OSC.
func send_packet(packet) -> void:
	if _listener.wire == null:
		if _launcher == null:  # a game whose server is starting, or has failed, runs on in silence
			push_error("Beatwell: " + NOT_OPEN)
		return
	_listener.mutex.lock()
	_listener.wire.send_packet(packet)
	_listener.mutex.unlock()


## The same commands, collected until [code]commit()[/code] sends them to act together.
func bundle():
	var collected = Bundle.new()
	collected._target = self
	collected.queue_free()
	return collected


## The time in seconds, on the clock of [member heard_at].
func now() -> float:
	return Versions.now()


## The heard {beat, bpm, state, run}. Never waits for the network.
func position() -> Dictionary:
	_listener.mutex.lock()
	var clock = _listener.clock
	var heard := {"beat": clock.beat(now()), "bpm": clock.bpm, "state": clock.state}
	heard["run"] = clock.run
	_listener.mutex.unlock()
	return heard


## The heard beat: smooth, and never backwards within a run. It runs on if the server goes.
func beat() -> float:
	return position().beat


## The beat of each 1/24-beat step that has come since the last call, to step a simulation by.
## Within a run none is skipped or repeated. A start or a seek begins again from its own beat.
func ticks() -> Array:
	_listener.mutex.lock()
	var heard := position()
	var run := [_listener.restarts, heard.run]
	var run_start = _listener.run_start
	var run_end = _listener.run_end
	_listener.mutex.unlock()
	var due := []
	if run != _ticking_run:
		if _end_tick(run[0], run_end) < INF:
			due = _ticks_before(_end_tick(run[0], run_end))
		if heard.state == State.STOPPED:
			return due
		var first = run_start if run_start != null and run_start.run == heard.run else heard
		_ticking_run = run
		_next_tick = int(ceil(first.beat * TICKS_PER_BEAT - TICK_SLACK))
	return (
		due
		+ _ticks_before(min(heard.beat * TICKS_PER_BEAT + TICK_SLACK, _end_tick(run[0], run_end)))
	)


func _end_tick(restarts: int, run_end) -> float:
	if run_end == null or _ticking_run != [restarts, run_end.run]:
		return INF
	return run_end.beat * TICKS_PER_BEAT - TICK_SLACK


func _ticks_before(tick: float) -> Array:
	var due := []
	while _next_tick < tick:
		due.append(_next_tick / TICKS_PER_BEAT)
		_next_tick += 1
	return due


## A tap to a calibration click. After enough of them comes [signal calibrated] or [signal refused].
func tap(age_seconds: float = 0.0) -> void:
	send("/calibrate/tap", [age_seconds + _one_way_seconds()])


## Answers true once connected. Commands sent with no server there are lost.
func wait_for_server(timeout_seconds = null):
	return _wait(null, _timeout_seconds if timeout_seconds == null else timeout_seconds)


## Answers true once every command so far is applied, and shows in the position and the signals.
func synchronize():
	return _wait(_ask("/sync", []), _timeout_seconds)


## Answers {beat, bpm, state, run}, straight from the server.
func poll():
	return _ask("/beat/poll", [])


## Judges a press against the nearest multiple of the grid, or with 0 the nearest lead note.
## Answers {beat, error_ms, grade}; late is positive.
func hit(age_seconds: float = 0.0, grid_beats: float = 1.0):
	return _ask("/hit", [0, age_seconds + _one_way_seconds(), grid_beats])


## As [method hit], against the nearest note of that part and pitch, or with -1 of any pitch.
func hit_note(part, midi: int = -1, age_seconds: float = 0.0):
	return _ask("/hit/note", [part, midi, 0, age_seconds + _one_way_seconds()])


func status():
	return _ask("/status", [])


## Answers {instance, version}.
func identify():
	return _ask("/identify", [])


## Answers each name with its id, for a kind that /list takes, such as "sounds" or "buses".
func names(kind: String):
	return _ask("/list/page", [kind, 0])


## Answers {id, bpm, bars, root_midi, easiest, hardest, name, zones}.
func track(song):
	return _ask("/track", [song])


## Answers {tempos, meters, sections, end_beat}: each bpm and each [upper, lower] by its beat,
## and each section's beat by its name.
func track_map(song):
	return _ask("/track/map", [song])


## Answers a {beat, midi, length_beats, part} for each note up to but not including the last beat.
## With no track, they are the notes about to be played.
func chart(from_beat: float, to_beat: float, song = 0):
	return _ask("/chart", [from_beat, to_beat, song])


## Moves time on, in a server with [code]--output stepped[/code]. Answers true.
func step(seconds: float):
	return _ask("/step", [seconds], max(0.0, seconds))


func _follow(port: int, timeout_seconds: float) -> void:
	_port = port
	_timeout_seconds = timeout_seconds
	_listener.start(Wire.new(_ip, _port), timeout_seconds)


func _on_started(port: int) -> void:
	if _launching != null:
		_ip = "127.0.0.1"
		_follow(port, _timeout_seconds)
		_settle_launch(true, "")


func _on_failed(text: String) -> void:
	push_warning("Beatwell: " + text)
	if _launching != null:
		_settle_launch(null, text)
	emit_signal("server_failed", text)


func _settle_launch(result, error: String) -> void:
	var answer = _launching
	_launching = null
	answer.settle(result, error)


func _ask(address: String, args: Array, extra_seconds: float = 0.0):
	if _listener.wire == null or _queries.size() >= MAX_QUERIES:
		var crowded := "%s: %d queries are already waiting" % [address, MAX_QUERIES]
		_failures.append([Answer.new(), NOT_OPEN if _listener.wire == null else crowded])
		return _failures.back()[0]
	var query = Query.new(Wire.new(_ip, _port), address, args, _timeout_seconds + extra_seconds)
	_queries.append(query)
	return query.answer


func _wait(gate, patience_seconds: float):
	var answer = Answer.new()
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


func _announce(event: Dictionary) -> void:
	heard_at = event.heard_at
	match event.emission[0]:
		"server_found":
			connected = true
		"server_lost":
			connected = false
			push_warning("Beatwell: " + _silence())
		"refused":
			push_warning("Beatwell: " + event.emission[1])
	callv("emit_signal", event.emission)


func _one_way_seconds() -> float:
	_listener.mutex.lock()
	var seconds: float = _listener.clock.one_way_seconds
	_listener.mutex.unlock()
	return seconds


func _silence() -> String:
	var text := "no answer from a Beatwell server at %s port %d: is `beatwell serve` running?"
	return text % [_ip, _port]
