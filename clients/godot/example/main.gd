extends Node2D
## Plays a track, flashes on its beats, and judges presses of the space bar.
##
## A humming drone circles the middle of the screen, and passes through a hall on the right.
## The server starts by itself, and plays the project in res://beatwell_project.

@onready var light: ColorRect = $Light
@onready var message: Label = $Message
@onready var orbit: Node2D = $Orbit
@onready var blip: BeatwellPlayer = $Blip


func _ready() -> void:
	Beatwell.beat_heard.connect(func(beat: int) -> void: print("beat ", beat))
	Beatwell.server_failed.connect(func(text: String) -> void: message.text = "No sound: " + text)
	Beatwell.set_volume("music", 0.7)
	Beatwell.start("sunrise hop")


func _process(_delta: float) -> void:
	light.modulate.a = 1.0 - fposmod(Beatwell.beat(), 1.0)
	orbit.rotation = fposmod(Beatwell.beat(), 16.0) / 16.0 * TAU


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		blip.play()
		var verdict: Variant = await Beatwell.hit().finished
		if verdict:
			message.text = "%s (%+.0f ms)" % [verdict.grade, verdict.error_ms]
