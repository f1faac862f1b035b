@tool
extends EditorPlugin
## Adds the autoload named Beatwell while the plug-in is enabled. Godot 4 only.


func _enable_plugin() -> void:
	add_autoload_singleton("Beatwell", "res://addons/beatwell/beatwell.gd")


func _disable_plugin() -> void:
	remove_autoload_singleton("Beatwell")
