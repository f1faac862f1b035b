@icon("icons/player.svg")
class_name BeatwellClient
extends "queries.gd"
## The node that a game holds: commands and queries, the heard beat, and events as signals.
##
## As the autoload it launches a server by itself, unless the game calls [method launch] or
## [method open] before its first frame. One frame's commands act together. It keeps the game's
## state, such as volumes, loops and the track, for a server that comes late or restarts.

signal beat_heard(beat: int)
## A bar line. Bars count from 0, and [code]beats[/code] is the length of this one.
signal bar_heard(bar: int, beats: float)
signal section_started(section: String)
## The last sound of this emitter ends.
signal emitter_finished(id: String)
## For subtitles: a sound starts on a bus with a queue. It comes again with 0 seconds if cut short.
signal line_started(line: String, seconds: float)
## The player let a note pass, in a part that [method judge] has turned on.
signal note_missed(note_beat: float, midi: int, part: String)
## A start, stop, pause, resume, seek or change of speed.
signal transport_changed(beat: float, bpm: float, state: State, run: int)
signal terrain_changed(terrain: String)
## Any sound but the music's notes.
signal sound_played(sound: String, pan: float, gain: float)
## The track's last bar line.
signal track_ended
## Music signals that came ahead of time, and are due from [member heard_at] on, are void.
signal cancelled
signal calibrated(latency_ms: float, spread_ms: float)
## The server refused a message, from this client or another.
signal refused(text: String)
## The server answers. One that came late or has restarted has just been given the game's state.
signal server_found(restarted: bool)
## The server has stopped answering, or never did.
signal server_lost
## A launched server did not start, or keeps dying. The text says why, and can be shown.
signal server_failed(text: String)

enum State { STOPPED, PLAYING, PAUSED }

const Axes := preload("nodes/axes.gd")
const Bundle := preload("bundle.gd")
const Launcher := preload("launcher.gd")
const Osc := preload("osc.gd")
const Outbox := preload("outbox.gd")
const Settings := preload("settings.gd")
const Space := preload("nodes/space.gd")

const TICKS_PER_BEAT := 24.0
const TICK_SLACK := 0.0001  # a float32 fraction can fall a hair short of its tick

## Signals come this long before they are heard.
var ahead_seconds := 0.0
## While a signal is emitted: when its event reaches the ear, on the clock of [method now].
var heard_at := 0.0
## Whether the server has answered within the timeout.
var connected := false
## Whether a server that comes late or restarts is given the game's state.
var restores := true
## For the add-on's nodes.
var space: Space

var _outbox := Outbox.new()
var _launcher: Launcher
var _launching: Answer  # the one that launch() gave, until it is settled
var _is_chosen := false  # launch() or open() has been called
var _is_wanted := false  # a node needs a server
var _is_starting := false  # commands are only remembered, or a new server would get them twice
var _is_lost := false
var _has_warned := false
var _ticking_run := []
var _next_tick := 0


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS  # a pause menu has sounds, and a server to resume
	space = Space.new(_outbox)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_disconnect()


func _physics_process(_delta: float) -> void:
	if space.rooms.is_used and Space.Rooms.is_threaded():
		space.survey()


func _process(_delta: float) -> void:
	# A deferred call from a timer comes after the frame's scripts, timers, tweens and frees.
	get_tree().create_timer(0.0, true, false, true).timeout.connect(_end_frame, CONNECT_DEFERRED)
	if not _is_chosen and get_node_or_null("/root/Beatwell") == self:
		if _is_wanted or Settings.value(Settings.PROJECT_FOLDER):
			launch_project()
	if _launcher:
		var launcher := _launcher  # a handler may close it
		launcher.advance()
	var fresh_at := _announce_events()
	space.awaits_server = _is_starting
	if not _is_starting and (_is_lost or not is_open()):
		for id: String in _outbox.state.give_up():
			heard_at = now()
			space.on_finished(id, false)
			emitter_finished.emit(id)
	_advance_queries(fresh_at)


## Starts the server in a folder from [code]beatwell package[/code], on a free port, and follows it.
## Answers true once it is ready. It is started again if it dies, and ends with the game.
## The flags are those of [code]beatwell serve[/code].
func launch(server: String = Settings.PACKAGE, flags: Array = []) -> Answer:
	return _launch(Settings.program_in(server), flags)


