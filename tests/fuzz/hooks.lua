-- A seed for rules.c: it has the names of that scenario, and calls what a hook can.
local odds = { 3, 1, 2, name = "x" }

function on_start()
  timer(nil, "bell", 0.4)
  table.sort(odds, function(a, b) return a < b end)
  for key, value in pairs(odds) do log(key, tostring(value), #odds) end
end

function on_timer(_, name)
  command{ route = "ann", to = { 3, math.random(4) } }
  print(("%s %5.2f"):format(name:rep(2):gsub("l+", "%0"), math.sin(now())))
end

function on_hear(actor, noise)
  actor.vars.far = distance(actor, noise.at) + path(actor, { x = 1, z = 2 })
end

function on_see(actor, other)
  actor.vars.sure = sees(actor, other) and near(actor, 5)[1] == entity("bob")
end

function on_cross(actor, var, level, rising)
  if rising and not actor.busy then actor.vars[var] = level - 1 end
end

function on_done(interaction, outcome, _, roles)
  if outcome == "done" and roles.self then start(interaction, { self = "ann" }) end
end
