extends "follower.gd"
## The listener. Add one under the player or the camera. Ahead is -z in 3D, and up the screen in 2D.

## With false it always faces ahead, as suits a player whose sprite is flipped or turned.
var turns := true


func _pose() -> Array:
	var pose := _place()
	if pose.size() == 0 or not turns:
		return pose
	var place = get_parent().get("global_transform")
	var right = place.x if place is Transform2D else Vector2(place.basis.x.x, place.basis.x.z)
	return pose + [right.angle() * 180.0 / PI]


func _send_pose(pose: Array) -> void:
	client.send("/listener", pose)
