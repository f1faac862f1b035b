extends SceneTree
## A 30 fps game that obeys the lines added to orders.txt, and prints what happens as JSON.
## Written for Godot 3.2. conftest.py rewrites it for Godot 4.

const Beatwell = preload("res://addons/beatwell/beatwell.gd")
const Versions = preload("res://addons/beatwell/versions.gd")

const ATTENTIVE_SECONDS = 0.005  # an order that follows at once does not wait for the next frame

var client = Beatwell.new()
var orders := File.new()
var taken_bytes := 0


func _initialize():
	Engine.target_fps = 30
	paused = true
	root.add_child(client)
	for declared in client.get_script().get_script_signal_list():
		client.connect(declared.name, self, "_on_signal", [declared.name])


func _idle(_delta):
	var until = Versions.now()
	while true:
		orders.open("res://orders.txt", File.READ)
		orders.seek(taken_bytes)
		var line = orders.get_line()
		if not orders.eof_reached():  # or the rest of the line is still being written
			taken_bytes = orders.get_position()
			_obey(line)
			until = Versions.now() + ATTENTIVE_SECONDS
		elif Versions.now() >= until:
			return false
		OS.delay_usec(50)


func _obey(line):
	var target = client
	for link in line.split("\t.\t"):
		var args = []
		for word in link.split("\t"):
			args.append(word)
			if word.is_valid_integer():
				args[-1] = word.to_int()
			elif word.is_valid_float():
				args[-1] = parse_json(word)
			elif word in ["True", "False"]:
				args[-1] = word == "True"
		var method = args.pop_front()
		if method == "quit":
			quit()
			return
		target = client.connected if method == "connected" else _call(target, method, args)
	if target is Object:
		target.connect("finished", self, "_on_answer", [target])
	else:
		_say(["result", target])


func _call(target, method, args):
	var pairs = []
	var zones = {}
	for index in range(0, args.size() - 1, 2) if method in ["set_zones", "ping_walls"] else []:
		zones[args[index]] = args[index + 1]
		if method == "ping_walls":
			pairs.append(Vector2(args[index], args[index + 1]))
	match method:
		"bundle":
			var bundle = target.bundle()
			bundle.start(2)
			bundle.at(4).set_fever(true)
			return bundle.callv("commit", args)
		"send", "launch":
			args = [args.pop_front(), args]
		"ping":
			args = [args]
		"set_zones":
			args = [zones]
		"ping_walls":
			args = [pairs]
	return target.callv("synchronize" if method == "sync" else method, args)


func _on_answer(result, answer):
	_say(["failed", answer.error] if result == null else ["result", result])


func _on_signal(a = null, b = null, c = null, d = null, e = null):
	var values = [a, b, c, d, e]
	while values.back() == null:
		values.pop_back()
	_say(["event", client.now() - client.heard_at, values.pop_back()] + values)


func _say(line):
	print(to_json(line))
