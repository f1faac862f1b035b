extends Control
## Plays a track, flashes on its beats, and judges presses of the space bar.
##
## It launches the package in the folder "beatwell". Without one it follows `beatwell serve`.

@onready var light: ColorRect = $Light
@onready var message: Label = $Message


func _ready() -> void:
	Beatwell.server_found.connect(_on_server_found)
	Beatwell.beat_heard.connect(func(beat: int) -> void: print("beat ", beat))
	message.text = "Starting the server…"
	var launching = Beatwell.launch("beatwell")
	if not await launching.finished:
		message.text = "%s.\nWaiting for `beatwell serve` on port 9000…" % launching.error
		Beatwell.open()


func _process(_delta: float) -> void:
	light.modulate.a = 1.0 - fposmod(Beatwell.beat(), 1.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept") and Beatwell.connected:
		Beatwell.play("click")
		var verdict = await Beatwell.hit().finished
		if verdict:
			message.text = "%s (%+.0f ms)" % [verdict.grade, verdict.error_ms]


# This comes again after a restart, when the server has forgotten what it was told.
func _on_server_found(restarted: bool) -> void:
	message.text = "Press the space bar on the beat."
	if restarted or Beatwell.position().state == Beatwell.State.STOPPED:
		Beatwell.start("sunrise hop")
