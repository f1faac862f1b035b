## The way out for a client's commands: each is remembered, and goes with the others of its frame.

const Clock := preload("clock.gd")
const Frame := preload("frame.gd")
const GameState := preload("state.gd")

var frame := Frame.new()
var state := GameState.new()


func send(address: String, args: Array) -> void:
	if address == "/emitters/move" and args.size() % 4 == 0:
		for first in range(0, args.size(), 4):
			send("/emitter/move", args.slice(first, first + 4))
		return
	frame.add(address, args)
	state.remember(address, args, Clock.now())


## Sends commands, each an address and its arguments, without remembering them.
func tell(commands: Array[Array]) -> void:
	for words in commands:
		frame.add(words[0], words.slice(1))


func restore(restarted: bool, beat: Variant) -> void:
	tell(state.restoring(Clock.now(), restarted, beat))
