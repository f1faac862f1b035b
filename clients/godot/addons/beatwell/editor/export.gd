@tool
extends EditorExportPlugin
## Puts a package of the server and the Beatwell project beside an exported game.

const Command := preload("command.gd")
const Settings := preload("../settings.gd")

const ADD_ON := "res://addons/beatwell"
const LEFT_OUT: Array[String] = ["/editor/", "/example/", "/plugin.gd"]
const PLATFORMS: Array[String] = ["linux", "windows", "macos"]


func _get_name() -> String:
	return "Beatwell"


func _export_begin(features: PackedStringArray, _is_debug: bool, path: String, _flags: int) -> void:
	# An export of selected scenes does not follow a script's preloads, so all scripts are added here.
	for folder: String in [ADD_ON, ADD_ON.path_join("nodes")]:
		for file in DirAccess.get_files_at(folder):
			var script := folder.path_join(file)
			if file.get_extension() == "gd" and not _is_left_out(script):
				add_file(script, FileAccess.get_file_as_bytes(script), false)
	if Settings.project_folder().is_empty():
		return
	for platform in PLATFORMS:
		if platform in features:
			_package(platform, Settings.in_project(path))
			return
	_report("A server can be shipped only for Windows, macOS and Linux.")


func _export_file(path: String, _type: String, _features: PackedStringArray) -> void:
	if path.begins_with(ADD_ON + "/") and (path.get_extension() == "gd" or _is_left_out(path)):
		skip()


func _is_left_out(path: String) -> bool:
	return LEFT_OUT.any(func(part: String) -> bool: return part in path.trim_prefix(ADD_ON))


func _package(platform: String, game: String) -> void:
	var server: String = Settings.value(Settings.SERVER_FOR + platform)
	if server.is_empty() and platform != OS.get_name().to_lower():
		var text := "Run `beatwell package` once on %s, and name its folder in the setting %s."
		_report(text % [platform, Settings.SERVER_FOR + platform])
		return
	# Godot itself copies and signs what goes inside a macOS app. It goes among the resources,
	# since codesign takes any folder in Contents/MacOS with a dot in its name for a bundle.
	var is_inside := platform == "macos" and game.get_extension() != "pck"
	var home := Settings.in_project(".godot") if is_inside else game.get_base_dir()
	var package := home.path_join(Settings.PACKAGE)
	var args := PackedStringArray(["package", Settings.project_folder(), "-o", package, "--force"])
	if server:
		args.append_array(["--server", Settings.in_project(server)])
	print("Beatwell: packaging into ", package)
	var problem := Command.run(args)
	if problem:
		_report(problem)
	elif is_inside:
		_add_folder(package, "Contents/Resources".path_join(Settings.PACKAGE))


func _add_folder(folder: String, target: String) -> void:
	var entries := DirAccess.open(folder)
	entries.include_hidden = true  # a wheel keeps its libraries in .dylibs
	for file in entries.get_files():
		add_shared_object(folder.path_join(file), [], target)
	for inner in entries.get_directories():
		_add_folder(folder.path_join(inner), target.path_join(inner))


func _report(reason: String) -> void:
	var text := "This export has no sound. " + reason
	get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Beatwell", text)
