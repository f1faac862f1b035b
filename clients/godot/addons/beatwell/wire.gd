## A UDP socket that talks to one server. Left unconnected, so that nothing breaks while it is away.

const Osc = preload("osc.gd")
const Versions = preload("versions.gd")

const BUFFER_BYTES = 131072

var _socket := PacketPeerUDP.new()
var _port := 0


func _init(ip: String, port: int):
	_port = port
	Versions.bind_socket(_socket, ip if ip in ["127.0.0.1", "::1"] else "*", BUFFER_BYTES)
	_socket.set_dest_address(ip, port)


func send(address: String, args: Array = []) -> void:
	send_packet(Osc.encode(address, args))


func send_packet(packet) -> void:
	_socket.put_packet(packet)


## The server's next message, or null if none is here.
func receive():
	while _socket.get_available_packet_count() > 0:
		var message = Osc.decode(_socket.get_packet())
		# The port alone: a server with several addresses may answer from another of them.
		if message != null and _socket.get_packet_port() == _port:
			return message
	return null
