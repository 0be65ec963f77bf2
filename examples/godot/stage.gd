# The picture of a session: it obeys cues in their order, and ignores kinds that it does not know.
extends Spatial

const Figure := preload("res://figure.gd")
const LEVEL := "res://yard.txt"  # the scenario's own; cues tell only of changes to it

var figures := {}  # by name
var doors := {}  # by name; a closed one is visible
var walls := []

var _small := PrismMesh.new()
var _tall := PrismMesh.new()
var _cube := CubeMesh.new()


func _ready() -> void:
	_small.size = Vector3(0.4, 0.4, 0.4)
	_tall.size = Vector3(0.6, 1.2, 0.3)
	_cube.size = Vector3.ONE
	var file := File.new()
	file.open(LEVEL, File.READ)
	var rows := file.get_as_text().split("\n", false)
	for z in rows.size():
		for x in rows[z].length():
			var centre := Vector3(x + 0.5, 0.5, z + 0.5)
			match rows[z][x]:
				"#":
					walls.append(_add_block(centre, Color.gray))
				"+", "/":
					doors["door_%d" % (doors.size() + 1)] = _add_block(centre, Color.brown)


func obey(cue: Dictionary) -> void:
	match cue["cue"]:
		"state":
			_start_over(cue)
		"spawn":
			_spawn(cue["actor"], cue, cue["at_ms"])
		"door":
			_set_door(cue["door"], cue)
		"demolish":
			_demolish(cue)
		_:
			if figures.has(cue.get("actor")):
				_direct(figures[cue["actor"]], cue)


func show_at(now_ms: float) -> void:
	for figure in figures.values():
		figure.show_at(now_ms)
	for figure in figures.values():
		var carrier: Figure = figure
		while figures.has(carrier.carrier):
			carrier = figures[carrier.carrier]
		figure.translation = carrier.translation


func _direct(figure: Figure, cue: Dictionary) -> void:
	match cue["cue"]:
		"move":
			figure.move(cue)
		"stop", "place", "parent":
			figure.pose(cue, cue["at_ms"])
		"clip":
			figure.start_clip(cue)
		"clip_end":
			figure.end_clip(cue)
		"remove":
			_remove(cue["actor"])


func _start_over(state: Dictionary) -> void:
	for actor in figures.keys():
		_remove(actor)
	for actor in state["entities"]:
		var entity: Dictionary = state["entities"][actor]
		var figure := _spawn(actor, entity, state["at_ms"])
		for clip in entity.get("clips", []):
			figure.start_clip(_dated(clip, state))
		if entity.get("move") != null:
			figure.move(_dated(entity["move"], state))
	for door in state["doors"]:
		_set_door(door, state["doors"][door])
	for wall in walls:
		wall.show()
	for demolition in state.get("demolitions", []):
		_demolish(demolition)


static func _dated(cue: Dictionary, state: Dictionary) -> Dictionary:
	cue["at_ms"] = cue.get("at_ms", state["at_ms"])
	return cue


func _spawn(actor: String, entity: Dictionary, at_ms: float) -> Figure:
	var like: String = entity["like"] if entity.get("like") != null else actor
	var mesh: Mesh = _small if like == "parcel" else _tall
	var figure := Figure.new()
	var colour := Color.from_hsv(like.hash() % 360 / 360.0, 0.8, 0.9)
	if entity.get("solid") == null:
		figure.dress(mesh, colour)
	else:
		var base := Figure.to_vector(entity.get("solid_at", [0, 0, 0]))
		figure.dress(_cube, colour, Figure.to_vector(entity["solid"]), base)
	figure.pose(entity, at_ms)
	_remove(actor)
	figures[actor] = figure
	add_child(figure)
	return figure


func _remove(actor: String) -> void:
	if figures.has(actor):
		figures[actor].queue_free()
		figures.erase(actor)


func _set_door(door: String, change: Dictionary) -> void:
	if doors.has(door) and change.has("open"):
		doors[door].visible = not change["open"]


func _demolish(cue: Dictionary) -> void:
	var at := Figure.to_vector(cue["at"])
	var radius_m: float = cue.get("radius_m", 0.0)
	for wall in walls:
		var away := Vector2(wall.translation.x - at.x, wall.translation.z - at.z)
		if away.length() <= radius_m or max(abs(away.x), abs(away.y)) < 0.5:
			wall.hide()


func _add_block(centre: Vector3, colour: Color) -> MeshInstance:
	var material := SpatialMaterial.new()
	var block := MeshInstance.new()
	material.albedo_color = colour
	block.mesh = _cube
	block.material_override = material
	block.translation = centre
	add_child(block)
	return block
