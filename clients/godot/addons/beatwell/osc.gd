## OSC packets: what a client sends, and the ints, floats and strings that the server sends back.

const SECONDS_1900_TO_1970 = 2208988800


static func encode(address: String, args: Array):
	var tags := ","
	var values := _stream()
	for arg in args:
		if arg is bool:
			tags += "T" if arg else "F"
		elif arg is int:
			tags += "h"  # an instance id, as a hunter's, does not fit 32 bits
			values.put_64(arg)
		elif arg is float:
			tags += "d"  # a float32 is too coarse for a late beat
			values.put_double(arg)
		else:
			tags += "s"
			_put_text(values, str(arg))
	var packet := _stream()
	_put_text(packet, address)
	_put_text(packet, tags)
	packet.put_data(values.data_array)
	return packet.data_array


## A Unix time of 0 means now.
static func encode_bundle(packets: Array, unix_time: float):
	var bundle := _stream()
	_put_text(bundle, "#bundle")
	if unix_time > 0:
		bundle.put_u32(int(unix_time) + SECONDS_1900_TO_1970)
		bundle.put_u32(int((unix_time - int(unix_time)) * 4294967296.0))
	else:
		bundle.put_64(1)
	for packet in packets:
		bundle.put_32(packet.size())
		bundle.put_data(packet)
	return bundle.data_array


## Gives {address, tags, args}, or null for anything that the server would not send.
static func decode(packet):
	var stream := _stream()
	stream.data_array = packet
	var address = _get_text(stream, packet)
	var tags = _get_text(stream, packet)
	if address == null or tags == null or not tags.begins_with(","):
		return null
	var args := []
	for index in range(1, tags.length()):
		var value = null
		if tags[index] == "s":
			value = _get_text(stream, packet)
		elif tags[index] == "i" and stream.get_available_bytes() >= 4:
			value = stream.get_32()
		elif tags[index] == "f" and stream.get_available_bytes() >= 4:
			value = stream.get_float()
		if value == null:
			return null
		args.append(value)
	return {"address": address, "tags": tags, "args": args}


static func _stream() -> StreamPeerBuffer:
	var stream := StreamPeerBuffer.new()
	stream.big_endian = true
	return stream


static func _put_text(stream: StreamPeerBuffer, text: String) -> void:
	# The one way to UTF-8 that both versions have puts a length first.
	var counted := _stream()
	counted.put_utf8_string(text)
	counted.seek(4)
	var length := counted.get_available_bytes()
	if length > 0:
		stream.put_data(counted.get_data(length)[1])
	for _padding in range(4 - length % 4):
		stream.put_u8(0)


static func _get_text(stream: StreamPeerBuffer, packet):
	var first := stream.get_position()
	var end := first
	while end < packet.size() and packet[end] != 0:
		end += 1
	var following := end + 4 - end % 4
	if following > packet.size():
		return null
	var text := stream.get_utf8_string(end - first) if end > first else ""
	stream.seek(following)
	return text
