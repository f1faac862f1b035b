## OSC packets: what a client sends, and the ints, floats and strings that the server sends back.

const SECONDS_1900_TO_1970 := 2208988800


static func encode(address: String, args: Array) -> PackedByteArray:
	var tags := ","
	var values := stream()
	for arg: Variant in args:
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
			values.put_data(text(str(arg)))
	return text(address) + text(tags) + values.data_array


## A Unix time of 0 means now.
static func encode_bundle(packets: Array[PackedByteArray], unix_time: float) -> PackedByteArray:
	var bundle := stream()
	bundle.put_data(text("#bundle"))
	if unix_time > 0:
		bundle.put_u32(int(unix_time) + SECONDS_1900_TO_1970)
		bundle.put_u32(int((unix_time - int(unix_time)) * 4294967296.0))
	else:
		bundle.put_64(1)
	for packet in packets:
		bundle.put_32(packet.size())
		bundle.put_data(packet)
	return bundle.data_array


## Gives {address, tags, args}, or nothing for what the server would not send.
static func decode(packet: PackedByteArray) -> Dictionary:
	var source := stream()
	source.data_array = packet
	var address: Variant = _get_text(source, packet)
	var tags: Variant = _get_text(source, packet)
	if address == null or tags == null or not tags.begins_with(","):
		return {}
	var args := []
	for tag: String in tags.substr(1):
		var value: Variant = null
		if tag == "s":
			value = _get_text(source, packet)
		elif tag == "i" and source.get_available_bytes() >= 4:
			value = source.get_32()
		elif tag == "f" and source.get_available_bytes() >= 4:
			value = source.get_float()
		if value == null:
			return {}
		args.append(value)
	return {"address": address, "tags": tags, "args": args}


## An empty buffer in OSC's byte order.
static func stream() -> StreamPeerBuffer:
	var buffer := StreamPeerBuffer.new()
	buffer.big_endian = true
	return buffer


## A string with its terminator and padding.
static func text(words: String) -> PackedByteArray:
	var bytes := words.to_utf8_buffer()
	bytes.append_array(PackedByteArray([0, 0, 0, 0]).slice(bytes.size() % 4))
	return bytes


static func _get_text(source: StreamPeerBuffer, packet: PackedByteArray) -> Variant:
	var first := source.get_position()
	var end := packet.find(0, first) if first < packet.size() else -1
	var following := end + 4 - end % 4
	if end < 0 or following > packet.size():
		return null
	source.seek(following)
	return packet.slice(first, end).get_string_from_utf8()
