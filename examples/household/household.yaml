# yaml-language-server: $schema=../../schema/scenario.schema.json
# Three people run their own lives: they cook, carry a plate to the table, talk while they eat,
# share a sofa, sleep, and answer the door. There is no script: the furniture makes offers, and
# whoever is idle takes the one that suits their needs best. It is solid, so they walk round it.
#
#   troupe run examples/household/household.yaml
#   troupe sql --session last "SELECT start_ms, actor, name, outcome FROM interactions"
#   troupe why last --entity ann --at 2:00
troupe: 1
duration: 600
include: [house.yaml, routines.yaml]
clips: clips.csv

sounds:
  sizzle: {}
  clink: {noise: 2.5}
  doorbell: {noise: 60}

actors:
  ann: &resident
    at: [9.5, 2.5]
    parts: [arms, head]
    needs: [hunger, boredom, tiredness]
    vars:
      hunger: {value: 70, rate: 0.35, min: 0, max: 100}
      boredom: {value: 20, rate: 0.4, min: 0, max: 100}
      tiredness: {value: 0, rate: 0.12, min: 0, max: 100}
      at_table: false
      has_dish: false
      reclining: false
    does: potter
    reacts: {clink: chat, doorbell: answer}
  bob:
    <<: *resident
    at: [11.5, 3.5]
    speed: 1.2
    reacts: {clink: chat}
  cat:
    <<: *resident
    at: [3.5, 6.5]
    speed: 1.6
    needs: {hunger: {above: 40}, boredom: {weight: 2}, tiredness: {above: 30}}
    reacts: {clink: chat}
  neighbour: {at: [17.5, 1.5], does: visit}

expect:
  everyone eats: >
    SELECT count(DISTINCT actor) = 3 FROM interactions WHERE name = 'dine' AND outcome = 'done'
  someone talks while eating: >
    SELECT count(*) > 0 FROM clips talk JOIN clips bite USING (actor)
    WHERE talk.clip = 'talk' AND bite.clip = 'bite'
      AND talk.start_ms < bite.end_ms AND bite.start_ms < talk.end_ms
  two share the sofa: >
    SELECT count(*) > 0 FROM clips a JOIN clips b USING (clip)
    WHERE clip = 'watch' AND a.actor < b.actor AND a.start_ms < b.end_ms AND b.start_ms < a.end_ms
  clips take people onto the sofa and the beds: >
    SELECT count(*) > 0 AND min(value ->> '$.moves[1][2]' IN (4.45, 9.55))
    FROM ops, json_each(detail, '$.controllers')
    WHERE kind = 'arb' AND value ->> 'clip' IN ('sit_back', 'lie_down')
  the door is answered: >
    SELECT count(*) > 0 FROM interactions WHERE name = 'answer' AND outcome = 'done'
  no plate is left about: >
    SELECT total(kind = 'spawn') - total(kind = 'remove') <= 3 FROM ops
  nobody is stuck: >
    SELECT count(*) = 0 FROM interactions
    WHERE outcome IN ('unreachable', 'blocked')
       OR coalesce(end_ms, (SELECT ticks * 1000 / tick_rate FROM sessions)) - asked_ms > 240000
  nobody lags for long: SELECT count(*) = 0 FROM drift_episodes WHERE persistent
