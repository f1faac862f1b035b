@tool
extends EditorDebuggerPlugin
## Learns where the running game's console is.

var console_url := ""


func _setup_session(session_id: int) -> void:
	get_session(session_id).stopped.connect(func() -> void: console_url = "")


func _has_capture(capture: String) -> bool:
	return capture == "beatwell"


func _capture(message: String, data: Array, _session_id: int) -> bool:
	if message == "beatwell:console":
		console_url = data[0]
	return message == "beatwell:console"
