# yaml-language-server: $schema=../../schema/scenario.schema.json
# A thief slips into a warehouse, draws the porter away with a bottle, and climbs to the office.
# The steel gangway gives the game away. The guards' alert states are in guards.lua; the script
# stands in for a player.
#
#   troupe run examples/stealth/stealth.yaml
#   troupe sql --session last "SELECT tick, entity, new FROM changes WHERE field = 'vars.state'"
#   troupe explore examples/stealth/stealth.yaml --time 60 --no-expect
troupe: 1
duration: 90
rules: guards.lua
level: {file: warehouse.obj}

doors:
  yard: {at: [2.6, 0, -0.1]}
  office: {at: [3.6, 3, 10.1]}
  store: {at: [15.6, 3, 10.1], open: true}

materials:
  metal: {noise: 3}
  carpet: {noise: 0.2}

zones:
  gangway: {box: [[0, 2.9, 8], [22, 5, 10]], material: metal}
  study: {box: [[0, 2.9, 10.4], [8, 5, 14]], material: carpet, on_enter: handover, for: [thief]}

characters:
  light_foot:
    step_noise: {sneak: 1, walk: 3, jog: 5, run: 8, sprint: 12}

clips:
  throw: {length: 1.2, blend_out: 0.2, events: {release: 0.6}}
  look_round: {length: 3, blend_out: 0.3, interruptible: true}
  point: {length: 1, blend_out: 0.2}
  type: {length: 2.5, blend_out: 0.2}
  give: {length: 2.5, blend_out: 0.2, events: {pass: 1.2}}
  take: {length: 2.5, blend_out: 0.2}

sounds:
  smash: {noise: 14}
  shout: {noise: 25}

objects:
  bottle: {at: [2.6, 0, -3]}
  ledger: {at: [6, 3.8, 13]}

actors:
  thief: {at: [2.6, 0, -3], character: light_foot}
  porter: &guard
    at: [20, 0, 5]
    facing: 270
    sight: {range: 9, fov: 100, for: [thief]}
    tags: [guard]
    vars: {state: calm, state_seconds: {rate: 1}}
    does: {do: patrol, with: {from: [20, 0, 5], to: [12, 0, 6]}}
  warden:
    <<: *guard
    at: [12, 3, 12.5]
    does: {do: patrol, with: {from: [11, 3, 12.5], to: [21, 3, 12.5]}}
  clerk: {at: [6, 3, 12.4], does: work}

interactions:
  patrol:
    roles: [self, from, to]
    steps:
      - {route: self, to: to, speed: 1}
      - play: {self: look_round}
      - {route: self, to: random, within: 1.5, speed: 1}
      - {route: self, to: from, speed: 1}
      - play: {self: look_round}
  investigate:
    roles: [self, spot]
    steps:
      - {route: self, to: spot, near: 1}
      - repeat: 5
        steps: [{play: {self: look_round}}]
  chase:
    roles: [self, quarry]
    priority: 1
    steps:
      - play: {self: point}
      - {sound: shout, from: self}
      - {route: self, to: quarry, near: 1, speed: 2.2}
      - play: {self: look_round}
  work:
    roles: [self]
    steps: [{play: {self: type}}]

  throw:
    roles: [self, thing, spot]
    steps:
      - {turn: self, to: spot}
      - play: {self: throw}
        events:
          release: [{do: fly, with: {thing: thing, spot: spot}}]
  throw_another:
    roles: [self, spot]
    steps:
      - {spawn: spare, like: bottle, to: self}
      - {parent: spare, to: self, socket: right_hand}
      - {do: throw, with: {self: self, thing: spare, spot: spot}}
  fly:
    roles: [thing, spot]
    steps:
      - move: thing
        to: spot
        for: 1.2
        arc: 1.5
        events:
          land: [{sound: smash, from: thing}, {vfx: shards, from: thing}]
      - {remove: thing}

  # The cutscene. The clerk finishes a line of typing, both walk to their marks, and the guards
  # carry on outside.
  handover:
    roles: [visitor]
    priority: 10
    marks:
      visitor: {to: [3.6, 3, 12], face: 90}
      clerk: {to: [4.6, 3, 12], face: 270}
    steps:
      - {door: office, open: false, locked: true}
      - {parent: ledger, to: clerk, socket: right_hand}
      - {ui: "Take it and go.", from: clerk}
      - play: {clerk: give, visitor: take}
        sync: [[give, take]]
        events:
          pass: [{parent: ledger, to: visitor, socket: left_hand}]

player:
  - {route: thief, to: random, speed: {one_of: [1.1, 2.6]}, weight: 3}
  - {steer: thief, velocity: random}
  - {cancel: thief}
  - {do: throw_another, with: {self: thief, spot: random}}

script:
  - {at: 0, parent: bottle, to: thief, socket: right_hand}
  - {at: 0, steer: thief, velocity: [0, 1]}
  - {at: 4, steer: thief, velocity: [1, 0]}
  - {at: 6, steer: thief, velocity: [0, 0]}
  - {at: 8, do: throw, with: {self: thief, thing: bottle, spot: [6, 0, 11]}}
  - {at: 12, route: thief, to: [21, 0, 1], speed: 1.1}
  - {at: 12, route: thief, to: [23, 3, 9], speed: 1.1}
  - {at: 12, route: thief, to: [3.6, 3, 11], speed: 2.6}

never:
  the ledger gets out: {who: ledger, in: gangway}
  a guard does not calm down: [{var: guard.state, not: calm}, {var: guard.state_seconds, above: 16}]

sometimes:
  a guard is alert: {var: guard.state, is: alert}
  the thief is in the study: {who: thief, in: study}

expect:
  the porter goes after the bottle: >
    SELECT count(*) > 0 FROM interactions i JOIN ops smash ON smash.actor = 'bottle'
    WHERE i.name = 'investigate' AND i.actor = 'porter' AND smash.kind = 'sound'
      AND i.asked_ms - smash.sim_ms BETWEEN 0 AND 100
  the thief is unseen downstairs: >
    SELECT count(*) = 0 FROM sightings
    WHERE start_ms < (SELECT min(enter_ms) FROM zone_visits WHERE zone = 'gangway')
  steps are heard on metal, and nowhere else: >
    SELECT count(*) > 0 AND min(EXISTS (
      SELECT 1 FROM zone_visits WHERE entity = 'thief' AND zone = 'gangway'
        AND tick * 1000 / 30 BETWEEN enter_ms - 34 AND leave_ms))
    FROM hearing WHERE sound = 'footstep' AND heard AND listener IN ('porter', 'warden')
  a guard gives chase: SELECT count(*) > 0 FROM interactions WHERE name = 'chase'
  the cutscene begins for both at once: >
    SELECT count(*) = 2 AND min(start_ms) = max(start_ms) FROM clips WHERE clip IN ('give', 'take')
  nobody is warped: SELECT count(*) = 0 FROM ops WHERE kind = 'place' AND detail ->> 'at' NOT NULL
  nobody lags for long: SELECT count(*) = 0 FROM drift_episodes WHERE persistent
