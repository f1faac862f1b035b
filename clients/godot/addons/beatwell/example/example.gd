extends Node
## Plays a track, flashes and counts its beats, and clicks on the space bar.

const PORT = 9000


func _ready() -> void:
	$Beatwell.open(PORT)


func _process(_delta: float) -> void:
	$Light.modulate.a = 1.0 - fposmod($Beatwell.beat(), 1.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		$Beatwell.play("click")
		print("pressed on beat ", $Beatwell.beat())


# The scene connects the signals. This one comes again if the server restarts.
func _on_server_found(restarted: bool) -> void:
	if restarted or $Beatwell.position().state == $Beatwell.State.STOPPED:
		$Beatwell.start("sunrise hop")
		$Beatwell.set_zones({8: "sea"})


func _on_beat_heard(beat: int) -> void:
	print("beat ", beat)
