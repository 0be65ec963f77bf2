# A connection to `troupe serve`: JSON Lines over TCP. Nothing here waits for the server.
extends Reference

const NEWLINE := 10

var _peer := StreamPeerTCP.new()
var _unsent := PoolByteArray()
var _unread := PoolByteArray()


func open(host: String, port: int) -> void:
	_peer.disconnect_from_host()
	_unsent = PoolByteArray()
	_unread = PoolByteArray()
	_peer.connect_to_host(host, port)


func is_open() -> bool:
	var status := _peer.get_status()
	return status == StreamPeerTCP.STATUS_CONNECTING or status == StreamPeerTCP.STATUS_CONNECTED


func send(message: Dictionary) -> void:
	_unsent.append_array((to_json(message) + "\n").to_utf8())


# Call it once a frame. Returns the messages that have arrived whole.
func poll() -> Array:
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return []
	_write()
	return _read()


func _write() -> void:
	if _unsent.size() == 0:
		return
	_peer.set_no_delay(true)
	var sent: int = _peer.put_partial_data(_unsent)[1]
	_unsent = _from(_unsent, sent)


func _read() -> Array:
	var available := _peer.get_available_bytes()
	if available <= 0:
		return []
	var searched := _unread.size()
	_unread.append_array(_peer.get_partial_data(available)[1])
	# Only whole lines are decoded, since a read may end inside a character.
	var end := _unread.size()
	while end > searched and _unread[end - 1] != NEWLINE:
		end -= 1
	if end == searched:
		return []
	var messages := []
	for line in _unread.subarray(0, end - 1).get_string_from_utf8().split("\n", false):
		messages.append(parse_json(line))
	_unread = _from(_unread, end)
	return messages


static func _from(bytes: PoolByteArray, start: int) -> PoolByteArray:
	return bytes.subarray(start, -1) if start < bytes.size() else PoolByteArray()
