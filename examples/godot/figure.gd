# One entity: a shape that is where its last cues say. Its transform is a function of the
# session's time, so a slow frame leaves no error behind.
extends Spatial

const CARRIED_AT_M := 1.2

var carrier := ""
var clips := {}  # by part, which is null for the whole body
var shape := MeshInstance.new()

var _points := PoolVector3Array()
var _speed := 0.0  # of a walk, in metres a second
var _duration_ms := 0.0  # of a flight or root motion
var _arc_m := 0.0
var _start_ms := 0.0
var _frozen_at_ms := -1.0  # how far along a flight waits, if it does
var _middle := Vector3.ZERO
var _material := SpatialMaterial.new()
var _colour := Color.white


static func to_vector(point: Array) -> Vector3:
	return Vector3(point[0], point[1], point[2])


# `base` is where the middle of the mesh's underside is, in the entity's own frame.
func dress(mesh: Mesh, colour: Color, stretch := Vector3.ONE, base := Vector3.ZERO) -> void:
	_middle = base + Vector3.UP * mesh.get_aabb().size.y * stretch.y / 2
	shape.scale = stretch
	shape.mesh = mesh
	shape.material_override = _material
	add_child(shape)
	_colour = colour


# For `stop`, `place`, `parent` and `spawn`, each of which may leave out `at` or `facing`.
func pose(cue: Dictionary, at_ms: float) -> void:
	if cue.get("at") != null or cue.get("parent") != null:
		show_at(at_ms)
		_points = PoolVector3Array()
		carrier = cue["parent"] if cue.get("parent") != null else ""
	if cue.get("at") != null:
		translation = to_vector(cue["at"])
	if cue.get("facing") != null:
		rotation_degrees.y = cue["facing"]


func move(cue: Dictionary) -> void:
	_follow(cue, cue["at_ms"] - cue.get("offset_ms", 0.0))
	if _speed == 0:
		_frozen_at_ms = cue.get("offset_ms", 0.0)


# A real game would start its animation here, from `offset_ms`, at `rate`, over `blend_ms`.
func start_clip(cue: Dictionary) -> void:
	clips[cue.get("part")] = cue["clip"]
	if cue.has("points"):
		_follow(cue, cue["at_ms"])


func end_clip(cue: Dictionary) -> void:
	if clips.get(cue.get("part")) == cue["clip"]:
		clips.erase(cue.get("part"))


func show_at(now_ms: float) -> void:
	_material.albedo_color = _colour if clips.empty() else _colour.lightened(0.6)
	shape.translation = _middle + Vector3.UP * (CARRIED_AT_M if carrier else 0.0)
	if _points.size() == 0:
		return
	var elapsed_ms := _frozen_at_ms if _frozen_at_ms >= 0 else max(now_ms - _start_ms, 0)
	if _duration_ms > 0:
		_fly(min(elapsed_ms / _duration_ms, 1))
	else:
		_walk(_speed * elapsed_ms / 1000)


func _follow(cue: Dictionary, start_ms: float) -> void:
	show_at(cue["at_ms"])
	_points = PoolVector3Array()
	for point in cue.get("points", []):
		_points.append(to_vector(point))
	_speed = cue.get("speed", 0.0)
	_duration_ms = cue.get("duration_ms", 0.0)
	_arc_m = cue.get("arc_m", 0.0)
	_start_ms = start_ms
	_frozen_at_ms = -1


func _fly(share: float) -> void:
	translation = _points[0].linear_interpolate(_points[_points.size() - 1], share)
	translation.y += 4 * _arc_m * share * (1 - share)


func _walk(distance_m: float) -> void:
	translation = _points[0]
	for i in range(1, _points.size()):
		var leg: Vector3 = _points[i] - _points[i - 1]
		if leg.x != 0 or leg.z != 0:
			rotation.y = atan2(leg.x, leg.z)
		translation = _points[i - 1].move_toward(_points[i], distance_m)
		distance_m -= leg.length()
		if distance_m < 0:
			return
