## From Godot's axes to the server's, where +y is ahead and +z is up.

## Ahead is -z in 3D, and up the screen in 2D. Takes a Vector3 or a Vector2.
static func place(position: Variant, units: float) -> Array:
	if position is Vector2:
		return [position.x * units, -position.y * units, 0.0]
	return [position.x * units, -position.z * units, position.y * units]


## Gives [heading, pitch, roll] in degrees, for a Transform3D or a Transform2D.
static func angles(transform: Variant) -> Array:
	if transform is Transform2D:
		return [rad_to_deg(transform.x.angle()), 0.0, 0.0]
	if is_zero_approx(transform.basis.determinant()):  # scaled to nothing
		return [0.0, 0.0, 0.0]
	var euler: Vector3 = transform.basis.orthonormalized().get_euler(EULER_ORDER_YXZ)
	return [rad_to_deg(-euler.y), rad_to_deg(euler.x), rad_to_deg(-euler.z)]
