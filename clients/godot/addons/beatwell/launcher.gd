## Runs a server as a child process, and starts it again if it dies. Needs Godot 4.4 or later.
##
## The server ends when its standard input closes, as it does however the game ends.

## The first time, and after each restart.
signal started(port)
## It did not start, or it keeps dying. Nothing more is tried.
signal failed(text)

const Versions = preload("versions.gd")

const START_SECONDS = 60.0
const STOP_SECONDS = 10.0
const MOST_RESTARTS = 3  # in a row
const SOUND_SECONDS = 30.0  # a server that has run so long begins the count again
const LOG_BYTES = 2000
const READY_LINE = "beatwell ready port=([0-9]+) "

var _program := ""
var _flags := []
var _child := {}  # {stdio, stderr, pid}, while there is one
var _port := 0
var _is_ready := false
var _spawned_at := 0.0
var _restarts := 0
var _printed := []
var _log := []
var _failure := ""


func start(server: String, flags: Array) -> void:
	if not Versions.has_pipes():
		_failure = "launch() needs Godot 4.4 or later, on Windows, macOS or Linux"
		return
	_program = _program_in(server)
	for flag in ["--no-http"] + flags:
		_flags.append(str(flag))
	_spawn()


## Call it every frame. It emits the signals.
func advance() -> void:
	if _child.size() > 0:
		var is_running: bool = OS.call("is_process_running", _child.pid)
		_read_output()
		if not is_running:
			_ended()
		elif not _is_ready:
			_await_ready_line()
	if _failure != "":
		var text := _failure
		_failure = ""
		emit_signal("failed", text)


## Lets the server finish its files, and waits until it is gone.
func stop() -> void:
	if _child.size() == 0:
		return
	_child.stdio.close()
	var deadline: float = Versions.now() + STOP_SECONDS
	while OS.call("is_process_running", _child.pid):
		if Versions.now() > deadline:
			OS.kill(_child.pid)
			break
		OS.delay_msec(5)
	_child = {}


# A relative path is from the folder of the exported game, or of the project in the editor.
func _program_in(server: String):
	var path = ProjectSettings.globalize_path(server).trim_prefix("res://")
	if not path.is_absolute_path():
		var home = OS.get_executable_path().get_base_dir()
		if OS.has_feature("editor"):
			home = ProjectSettings.globalize_path("res://")
		path = home.path_join(path)
	if Versions.is_file(path):
		return path
	return path.path_join("beatwell.exe" if OS.get_name() == "Windows" else "beatwell")


func _spawn() -> void:
	_is_ready = false
	_printed = []
	_log = []
	_spawned_at = Versions.now()
	var args := ["serve", "--port", "0", "--exit-on-eof"] + _flags
	if _port > 0:
		args += ["--port", str(_port)]
	if Versions.is_file(_program):
		_child = OS.call("execute_with_pipe", _program, args, false)
	if _child.size() == 0:
		_failure = "the server did not start: %s is missing, or cannot be run" % _program


func _read_output() -> void:
	_printed += Versions.read_pipe(_child.stdio)
	_log += Versions.read_pipe(_child.stderr)
	for bytes in [_printed, _log]:
		while bytes.size() > LOG_BYTES:
			bytes.pop_front()


func _await_ready_line() -> void:
	var ready := RegEx.new()
	ready.compile(READY_LINE)
	var found := ready.search(Versions.text_of(_printed))
	if found != null:
		_port = found.get_string(1).to_int()
		_is_ready = true
		emit_signal("started", _port)
	elif Versions.now() > _spawned_at + START_SECONDS:
		OS.kill(_child.pid)
		_ended()


func _ended() -> void:
	_child = {}
	if _is_ready and Versions.now() > _spawned_at + SOUND_SECONDS:
		_restarts = 0
	if _port > 0 and _restarts < MOST_RESTARTS:
		_restarts += 1
		_spawn()
		return
	var reason: String = Versions.text_of(_log).strip_edges()
	var what := "the server ended: " if _is_ready else "the server did not start: "
	_failure = what + (reason if reason != "" else "it gave no reason")
