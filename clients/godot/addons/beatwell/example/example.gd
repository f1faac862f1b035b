extends Node
## Plays a track, flashes and counts its beats, and clicks on the space bar.

const PORT := 9000


func _ready() -> void:
	$Beatwell.open(PORT)
	$Beatwell.start("sunrise hop")


func _process(_delta: float) -> void:
	$Light.modulate.a = 1.0 - fposmod($Beatwell.beat(), 1.0)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		$Beatwell.play("click")
		print("pressed on beat ", $Beatwell.beat())


# The scene connects the signal.
func _on_beat_heard(beat: int) -> void:
	print("beat ", beat)
