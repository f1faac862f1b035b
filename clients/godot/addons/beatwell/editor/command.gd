@tool
## Runs the developer's own [code]beatwell[/code] command.

const Launcher := preload("../launcher.gd")
const Settings := preload("../settings.gd")

const HINT := "Give the path of the `beatwell` command in Editor Settings > Beatwell > Command."
const NOT_FOUND := 127  # as a shell says


## Waits for it to end. Gives what went wrong, or nothing.
static func run(args: PackedStringArray) -> String:
	var child := Launcher.spawn(Settings.command(), args)
	if child.is_empty():
		return HINT
	var said := PackedByteArray()
	var is_running := true
	while is_running:
		OS.delay_msec(20)
		is_running = OS.is_process_running(child.pid)
		child.stdio.get_buffer(Launcher.PIPE_BYTES)
		said += child.stderr.get_buffer(Launcher.PIPE_BYTES)
	var code := OS.get_process_exit_code(child.pid)
	if code == 0:
		return ""
	return HINT if code == NOT_FOUND else said.get_string_from_utf8().strip_edges()
