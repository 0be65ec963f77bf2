# Joins a session, keeps to its clock, and steers the player from the arrow keys.
#
# TROUPE_ADDRESS (HOST:PORT) and TROUPE_TOKEN say where the server is and how to get in.
extends Spatial

signal cue_arrived(cue)

const Link := preload("res://link.gd")
const Stage := preload("res://stage.gd")
const PLAYER := "player"
const PLAYER_SPEED := 3.0  # metres a second
const RETRY_MS := 1000
const RESEND_MS := 250  # an interaction zeroes the velocity, so a held key is sent again
const COAST_MS := 1000  # how long the clock runs on without a heartbeat

var _link := Link.new()
var _dialled_ms := -RETRY_MS
var _velocity := Vector2.ZERO
var _steered_ms := 0
var _beat_at_ms := 0.0  # the session's time at the last heartbeat,
var _beat_heard_ms := 0  # and ours
var _pace := 1.0  # 0 while the session is paused
var _now_ms := 0.0

onready var stage: Stage = $Stage
onready var _notice: Label = $Notice


func _process(_delta: float) -> void:
	if not _link.is_open() and OS.get_ticks_msec() - _dialled_ms >= RETRY_MS:
		_dial()
	for message in _link.poll():
		_receive(message)
	_steer()
	var since_ms := min(OS.get_ticks_msec() - _beat_heard_ms, COAST_MS)
	_now_ms = max(_now_ms, _beat_at_ms + _pace * since_ms)
	stage.show_at(_now_ms)


# After a lost connection too: the `state` that comes first makes up for whatever was missed.
func _dial() -> void:
	var address := OS.get_environment("TROUPE_ADDRESS")
	var token := OS.get_environment("TROUPE_TOKEN")
	if not ":" in address:
		address = "127.0.0.1:" + (address if address else "7878")
	var parts := address.rsplit(":", true, 1)
	_notice.text = "Waiting for troupe serve at " + address
	_dialled_ms = OS.get_ticks_msec()
	_link.open(parts[0].lstrip("[").rstrip("]"), int(parts[1]))
	if token:
		_link.send({"token": token})
	_link.send({"subscribe": "cues"})


func _receive(message: Dictionary) -> void:
	if message.has("error"):
		_notice.text = message["error"]
		printerr("troupe: ", message["error"])
	if not message.has("cue"):
		return
	emit_signal("cue_arrived", message)
	match message["cue"]:
		"state":
			_notice.text = "Steer with the arrow keys"
		"hello", "clock":
			_set_clock(message)
		"ui":
			_notice.text = message["ui"]
		"error", "reload_failed":
			_notice.text = message["message"]
		"reload":
			_notice.text = "Reloaded"
	stage.obey(message)


func _set_clock(cue: Dictionary) -> void:
	_beat_at_ms = cue["at_ms"]
	_beat_heard_ms = OS.get_ticks_msec()
	_pace = 0.0 if cue["paused"] else cue["speed"]
	# Otherwise the picture waits for the session rather than jump back.
	if cue["paused"] or cue["cue"] == "hello":
		_now_ms = _beat_at_ms


func _steer() -> void:
	var stick := Vector2(
		Input.get_action_strength("ui_right") - Input.get_action_strength("ui_left"),
		Input.get_action_strength("ui_down") - Input.get_action_strength("ui_up")
	)
	var velocity := stick.clamped(1) * PLAYER_SPEED
	var due := velocity != Vector2.ZERO and OS.get_ticks_msec() - _steered_ms >= RESEND_MS
	if _link.is_open() and (velocity != _velocity or due):
		_link.send({"steer": PLAYER, "velocity": [velocity.x, velocity.y]})
		_velocity = velocity
		_steered_ms = OS.get_ticks_msec()
