extends SceneTree
## A 30 fps game that obeys the lines added to orders.txt, and prints what happens as JSON.

const Client = preload("res://addons/beatwell/beatwell.gd")

const ATTENTIVE_SECONDS = 0.005  # an order that follows at once does not wait for the next frame

var client = Client.new()
var orders: FileAccess
var taken_bytes := 0


func _initialize():
	Engine.max_fps = 30
	paused = true
	root.add_child(client)
	for declared in client.get_script().get_script_signal_list():
		client.connect(declared.name, _on_signal.bind(declared.name))


func _process(_delta):
	var until = client.now()
	while true:
		orders = FileAccess.open("res://orders.txt", FileAccess.READ)
		orders.seek(taken_bytes)
		var line = orders.get_line()
		if not orders.eof_reached():  # or the rest of the line is still being written
			taken_bytes = orders.get_position()
			_obey(line)
			until = client.now() + ATTENTIVE_SECONDS
		elif client.now() >= until:
			return false
		OS.delay_usec(50)


func _obey(line):
	var target = client
	for link in line.split("\t.\t"):
		var args = []
		for word in link.split("\t"):
			args.append(word)
			if word.is_valid_int():
				args[-1] = word.to_int()
			elif word.is_valid_float():
				args[-1] = JSON.parse_string(word)
			elif word in ["True", "False"]:
				args[-1] = word == "True"
		var method = args.pop_front()
		if method == "quit":
			quit()
			return
		target = client.connected if method == "connected" else _call(target, method, args)
	if target is Object:
		target.connect("finished", _on_answer.bind(target))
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
		"move_emitters":
			args = [{args[0]: Vector3(args[1], args[2], args[3])}]
		"start_sleeper":
			return OS.create_process("/bin/sleep", ["60"])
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
	print(JSON.stringify(line, "", false, true))
