extends "commands.gd"
## Collects commands that act together. It lasts until the end of the frame.

var _commands: Array[Array] = []


func send(address: String, args: Array = []) -> void:
	_commands.append([address, args])


## Sends them: with this frame's other commands, or so as to be heard at a Unix time.
func commit(unix_time: float = 0.0) -> void:
	_target.send_bundle(_commands, unix_time)
	_commands = []
