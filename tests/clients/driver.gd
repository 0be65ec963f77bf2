# Plays the Godot example with no screen. It holds the keys that TROUPE_KEYS names, as JSON
# [[AT_MS, ACTION, PRESSED], ...], and prints what is on the stage at each tenth of a second of the
# session's time, once every cue before that moment has come. It says when a key has been sent.
extends SceneTree

const Main := preload("res://main.gd")
const EVERY_MS := 100

var _main: Main
var _keys: Array = parse_json(OS.get_environment("TROUPE_KEYS"))
var _next_ms := -1


func _initialize() -> void:
	Engine.target_fps = 60
	_main = (load("res://main.tscn") as PackedScene).instance()
	_main.connect("cue_arrived", self, "_before_cue")
	root.add_child(_main)


func _before_cue(cue: Dictionary) -> void:
	if cue["cue"] == "hello":
		return
	if cue["cue"] == "state":
		_next_ms = (int(cue["at_ms"] / EVERY_MS) + 1) * EVERY_MS
		print("joined")
	while _next_ms <= cue["at_ms"]:
		_sample(_next_ms)
		_next_ms += EVERY_MS
	while _keys and _keys[0][0] <= cue["at_ms"]:
		var key: Array = _keys.pop_front()
		if key[2]:
			Input.action_press(key[1])
		else:
			Input.action_release(key[1])
		_report_key(key[0])
	if cue["cue"] == "end":
		print("ended")
		quit()


# The game reads the keys in one frame, and writes to its socket in the next.
func _report_key(at_ms: int) -> void:
	for _frame in 3:
		yield(self, "idle_frame")
	print("keyed at %d ms" % at_ms)


func _sample(at_ms: int) -> void:
	var entities := {}
	var doors := {}
	var gaps := []
	_main.stage.show_at(at_ms)
	for actor in _main.stage.figures:
		var figure: Spatial = _main.stage.figures[actor]
		var at := figure.global_transform.origin
		entities[actor] = {
			"at": [at.x, at.y, at.z],
			"facing": figure.rotation_degrees.y,
			"clips": figure.get("clips").values(),
		}
		var shape: MeshInstance = figure.get("shape")
		if shape.mesh is CubeMesh:
			var box := shape.get_transformed_aabb()
			entities[actor]["bounds"] = [
				box.position.x, box.position.y, box.position.z, box.end.x, box.end.y, box.end.z
			]
	for door in _main.stage.doors:
		doors[door] = not _main.stage.doors[door].visible
	for wall in _main.stage.walls:
		if not wall.visible:
			gaps.append([wall.translation.x, wall.translation.z])
	print(to_json({"at_ms": at_ms, "entities": entities, "open": doors, "gaps": gaps}))
