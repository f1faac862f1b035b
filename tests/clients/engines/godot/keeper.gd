extends SceneTree
## Gives the lines of steps.txt to a state and a frame, and prints what they send, in hex.

const Frame = preload("res://addons/beatwell/frame.gd")
const GameState = preload("res://addons/beatwell/state.gd")
const Osc = preload("res://addons/beatwell/osc.gd")


func _initialize():
	var state = GameState.new()
	var frame = Frame.new()
	for line in FileAccess.get_file_as_string("res://steps.txt").split("\n", false):
		var words = Array(line.split("\t")).map(_read)
		match words.pop_front():
			"new":
				state = GameState.new()
			"send":
				state.remember(words[1], words.slice(2), words[0])
			"poll":
				state.on_poll(words[0], -INF if words[1] == null else words[1])
			"track":
				state.track = words[0]
			"finished":
				state.on_finished(words[0])
			"restore":
				_print_commands(state.restoring(words[0], words[1] == 1, words[2]))
			"refusal":
				_print_commands(state.on_refusal(words[1], words[0]))
			"give up":
				_print_commands([["/ids"] + state.give_up()])
			"add":
				frame.add(words[0], words.slice(1))
			"take":
				_print_packets(frame.take())
	quit()


func _read(word):
	return word.substr(1) if word[0] == "'" else null if word == "null" else word.to_float()


func _print_commands(commands):
	_print_packets(commands.map(func(words): return Osc.encode(words[0], words.slice(1))))


func _print_packets(packets):
	print("> ", " ".join(packets.map(func(packet): return packet.hex_encode())))
