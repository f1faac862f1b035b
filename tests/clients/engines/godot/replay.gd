extends SceneTree
## Gives the lines of steps.txt to a clock and an agenda, and prints what they say.

const Agenda = preload("res://addons/beatwell/agenda.gd")
const Clock = preload("res://addons/beatwell/clock.gd")


func _initialize():
	var clock = Clock.new()
	var agenda = Agenda.new()
	var steps := FileAccess.open("res://steps.txt", FileAccess.READ)
	for line in steps.get_as_text().split("\n", false):
		var words = Array(line.split(" "))
		var kind = words.pop_front()
		var numbers = JSON.parse_string("[%s]" % ",".join(words))
		var now = numbers[0]
		match kind:
			"poll":
				clock.on_poll(numbers[1], now, _position(numbers, 2))
			"transport":
				clock.on_transport(now, _position(numbers, 1), numbers[6])
			"reset":
				clock.reset()
			"read":
				print("[%.9f, %.9f, %d]" % [clock.beat(now), clock.bpm, clock.run])
			"take":
				var times = []
				for event in agenda.take(now):
					times.append(event.heard_at)
				print(JSON.stringify(times, "", false, true))
			_:
				agenda.add(_emission(kind, int(numbers[1])), now, 0.01)
	quit()


func _position(numbers, first):
	return {
		"beat": numbers[first] + numbers[first + 1],
		"bpm": numbers[first + 2],
		"state": int(numbers[first + 3]),
		"run": int(numbers[first + 4]),
	}


func _emission(kind, number):
	var emissions = {
		"beat": ["beat_heard", number],
		"terrain": ["terrain_changed", str(number)],
		"run": ["transport_changed", 0.0, 120.0, 1, number],
		"end": ["track_ended"],
		"cancel": ["cancelled"],
		"bar": ["bar_heard", number, 4.0],
		"section": ["section_started", str(number)],
		"sound": ["sound_played", str(number), 0.0, 1.0],
		"void": ["sound_voided", str(number), 0.0, 1.0],
	}
	return emissions[kind]
