@tool
extends EditorProperty
## A name from the Beatwell project: a field, a list to search, and for a sound a preview.

const Catalogue := preload("../nodes/catalogue.gd")
const Preview := preload("preview.gd")
const Rules := preload("../rules.gd")

const MOST_SHOWN := 2000
const LIST_SIZE := Vector2(280, 360)

var field := LineEdit.new()
var list_button := Button.new()
var play_button := Button.new()
var search := LineEdit.new()
var list := ItemList.new()

var _popup := PopupPanel.new()
var _kind: String
var _preview: Preview


func _init(kind: String, preview: Preview) -> void:
	_kind = kind
	_preview = preview
	field.size_flags_horizontal = SIZE_EXPAND_FILL
	field.placeholder_text = "none"
	field.text_changed.connect(_set_name.bind(true))
	list_button.tooltip_text = "Choose from the project's " + kind
	list_button.pressed.connect(_open_list)
	play_button.tooltip_text = "Hear it"
	play_button.visible = kind == "sounds"
	play_button.pressed.connect(func() -> void: _hear("" if _is_heard() else field.text))
	var row := HBoxContainer.new()
	row.add_theme_constant_override("separation", 0)
	for control: Control in [field, list_button, play_button]:
		row.add_child(control)
		add_focusable(control)
	add_child(row)
	set_bottom_editor(row)  # beside its label, a name would have room for six letters

	search.placeholder_text = "Find. A double click chooses"
	search.text_changed.connect(_fill_list)
	search.text_submitted.connect(func(_text: String) -> void: _choose(0))
	list.size_flags_vertical = SIZE_EXPAND_FILL
	list.allow_reselect = true
	list.item_selected.connect(func(index: int) -> void: _hear(list.get_item_text(index)))
	list.item_activated.connect(_choose)
	var column := VBoxContainer.new()
	column.add_child(search)
	column.add_child(list)
	_popup.add_child(column)
	_popup.popup_hide.connect(_hear.bind(""))
	add_child(_popup)


func _ready() -> void:
	list_button.icon = get_theme_icon("GuiDropdown", "EditorIcons")


func _process(_delta: float) -> void:
	play_button.icon = get_theme_icon("Stop" if _is_heard() else "Play", "EditorIcons")


func _exit_tree() -> void:
	if _is_heard() and is_instance_valid(_preview):
		_hear("")


func _update_property() -> void:
	var value: String = get_edited_object().get(get_edited_property())
	if field.text != value:
		field.text = value


func _set_name(text: String, is_typing: bool) -> void:
	emit_changed(get_edited_property(), text, &"", is_typing)


func _is_heard() -> bool:
	return is_instance_valid(_preview) and _preview.playing and _preview.playing == field.text


# At the node's own volume and pitch, if it has those.
func _hear(sound: String) -> void:
	if _kind != "sounds":
		return
	var edited := get_edited_object()
	var gain: Variant = edited.get("volume_linear") if edited else null
	var pitch: Variant = edited.get("pitch_scale") if edited else null
	var semitones := 12.0 * log(pitch) / log(2.0) if pitch is float else 0.0
	_preview.play(sound, gain if gain is float else 1.0, semitones)


func _open_list() -> void:
	search.text = ""
	_fill_list("")
	var extent := LIST_SIZE * EditorInterface.get_editor_scale()
	var corner := get_screen_position() + Vector2(size.x - extent.x, size.y)
	_popup.popup(Rect2i(corner, extent))
	search.grab_focus()


func _fill_list(wanted: String) -> void:
	list.clear()
	var key := Rules.key_of(wanted)
	var names: Array = Catalogue.names.get(_kind, {}).keys()
	names.sort()
	for each: String in names:
		if (key.is_empty() or key in each) and list.item_count < MOST_SHOWN:
			list.add_item(each)
	if not Catalogue.names.has(_kind):
		var reason := Catalogue.problem if Catalogue.problem else "The server is starting…"
		list.set_item_disabled(list.add_item(reason), true)


func _choose(index: int) -> void:
	if index < list.item_count and not list.is_item_disabled(index):
		field.text = list.get_item_text(index)
		_popup.hide()
		_set_name(field.text, false)
