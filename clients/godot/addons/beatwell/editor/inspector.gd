@tool
extends EditorInspectorPlugin
## Gives a list of names to each string with a hint such as [code]"beatwell:sounds"[/code].

const NameProperty := preload("name_property.gd")
const Preview := preload("preview.gd")

const HINT := "beatwell:"

var preview: Preview


func _can_handle(_object: Object) -> bool:
	return true


func _parse_property(
	_object: Object,
	type: Variant.Type,
	name: String,
	_hint: PropertyHint,
	hint_text: String,
	_usage: int,
	_wide: bool
) -> bool:
	if type != TYPE_STRING or not hint_text.begins_with(HINT):
		return false
	preview.wake()
	add_property_editor(name, NameProperty.new(hint_text.trim_prefix(HINT), preview))
	return true