## As [method launch], with the server that Project Settings describe: the package beside an
## exported game, or else your own Beatwell on the project's folder, with its console.
func launch_project(flags: Array = []) -> Answer:
	if not Engine.is_editor_hint():  # the editor's own server would take the game's port or files
		flags = Array(Settings.value(Settings.SERVER_FLAGS)) + flags
	if Settings.is_exported():
		return launch(Settings.PACKAGE, flags)
	var folder := Settings.project_folder()
	return _launch(
		Settings.command(), ["--http"] + (["--project", folder] if folder else []) + flags
	)


## Starts following a server. Returns OK, or an error for a bad port or an unknown host.
func open(port: int = 9000, host: String = "127.0.0.1", timeout_seconds: float = 2.0) -> int:
	_disconnect()
	if port < 1 or port > 65535:
		push_error("Beatwell: port must be from 1 to 65535, not %d" % port)
		return ERR_INVALID_PARAMETER
	_ip = host if host.is_valid_ip_address() else IP.resolve_hostname(host, IP.TYPE_IPV4)
	if not _ip.is_valid_ip_address():
		push_error("Beatwell: cannot find the host '%s'" % host)
		return ERR_CANT_RESOLVE
	_follow(port, timeout_seconds)
	return OK


## Stops following the server, ends it if it was launched, and forgets the game's state.
## Freeing the node does the same.
func close() -> void:
	_disconnect()
	var awaited := _outbox.state.give_up()
	_outbox.state = Outbox.GameState.new()
	for id: String in awaited:
		space.on_finished.call_deferred(id, false)


## Whether commands reach a server: after [method open], or once a launched one is ready.
func is_open() -> bool:
	return _listener.wire != null


## The address of the server's console, if it was started with one. Empty with no server.
func console_url() -> String:
	return "http://%s:%d/" % ["[%s]" % _ip if ":" in _ip else _ip, _port] if is_open() else ""


func send(address: String, args: Array = []) -> void:
	if address.begins_with("/listener"):
		space.hearing.is_moved_by_game = true
	_outbox.send(address, args)


## Sends bytes that are already OSC, at once and after this frame's commands so far.
func send_packet(packet: PackedByteArray) -> void:
	flush()
	_transmit(packet)


## The same commands, collected until [code]commit()[/code] sends them to act together.
func bundle() -> Bundle:
	var collected := Bundle.new()
	collected._target = self
	collected.queue_free()
	return collected


## Takes an [address, arguments] for each command. With a Unix time of 0 they join this frame's.
func send_bundle(commands: Array[Array], unix_time: float) -> void:
	var packets: Array[PackedByteArray] = []
	for command in commands:
		if unix_time > 0.0:
			packets.append(Osc.encode(command[0], command[1]))
			_outbox.state.remember(command[0], command[1], now())
		else:
			send(command[0], command[1])
	if packets:
		send_packet(Osc.encode_bundle(packets, unix_time))


## Sends this frame's commands so far, without waiting for its end, as before a long load.
func flush() -> void:
	space.settle()
	for packet in _outbox.frame.take():
		_transmit(packet)


## Plays a sound at a global position, a Vector2 or a Vector3, with no node to keep.
func play_at(sound: Variant, at_position: Variant, gain: float = 1.0) -> void:
	var is_2d := at_position is Vector2
	if not is_instance_valid(space.hearing.viewport):
		space.hearing.viewport = get_viewport()
		space.hearing.is_2d = is_2d
	space.hearing.follow(_outbox)
	var units: float = 1.0 / Settings.value(Settings.PIXELS_PER_UNIT) if is_2d else 1.0
	send("/oneshot", [sound] + Axes.place(at_position, units) + [gain])


## Call it in the frame in which the camera cuts or is teleported, so that nothing bends in pitch.
func jump_camera() -> void:
	space.hearing.jump()


## For the add-on's nodes. One has entered the tree, so it needs a server and perhaps a listener.
func serve_node(node: Node) -> void:
	_is_wanted = true
	if node is Node2D or node is Node3D:
		space.hearing.viewport = node.get_viewport()
		space.hearing.is_2d = node is Node2D


## The heard {beat, bpm, state, run}. Never waits for the network.
func position() -> Dictionary:
	_listener.mutex.lock()
	var clock := _listener.clock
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
	var run_start: Variant = _listener.run_start
	var run_end: Variant = _listener.run_end
	_listener.mutex.unlock()
	var due := []
	if run != _ticking_run:
		if _end_tick(run[0], run_end) < INF:
			due = _ticks_before(_end_tick(run[0], run_end))
		if heard.state == State.STOPPED:
			return due
		var first: Dictionary = (
			run_start if run_start != null and run_start.run == heard.run else heard
		)
		_ticking_run = run
		_next_tick = int(ceil(first.beat * TICKS_PER_BEAT - TICK_SLACK))
	return (
		due
		+ _ticks_before(min(heard.beat * TICKS_PER_BEAT + TICK_SLACK, _end_tick(run[0], run_end)))
	)


