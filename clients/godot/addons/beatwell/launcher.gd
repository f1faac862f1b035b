## Runs a server as a child process, and starts it again if it dies. It ends with the game.

## The first time, and after each restart.
signal started(port: int)
## It died, and is being started again.
signal restarting
## It did not start, or it keeps dying. Nothing more is tried.
signal failed(text: String)

const Clock := preload("clock.gd")

const START_SECONDS := 60.0
const STOP_SECONDS := 10.0
const WATCH_SECONDS := 0.05
const MOST_RESTARTS := 3  # in a row
const SOUND_SECONDS := 30.0  # a server that has run so long begins the count again
const LOG_BYTES := 2000
const PIPE_BYTES := 16384
const READY_LINE := "beatwell ready port=([0-9]+) "

var _program := ""
var _flags := PackedStringArray()
var _child := {}  # {stdio, stderr, pid}, while there is one
var _port := 0
var _is_ready := false
var _spawned_at := 0.0
var _watched_at := -INF
var _restarts := 0
var _printed := PackedByteArray()
var _log := PackedByteArray()
var _failure := ""


## Starts a program without waiting for it, and gives {stdio, stderr, pid}, or nothing if it fails.
static func spawn(program: String, args: PackedStringArray) -> Dictionary:
	if OS.get_name() == "Windows":
		return OS.execute_with_pipe(program, args, false)
	# The shell says why a program cannot run, and mends the input that Godot 4.4 may have closed.
	var script := PackedStringArray(["-c", 'exec "$0" "$@" </dev/null', program])
	return OS.execute_with_pipe("/bin/sh", script + args, false)


## The program is a path, or a name to look for on the PATH.
func start(program: String, flags: Array) -> void:
	if not OS.has_feature("pc"):
		_failure = "a server can be launched only on Windows, macOS or Linux"
		return
	_program = program
	_flags = PackedStringArray(["--no-http"] + flags)
	_spawn()


## Call it every frame. It emits the signals.
func advance() -> void:
	if _child and not (_is_ready and Clock.now() < _watched_at + WATCH_SECONDS):
		_watched_at = Clock.now()
		var is_running := OS.is_process_running(_child.pid)
		_read_output()
		if not is_running:
			_ended()
		elif not _is_ready:
			_await_ready_line()
	if _failure:
		var text := _failure
		_failure = ""
		failed.emit(text)


## Lets the server finish its files, and waits until it is gone.
func stop() -> void:
	if _child.is_empty():
		return
	if OS.get_name() == "Windows":
		_child.stdio.close()
	else:
		OS.execute("/bin/sh", ["-c", "kill -TERM %d" % _child.pid])
	var deadline := Clock.now() + STOP_SECONDS
	while OS.is_process_running(_child.pid):
		if Clock.now() > deadline:
			OS.kill(_child.pid)
			break
		OS.delay_msec(5)
	_child = {}


func _spawn() -> void:
	_is_ready = false
	_printed.clear()
	_log.clear()
	_spawned_at = Clock.now()
	var args := PackedStringArray(["serve", "--port", "0"])
	# On Unix every program that the game starts inherits the pipe, so its closing would say nothing.
	args.append_array(
		["--exit-on-eof"] if OS.get_name() == "Windows" else ["--parent", str(OS.get_process_id())]
	)
	args.append_array(_flags)
	if _port > 0:
		args.append_array(["--port", str(_port), "--numbered"])
	if FileAccess.file_exists(_program) or not _program.is_absolute_path():
		_child = spawn(_program, args)
	if _child.is_empty():
		_failure = "the server did not start: %s is missing, or cannot be run" % _program


func _read_output() -> void:
	_printed = (_printed + _child.stdio.get_buffer(PIPE_BYTES)).slice(-LOG_BYTES)
	_log = (_log + _child.stderr.get_buffer(PIPE_BYTES)).slice(-LOG_BYTES)


func _await_ready_line() -> void:
	var found := RegEx.create_from_string(READY_LINE).search(_printed.get_string_from_ascii())
	if found != null:
		_port = found.get_string(1).to_int()
		_is_ready = true
		started.emit(_port)
	elif Clock.now() > _spawned_at + START_SECONDS:
		OS.kill(_child.pid)
		_ended()


func _ended() -> void:
	_child = {}
	if _is_ready and Clock.now() > _spawned_at + SOUND_SECONDS:
		_restarts = 0
	if _port > 0 and _restarts < MOST_RESTARTS:
		_restarts += 1
		_spawn()
		restarting.emit()
		return
	var reason := _log.get_string_from_utf8().strip_edges()
	var what := "the server ended: " if _is_ready else "the server did not start: "
	_failure = what + (reason if reason else "it gave no reason")
