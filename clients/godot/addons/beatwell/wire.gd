## A UDP socket that talks to one server. Left unconnected, so that nothing breaks while it is away.

const Osc := preload("osc.gd")

const BUFFER_BYTES := 131072

var _socket := PacketPeerUDP.new()
var _port := 0


func _init(ip: String, port: int) -> void:
	_port = port
	_socket.bind(0, ip if ip in ["127.0.0.1", "::1"] else "*", BUFFER_BYTES)
	_socket.set_dest_address(ip, port)


func send(address: String, args: Array = []) -> void:
	send_packet(Osc.encode(address, args))


func send_packet(packet: PackedByteArray) -> void:
	_socket.put_packet(packet)


## The server's next message, or nothing if none is here.
func receive() -> Dictionary:
	while _socket.get_available_packet_count() > 0:
		var message := Osc.decode(_socket.get_packet())
		# The port alone: a server with several addresses may answer from another of them.
		if message and _socket.get_packet_port() == _port:
			return message
	return {}