func _end_tick(restarts: int, run_end: Variant) -> float:
	if run_end == null or _ticking_run != [restarts, run_end.run]:
		return INF
	return run_end.beat * TICKS_PER_BEAT - TICK_SLACK


func _ticks_before(tick: float) -> Array:
	var due := []
	while _next_tick < tick:
		due.append(_next_tick / TICKS_PER_BEAT)
		_next_tick += 1
	return due


func _end_frame() -> void:
	space.end_frame()
	flush()


func _transmit(packet: PackedByteArray) -> void:
	if not (_is_chosen or _has_warned):
		_has_warned = true
		push_warning("Beatwell: there is no server yet: " + NOT_OPEN)
	if is_open() and not _is_starting:
		_listener.mutex.lock()
		_listener.wire.send_packet(packet)
		_listener.mutex.unlock()


func _launch(program: String, flags: Array) -> Answer:
	_disconnect()
	_is_starting = true
	_launching = Answer.new()
	_launcher = Launcher.new()
	_launcher.started.connect(_on_started)
	_launcher.restarting.connect(func() -> void: _is_starting = true)
	_launcher.failed.connect(_on_failed)
	_launcher.start(program, flags)
	return _launching


# The game's state is kept, for the next server.
func _disconnect() -> void:
	_is_chosen = true
	flush()
	if is_open():
		_listener.stop()
	if _launcher:
		_launcher.stop()
	if _launching:
		_failures.append([_launching, "it was closed before the server was ready"])
	_launcher = null
	_launching = null
	_listener = Listener.new()
	_outbox.state.forget_server()
	_ticking_run = []
	_is_starting = false
	_is_lost = false
	connected = false


func _follow(port: int, timeout_seconds: float) -> void:
	_port = port
	_timeout_seconds = timeout_seconds
	_listener.start(Wire.new(_ip, _port), timeout_seconds)
	_restore(false, null)


func _restore(restarted: bool, heard_beat: Variant) -> void:
	_is_starting = false
	if restores:
		_outbox.frame.take()  # the state has what lasts of it
		_outbox.restore(restarted, heard_beat)
	space.place_all()


func _on_started(port: int) -> void:
	if _launching:
		_ip = "127.0.0.1"
		_follow(port, _timeout_seconds)
		if EngineDebugger.is_active():
			EngineDebugger.send_message("beatwell:console", [console_url()])
		_settle_launch(true, "")


func _on_failed(text: String) -> void:
	push_warning("Beatwell: " + text)
	_is_starting = false
	_is_lost = true
	if _launching:
		_settle_launch(null, text)
	server_failed.emit(text)


func _settle_launch(result: Variant, error: String) -> void:
	var answer := _launching
	_launching = null
	answer.settle(result, error)


# Gives the time up to which all that the server has sent is taken in.
func _announce_events() -> float:
	var listener := _listener  # a handler may close it
	listener.mutex.lock()
	var events := listener.agenda.take(now() + ahead_seconds)
	var fresh_at := listener.fresh_at
	var fresh_beat := listener.fresh_beat
	var named_track := listener.track
	listener.track = ""
	listener.mutex.unlock()
	if named_track:
		_outbox.state.track = named_track
	for event: Dictionary in events:
		_announce(event)
	if listener == _listener:
		_outbox.state.on_poll(fresh_at, fresh_beat)
	return fresh_at


func _announce(event: Dictionary) -> void:
	heard_at = event.heard_at
	var emission: Array = event.emission
	match emission[0]:
		"restoring":
			_restore(emission[1], emission[2])
			return
		"server_found":
			connected = true
			_is_lost = false
		"server_lost":
			connected = false
			_is_lost = true
			if not _launcher:
				push_warning("Beatwell: " + _silence())
		"refused":
			push_warning("Beatwell: " + emission[1])
			_outbox.tell(_outbox.state.on_refusal(emission[1], now()))
		"emitter_finished":
			_outbox.state.on_finished(emission[1])
			space.on_finished(emission[1], true)
	callv("emit_signal", emission)
