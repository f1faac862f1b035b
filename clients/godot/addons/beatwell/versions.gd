## All that is called differently in Godot 4 and 3.2. Calls go by name, so that both parse them.

const MICROSECONDS = 1000000.0
const PIPE_BYTES = 65536


## Seconds on a monotonic clock.
static func now() -> float:
	var source = Engine.get_singleton("Time" if Engine.has_singleton("Time") else "OS")
	return source.get_ticks_usec() / MICROSECONDS


static func start_thread(thread: Thread, target: Object, method: String) -> void:
	thread.callv("start", [target.get(method)] if _is_four() else [target, method])


static func join(source: Object, signal_name: String, target: Object, method: String) -> void:
	var args := [signal_name, target.get(method)] if _is_four() else [signal_name, target, method]
	source.callv("connect", args)


static func bind_socket(socket: PacketPeerUDP, address: String, buffer_bytes: int) -> void:
	socket.call("bind" if _is_four() else "listen", 0, address, buffer_bytes)


static func run_while_paused(node: Node) -> void:
	if _is_four():
		node.set("process_mode", 3)  # PROCESS_MODE_ALWAYS
	else:
		node.set("pause_mode", 2)  # PAUSE_MODE_PROCESS


static func read_json(text: String):
	if not _is_four():
		return Engine.get_singleton("JSON").call("parse", text).result
	var parser = ClassDB.call("instantiate", "JSON")
	parser.parse(text)
	return parser.data


## Whether the functions below can be used.
static func has_pipes() -> bool:
	var version := Engine.get_version_info()
	return version["hex"] >= 0x040400 and OS.has_feature("pc")


static func is_file(path: String) -> bool:
	return ClassDB.call("class_call_static", "FileAccess", "file_exists", path)


## The bytes that a pipe holds, without waiting for more.
static func read_pipe(pipe) -> Array:
	return Array(pipe.get_buffer(PIPE_BYTES))


static func text_of(utf8: Array) -> String:
	var stream := StreamPeerBuffer.new()
	stream.put_data(utf8)
	return stream.data_array.get_string_from_utf8()


static func _is_four() -> bool:
	return Engine.get_version_info()["major"] >= 4
