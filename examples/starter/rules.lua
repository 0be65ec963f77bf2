-- Rules decide what the scenario's steps cannot. Only `vars` last from one hook to the next.

-- Called for each actor who hears a noise.
function on_hear(actor, noise)
  if actor.name == "dog" and noise.sound == "clap" then
    actor.vars.excited = true
  end
end

-- Called when an actor has nothing left to do.
function on_idle(actor)
  if actor.name == "dog" and actor.vars.excited then
    actor.vars.excited = false
    start("celebrate", { self = actor })
  end
end
