# yaml-language-server: $schema=../../schema/scenario.schema.json
never:
  the tavern is in debt: {var: gold, below: 0}
  a guest drinks from an empty mug: {var: guest.thirst, below: 0}

sometimes:
  a guest has a seat: {var: guest.table}

expect:
  # These hold whatever a player does, so `soak` and `explore` check them too.
  nothing waits for ever: >
    SELECT count(*) = 0, max(name), max(actor), max(asked_ms) FROM interactions
    WHERE coalesce(end_ms, (SELECT ticks * 1000 / tick_rate FROM sessions)) - asked_ms > 180000
  no guest is stuck, unless walled in: >
    SELECT count(*) = 0, max(name), max(born_ms) FROM lives
    WHERE like = 'guest'
      AND coalesce(removed_ms, (SELECT ticks * 1000 / tick_rate FROM sessions)) - born_ms > 360000
      AND life NOT IN (
        SELECT life FROM interactions JOIN interaction_lives USING (interaction)
        WHERE name = 'leave' AND outcome = 'unreachable' AND life NOT NULL)

  # These tell the story, so they are excused once a client has given a command.
  guests are served, pay and leave: >
    SELECT min(served, paid, gone) >= 20 OR EXISTS (SELECT 1 FROM inputs WHERE origin = 'client'), *
    FROM (SELECT total(name = 'order') AS served, total(name = 'pay') AS paid,
            total(name = 'leave') AS gone FROM interactions WHERE outcome = 'done')
  three or more chat at once: >
    SELECT max(n) >= 3 OR EXISTS (SELECT 1 FROM inputs WHERE origin = 'client')
    FROM (SELECT count(*) AS n FROM clips WHERE clip IN ('talk', 'listen') GROUP BY op)
  the guard ends every brawl: >
    SELECT total(outcome = 'done') = 0 AND total(outcome = 'preempted') > 0
      OR EXISTS (SELECT 1 FROM inputs WHERE origin = 'client')
    FROM interactions WHERE name = 'brawl'
  everything can be reached: >
    SELECT count(*) = 0 OR EXISTS (SELECT 1 FROM inputs WHERE origin = 'client'), max(name), max(reason)
    FROM interactions WHERE outcome = 'unreachable'
  mugs do not pile up: >
    SELECT count(*) <= 15 OR EXISTS (SELECT 1 FROM inputs WHERE origin = 'client'), count(*)
    FROM lives WHERE like = 'mug' AND removed_ms IS NULL
