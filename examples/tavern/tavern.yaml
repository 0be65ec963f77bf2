# yaml-language-server: $schema=../../schema/scenario.schema.json
# Guests queue at the bar, are handed a mug, find any seat, chat, pay and leave. Now and then two
# come to blows, and the guard parts them. tavern.lua decides who arrives and who talks; the script
# stands in for a player, who builds, moves and sells the furniture.
#
#   troupe run examples/tavern/tavern.yaml
#   troupe view last -o tavern.html
#   troupe explore examples/tavern/tavern.yaml --time 60
troupe: 1
duration: 480
include: checks.yaml
level: {file: taproom.obj}
clips: clips.csv
rules: tavern.lua
avoidance: true

vars: {gold: 30, capacity: 12, temper: 0.1}

doors:
  front: {at: [8, 0, 10.45], open: true}

sounds:
  coins: {}
  smack: {noise: 30}

objects:
  bar:
    at: [4, 0, 2.9]
    parts:
      counter: {at: [0, 0.7], facing: 180}
      till: {at: [2.4, 0.7], facing: 180}
      tap: {at: [-1.5, -0.7], facing: 0}
  mug: {count: 0}
  table:
    count: 0
    tags: [furniture]
    solid: [1.2, 0.75, 1.2]
    parts:
      north: {at: [0, -1], facing: 0, tags: [seat]}
      south: {at: [0, 1], facing: 180, tags: [seat]}
      west: {at: [-1, 0], facing: 90, tags: [seat]}
      east: {at: [1, 0], facing: 270, tags: [seat]}
  barrel:
    count: 0
    tags: [furniture]
    solid: [0.6, 0.9, 0.6]
    parts:
      left: {at: [-0.7, 0], facing: 90, tags: [seat]}
      right: {at: [0.7, 0], facing: 270, tags: [seat]}

actors:
  barkeep: {at: [4, 2], does: wipe}
  potboy: {at: [8.5, 1.5]}
  guard:
    at: [18.5, 12]
    speed: 2.2
    does: {do: keep_watch, with: {post: [18.5, 12]}}
    reacts: {smack: break_up}
  guest:
    count: 0
    at: [1, 13]
    does: order
    vars: {table: null, thirst: 0, upset: false}

interactions:
  # A guest's evening. Each stage first says what comes next if it goes wrong or is interrupted.
  order:
    roles: [guest]
    late: [barkeep]
    steps:
      - {set: guest, does: leave}
      - {claim: bar.counter, queue: true, line: [[4, 4.6], [4, 9]], for: 60}
      - {route: guest, to: bar.counter}
      - play: {guest: order}
      - {route: barkeep, to: bar.tap, after: guest}
      - play: {barkeep: pour}
        events:
          fill: [{spawn: mug, like: mug, to: bar.tap}, {parent: mug, to: barkeep, socket: hand}]
      - {route: barkeep, to: guest, near: 1.5, face: guest}
      - play: {barkeep: give, guest: take}
        sync: [[give, take]]
        events:
          handoff:
            - {parent: mug, to: guest, socket: hand}
            - {set: guest, vars: {thirst: 10}, does: {do: drink, with: {mug: mug}}}
    on_cancel: [{parent: mug, to: none}]
  drink:
    roles: [guest, mug]
    steps:
      - {set: guest, does: pay}
      - {claim: seat.any, as: seat, queue: true, line: [[8.5, 4.5], [8.5, 8]], for: 45}
      - {route: guest, to: seat}
      - play: {guest: sit}
      - {set: guest, vars: {table: {entity: seat}}}
      - until: {var: guest.thirst, below: 1}
        steps:
          - play: {guest: drink}
            events: {gulp: [{set: guest, add: {thirst: -1}}]}
          - {wait: guest, for: 2}
      - {set: guest, vars: {table: null}}
      - play: {guest: stand}
      - {parent: mug, to: none}
    on_cancel:
      - {play: {guest: stand}, if: {var: guest.table}}
      - {set: guest, vars: {table: null}}
      - if: {not: {var: guest.upset}}           # the second time, he pays and goes
        steps: [{set: guest, vars: {upset: true}, does: {do: drink, with: {mug: mug}}}]
  pay:
    roles: [guest]
    steps:
      - {set: guest, does: leave}
      - {claim: bar.till, queue: true, line: [[6.4, 4.6], [6.4, 9]], for: 30}
      - {route: guest, to: bar.till}
      - play: {guest: pay}
        events:
          coin: [{sound: coins, from: guest}, {set: world, add: {gold: 3}}]
  leave:
    roles: [guest]
    steps: [{route: guest, to: [1, 14], near: 1}, {remove: guest}]

  # Priority -1 takes turns with the drinking, instead of ending it.
  chat:
    roles: [speaker, listeners]
    groups: [listeners]
    priority: -1
    if_busy: interleave
    steps: [{play: {speaker: talk, listeners: listen}}]
  brawl:
    roles: [bully, foe]
    priority: 5
    steps:
      - {set: bully, does: leave}
      - {route: bully, to: foe, near: 0.8, face: foe, for: 10}
      - {turn: foe, to: bully}
      - repeat: 40
        steps:
          - play: {bully: punch, foe: flinch}
            events: {hit: [{sound: smack, from: bully}]}
  # The brawl goes on until the guard gets there.
  break_up:
    roles: [guard, bully]
    late: [bully]
    priority: 10
    steps:
      - {route: guard, to: bully, near: 1, face: bully, for: 30}
      - play: {guard: scold, bully: listen}

  wipe:
    roles: [self]
    steps: [{play: {self: wipe}}]
  keep_watch:
    roles: [self, post]
    steps: [{route: self, to: post, face: 270}, {wait: self, for: 20}]
  clear_away:
    roles: [mug]
    steps: [{route: potboy, to: mug, near: 1, for: 30}, {play: {potboy: take}}, {remove: mug}]

  # What the player can do. Something that does not fit ends as `blocked`, and costs nothing.
  build_table:
    roles: [spot]
    steps:
      - if: {var: gold, above: 9}
        steps: [{spawn: table, like: table, to: spot}, {set: world, add: {gold: -10}}]
  build_barrel:
    roles: [spot]
    steps:
      - if: {var: gold, above: 3}
        steps: [{spawn: barrel, like: barrel, to: spot}, {set: world, add: {gold: -4}}]
  move:
    roles: [thing, spot]
    steps: [{place: thing, to: spot}]
  sell:
    roles: [thing]
    steps: [{remove: thing}, {set: world, add: {gold: 2}}]

player:
  - {do: build_table, with: {spot: random}}
  - {do: build_barrel, with: {spot: random}}
  - {do: move, with: {thing: furniture, spot: random}}
  - {do: sell, with: {thing: furniture}}

script:
  - {at: 0, do: build_table, with: {spot: [11.5, 3]}}
  - {at: 0, do: build_table, with: {spot: [11.5, 7]}}
  - {at: 90, do: build_barrel, with: {spot: [15, 8.5]}}
  - {at: 180, do: move, with: {thing: table, spot: [14.5, 2.5]}}
  - {at: 300, do: sell, with: {thing: table_2}}
  - {at: 330, do: build_table, with: {spot: [13.5, 6]}}
