## The add-on's Project Settings, and where its server is found.

const PROJECT_FOLDER := "beatwell/project_folder"
const SERVER_FLAGS := "beatwell/server_flags"
const PIXELS_PER_UNIT := "beatwell/pixels_per_unit"
## Followed by a platform's name, as in [code]beatwell/export/server_for_windows[/code].
const SERVER_FOR := "beatwell/export/server_for_"
const DEFAULTS: Dictionary = {
	PROJECT_FOLDER: "",
	SERVER_FLAGS: [],
	PIXELS_PER_UNIT: 64.0,
	SERVER_FOR + "linux": "",
	SERVER_FOR + "windows": "",
	SERVER_FOR + "macos": "",
}
## The variable through which the editor hands its own setting to the game that it runs.
const COMMAND_VARIABLE := "BEATWELL_COMMAND"
## The name of the package beside an exported game.
const PACKAGE := "beatwell"


static func value(setting: String) -> Variant:
	if ProjectSettings.has_setting(setting):
		return ProjectSettings.get_setting_with_override(setting)
	return DEFAULTS[setting]


static func is_exported() -> bool:
	return OS.has_feature("template") or FileAccess.file_exists("res://project.binary")


## The [code]beatwell[/code] command of the developer's own installation.
static func command() -> String:
	var given := OS.get_environment(COMMAND_VARIABLE).strip_edges().lstrip('"').rstrip('"')
	return given if given else "beatwell"


## The absolute path of the Beatwell project, or nothing if none is set.
static func project_folder() -> String:
	var folder: String = value(PROJECT_FOLDER)
	return in_project(folder) if folder else ""


static func in_project(path: String) -> String:
	return ProjectSettings.globalize_path(path if path.is_absolute_path() else "res://" + path)


## The program of a package. A relative path is from the exported game, or else from the project.
static func program_in(package: String) -> String:
	var path := in_project(package)
	if is_exported() and (package.begins_with("res://") or not package.is_absolute_path()):
		var relative := package.trim_prefix("res://")
		var beside := OS.get_executable_path().get_base_dir()
		var homes := [beside, beside.path_join("../Resources")]  # the second is a macOS app's
		if not OS.has_feature("template"):  # Godot itself runs a pack, with --main-pack
			homes.append(DirAccess.open("").get_current_dir())
		path = beside.path_join(relative)
		for home: String in homes:
			if DirAccess.open(beside).dir_exists(home.path_join(relative)):
				path = home.path_join(relative).simplify_path()
				break
	if FileAccess.file_exists(path):
		return path
	return path.path_join("beatwell.exe" if OS.get_name() == "Windows" else "beatwell")
