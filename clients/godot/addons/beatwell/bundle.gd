extends "commands.gd"
## Collects commands that act together. It lasts until the end of the frame.

const Osc = preload("osc.gd")

var _packets := []


func send(address: String, args: Array = []) -> void:
	_packets.append(Osc.encode(address, args))


## Sends them: now, or so as to be heard at a Unix time.
func commit(unix_time: float = 0.0) -> void:
	_target.send_packet(Osc.encode_bundle(_packets, unix_time))
	_packets = []
