-- What happens by chance. Each of these returns the seconds until it happens again.
local chances = {}

function chances.arrive()
  if #all("guest") < vars.capacity then spawn{like = "guest"} end
  return math.random(4, 12)
end

function chances.mingle()
  for _, furniture in ipairs(all("furniture")) do
    local company = {}
    for _, guest in ipairs(all("guest")) do
      if guest.vars.table == furniture then table.insert(company, guest) end
    end
    local first = #company > 1 and table.remove(company, math.random(#company))
    if first and math.random() < vars.temper then start("brawl", {bully = first, foe = company[1]})
    elseif first then start("chat", {speaker = first, listeners = company}) end
  end
  return math.random(6, 10)
end

function chances.tidy()
  for _, mug in ipairs(all("mug")) do
    if not mug.parent and not mug.busy then start("clear_away", {mug = mug}) end
  end
  return 5
end

function on_start() for name in pairs(chances) do timer(nil, name, 1) end end
function on_timer(_, name) timer(nil, name, chances[name]()) end
