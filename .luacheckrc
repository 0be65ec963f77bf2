-- Rules define hooks as globals, and call what docs/rules.md lists.
std = "lua54"
max_line_length = 100
globals = {
  "on_start", "on_idle", "on_hear", "on_see", "on_lose", "on_enter", "on_leave", "on_cross",
  "on_done", "on_timer",
}
read_globals = {
  "start", "command", "timer", "entity", "now", "near", "distance", "path", "sees", "log",
  "spawn", "all", vars = {other_fields = true, read_only = false},
}
