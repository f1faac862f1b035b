@tool
extends Node
## The editor's own server, which lists the project's names and plays previews.
##
## It is launched once a Beatwell node is in an open scene, and follows each saved edit.

const Catalogue := preload("../nodes/catalogue.gd")
const Client := preload("../beatwell.gd")
const Command := preload("command.gd")
const Settings := preload("../settings.gd")

const EMITTER := "preview"
const WATCH_SECONDS := 1.0

## The sound that is being previewed, if any.
var playing := ""

var _client := Client.new()
var _launched_with := []  # the command and the folder
var _has_failed := false
var _listed_at := -1  # the server's count of edits
var _is_asking := false


func _ready() -> void:
	_client.restores = false
	_client.server_found.connect(func(_restarted: bool) -> void: _listed_at = -1)
	_client.server_failed.connect(_on_failed)
	_client.emitter_finished.connect(func(_id: String) -> void: playing = "")
	add_child(_client)
	var timer := Timer.new()
	timer.timeout.connect(_watch)
	add_child(timer)
	timer.start(WATCH_SECONDS)


# Whatever kept the server from starting is mended in another window.
func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_IN and _has_failed:
		_launched_with = []


## Starts a Beatwell project in the folder that the settings name, if there is no such folder.
func make_project() -> void:
	var folder := Settings.project_folder()
	if folder and not DirAccess.dir_exists_absolute(folder):
		var problem := Command.run(["init", folder])
		if problem:
			push_warning("Beatwell: %s was not made. %s" % [folder, problem])
		else:
			print("Beatwell: made a project in ", folder)


## Launches the server, unless it runs with the present settings.
func wake() -> void:
	var wanted := [Settings.command(), Settings.project_folder()]
	if wanted == _launched_with:
		return
	_launched_with = wanted
	_has_failed = false
	make_project()
	_client.launch_project()


## With no sound, it stops the last one.
func play(sound: String, gain: float = 1.0, semitones: float = 0.0) -> void:
	_client.stop_emitter(EMITTER)
	playing = sound if _client.connected else ""
	if playing:
		_client.play_emitter(EMITTER, sound, gain, semitones)


## Waits for the server. Empty if it does not start.
func console_url() -> String:
	if _has_failed:
		_launched_with = []
	wake()
	while not (_client.is_open() or _has_failed):
		await get_tree().process_frame
	return _client.console_url()


func _watch() -> void:
	if get_tree().has_group(Catalogue.GROUP):
		wake()
	if _is_asking or not _client.connected:
		return
	_is_asking = true
	var status: Variant = await _client.status().finished
	if status:
		var problem: String = status.project_error if status.project_error else ""
		var has_changed := problem != Catalogue.problem
		Catalogue.problem = problem
		if status.reloads != _listed_at:
			_listed_at = status.reloads if await _list_names() else -1
			has_changed = true
		if has_changed:
			get_tree().call_group(Catalogue.GROUP, "update_configuration_warnings")
	_is_asking = false


func _list_names() -> bool:
	for kind in Catalogue.KINDS:
		var listed: Variant = await _client.names(kind).finished
		if listed == null:
			return false
		Catalogue.names[kind] = listed
	return true


func _on_failed(text: String) -> void:
	_has_failed = true
	var is_missing := "not found" in text or "cannot be run" in text
	Catalogue.problem = "Beatwell: %s%s" % [text, "\n" + Command.HINT if is_missing else ""]
	get_tree().call_group(Catalogue.GROUP, "update_configuration_warnings")
