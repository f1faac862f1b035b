@tool
extends EditorPlugin
## Uses the add-on in the editor as a developer would, and prints what it finds after "> ".

const Catalogue = preload("res://addons/beatwell/nodes/catalogue.gd")


func _ready():
	await _until(func(): return not EditorInterface.get_resource_filesystem().is_scanning())
	EditorInterface.open_scene_from_path("res://example/main.tscn")
	await _until(func(): return Catalogue.names.has("snapshots") or Catalogue.problem)
	var scene = EditorInterface.get_edited_scene_root()
	for entry in ProjectSettings.get_global_class_list():
		if entry.path.contains("/nodes/"):
			var node = load(entry.path).new()
			scene.add_child(node)
			print(
				"> ", entry["class"], " ", node.get_class(), " ", FileAccess.file_exists(entry.icon)
			)

	var player = scene.get_node("Blip")
	player.sound = "blipp"
	print("> ", "".join(player._get_configuration_warnings()))
	EditorInterface.inspect_object(player)
	await _until(_name_property)
	var property = _name_property()
	property.list_button.pressed.emit()
	property.search.text_changed.emit("hu")
	property.list.item_activated.emit(0)
	print("> chose ", player.sound, player._get_configuration_warnings())

	var heard = []
	var preview = property._preview
	preview._client.sound_played.connect(func(sound, _pan, _gain): heard.append(sound))
	_name_property().play_button.pressed.emit()
	await _until(func(): return heard)
	print("> heard ", heard)

	player.sound = "fresh"
	var file = FileAccess.open("res://beatwell_project/patches/more.yaml", FileAccess.WRITE)
	file.store_string("version: 2\nsounds: {fresh: {layers: [{tone: sine, seconds: 0.1}]}}\n")
	file.close()
	await _until(func(): return player._get_configuration_warnings().is_empty())
	print("> the saved sound is known")
	await _until(func(): return not preview._is_asking)  # Godot would report its await as a leak
	get_tree().quit()


func _name_property():
	for each in EditorInterface.get_inspector().find_children("", "EditorProperty", true, false):
		if each.get_edited_property() == "sound" and not each.is_queued_for_deletion():
			return each
	return null


func _until(is_done):
	while not is_done.call():
		await get_tree().create_timer(0.05).timeout
