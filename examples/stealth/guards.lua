-- A guard is calm, suspicious or alert. A noise makes him suspicious, and seeing the thief or
-- hearing a shout makes him alert. Left alone, he comes down a state at a time.

local COOLING_SECONDS = 15

---@param guard table an entity
---@param state "calm"|"suspicious"|"alert"
local function become(guard, state)
  guard.vars.state = state
  guard.vars.state_seconds = 0
  if state ~= "calm" then
    timer(guard, "cool", COOLING_SECONDS)
  end
end

function on_hear(actor, noise)
  local state = actor.vars.state
  if state == nil or state == "alert" then
    return
  end
  if noise.sound == "shout" then
    become(actor, "alert")
  elseif state == "calm" or noise.sound == "smash" then
    become(actor, "suspicious")
  else
    return
  end
  command { cancel = actor, only = "investigate" }
  start("investigate", { self = actor, spot = noise.at })
end

function on_see(actor, other)
  become(actor, "alert")
  command { cancel = actor, only = "chase" }
  start("chase", { self = actor, quarry = other })
end

function on_timer(actor, _)
  become(actor, actor.vars.state == "alert" and "suspicious" or "calm")
end
