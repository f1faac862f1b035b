@tool
extends EditorPlugin
## Adds the Beatwell autoload, its settings, the lists of names, the console button and the export.

const Debugger := preload("editor/debugger.gd")
const Export := preload("editor/export.gd")
const Inspector := preload("editor/inspector.gd")
const Preview := preload("editor/preview.gd")
const Settings := preload("settings.gd")

## In the Editor Settings, since each developer has Beatwell in a place of their own.
const COMMAND := "beatwell/command"
const FIRST_FOLDER := "res://beatwell_project"

var _preview: Preview
var _inspector: Inspector
var _export: Export
var _debugger: Debugger
var _console: Button
var _inherited_command := OS.get_environment(Settings.COMMAND_VARIABLE)


func _enable_plugin() -> void:
	add_autoload_singleton("Beatwell", "res://addons/beatwell/beatwell.gd")
	if not Settings.value(Settings.PROJECT_FOLDER):
		ProjectSettings.set_setting(Settings.PROJECT_FOLDER, FIRST_FOLDER)
		ProjectSettings.save()
	_preview.make_project()


func _disable_plugin() -> void:
	remove_autoload_singleton("Beatwell")


func _enter_tree() -> void:
	_declare_settings()
	_preview = Preview.new()
	_inspector = Inspector.new()
	_inspector.preview = _preview
	_export = Export.new()
	_debugger = Debugger.new()
	_console = Button.new()
	_console.text = "Beatwell console"
	_console.flat = true
	_console.tooltip_text = "Open the console: of the game while it runs, or else of the project."
	_console.pressed.connect(_open_console)
	add_child(_preview)
	add_inspector_plugin(_inspector)
	add_export_plugin(_export)
	add_debugger_plugin(_debugger)
	add_control_to_container(CONTAINER_TOOLBAR, _console)


func _exit_tree() -> void:
	EditorInterface.get_editor_settings().settings_changed.disconnect(_pass_on_command)
	OS.set_environment(Settings.COMMAND_VARIABLE, _inherited_command)
	remove_control_from_container(CONTAINER_TOOLBAR, _console)
	remove_debugger_plugin(_debugger)
	remove_export_plugin(_export)
	remove_inspector_plugin(_inspector)
	_console.free()
	_preview.free()


func _declare_settings() -> void:
	for setting: String in Settings.DEFAULTS:
		var first: Variant = Settings.DEFAULTS[setting]
		first = PackedStringArray(first) if first is Array else first
		if not ProjectSettings.has_setting(setting):
			ProjectSettings.set_setting(setting, first)
		var hint := PROPERTY_HINT_NONE
		if first is String:
			hint = (
				PROPERTY_HINT_DIR
				if setting == Settings.PROJECT_FOLDER
				else PROPERTY_HINT_GLOBAL_DIR
			)
		ProjectSettings.add_property_info({"name": setting, "type": typeof(first), "hint": hint})
		ProjectSettings.set_initial_value(setting, first)
		ProjectSettings.set_as_basic(setting, true)
	var editor := EditorInterface.get_editor_settings()
	if not editor.has_setting(COMMAND):
		editor.set_setting(COMMAND, "")
	editor.set_initial_value(COMMAND, "", false)
	editor.add_property_info(
		{"name": COMMAND, "type": TYPE_STRING, "hint": PROPERTY_HINT_GLOBAL_FILE}
	)
	editor.settings_changed.connect(_pass_on_command)
	_pass_on_command()


# A game that the editor runs cannot read the Editor Settings, but inherits its environment.
func _pass_on_command() -> void:
	var chosen: String = EditorInterface.get_editor_settings().get_setting(COMMAND)
	OS.set_environment(Settings.COMMAND_VARIABLE, chosen if chosen else _inherited_command)


func _open_console() -> void:
	var url := _debugger.console_url if EditorInterface.is_playing_scene() else ""
	if url.is_empty():
		url = await _preview.console_url()
	if url:
		OS.shell_open(url)
