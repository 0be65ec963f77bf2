local ORDER = { 3, 7, 1, 8, 2, 6, 3, 5, 4 }

function on_done(interaction, outcome, _, roles)
  if interaction ~= "pull" or outcome ~= "done" or vars.open then
    return
  end
  local is_right = roles.lever == "lever_" .. ORDER[vars.progress + 1]
  vars.progress = is_right and vars.progress + 1 or 0
  vars.open = vars.progress == #ORDER
end
