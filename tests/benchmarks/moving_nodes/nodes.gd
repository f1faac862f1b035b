extends SceneTree
## Moves 256 sounding nodes at 60 frames a second, and prints the add-on's time in each, in µs.

const Player = preload("res://addons/beatwell/nodes/player_3d.gd")

const NODES = 256
const FRAMES = 400


class TimedClient:
	extends "res://addons/beatwell/beatwell.gd"
	## These two are all that the add-on runs on the main thread in such a frame.

	var spent := 0

	func _process(delta: float) -> void:
		var start := Time.get_ticks_usec()
		super(delta)
		spent += Time.get_ticks_usec() - start

	func _end_frame() -> void:
		var start := Time.get_ticks_usec()
		super()
		spent += Time.get_ticks_usec() - start


func _initialize():
	Engine.max_fps = 60
	var client = TimedClient.new()
	client.name = "Beatwell"
	root.add_child(client)
	client.open(OS.get_cmdline_user_args()[0].to_int())
	await client.server_found
	var camera = Camera3D.new()
	root.add_child(camera)
	var nodes = []
	for _count in NODES:
		nodes.append(Player.new())
		nodes[-1].sound = "hum"
		nodes[-1].autoplay = true
		root.add_child(nodes[-1])
	var times = []
	for frame in FRAMES:
		camera.rotation.y = frame / 100.0
		for index in NODES:
			nodes[index].position = Vector3(10, 0, 0).rotated(Vector3.UP, index + frame / 100.0)
		client.spent = 0
		await process_frame
		times.append(client.spent)
	print("> ", " ".join(times))
	quit()
