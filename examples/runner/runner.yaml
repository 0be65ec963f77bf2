# A runner crosses a works: a pump room, a wet corridor, a turbine hall with a pit to jump, and a
# quiet store. It needs no samples:
#
#   troupe run examples/runner/runner.yaml
#   troupe mix last -o runner.wav
troupe: 1
duration: 36
level:
  text: |
    #############################################################
    #..........##################..........~~.............#######
    #..........##################..........~~.............#######
    #..........##################..........~~.............#.....#
    #..........+................+..........~~............./.....#
    #..........#................#..........~~.............#.....#
    #..........########/#########..........~~.............#######
    #################.....#######..........~~.............#######
    #################.....#######..........~~.............#######
    #############################################################
doors:
  pump_door: {at: [11.5, 4.5]}
  hall_door: {at: [28.5, 4.5], transmission: 0.3}
  store_door: {at: [54.5, 4.5], transmission: 0.25}

sounds:
  pumping: {min: 2, max: 18, falloff: log}
  whirr: {min: 1, max: 10, falloff: inverse, volume: 70}
  roar: {min: 3, max: 28, falloff: linear}
  air: {}
  klaxon: {noise: 30, volume: 150}
  slam: {}
  soft_step: {}
  step: {}
  quick_step: {}
  hard_step: {}
  push_off: {}
  stumble: {}
  thud: {}
  clank: {}
  splash: {}
  swish: {}
  breath_in: {}
  breath_out: {}
  pant: {}
  gasp: {}
bed: air
listener: runner

characters:
  athlete:
    stride: 0.9
    matrix: steps.csv
    wet: splash
    cloth: swish
    voice:
      inhale: breath_in
      exhale: breath_out
      sets:
        - {intensity: 0.6, exhale: pant}
        - {emotion: alarmed, inhale: gasp}
materials:
  grating: {matrix: {any: {jog: clank, run: clank}}}
zones:
  leak: {box: [[15, 4], [21, 6]], wet: 1}
  gantry: {box: [[29, 1], [39, 9]], material: grating, on_enter: alarm}
  hall: {box: [[29, 1], [54, 9]], voice: {emotion: alarmed, over: 1}}

objects:
  pump: {at: [5.5, 1.5], hum: pumping}
  fan: {at: [19.5, 8.5], hum: whirr}
  turbine: {at: [47.5, 7.5], hum: roar}
  horn: {at: [33.5, 1.5]}
actors:
  runner: {at: [1.5, 4.5], facing: 90, character: athlete}

interactions:
  alarm: {roles: [who], steps: [{sound: klaxon, from: horn}]}
  escape:
    roles: [a]
    steps:
      - {route: a, to: [5.5, 4.5], speed: 1.4}
      - {route: a, to: [29.5, 4.5], speed: 2.5}
      - {route: a, to: [38.5, 4.5], speed: 3.6}
      - {move: a, to: [41.5, 4.5], for: 0.8, arc: 0.7}
      - {route: a, to: [56.5, 4.5], speed: 3.6}
      - {wait: a, for: 2}
      - {door: store_door, open: false}
      - {sound: slam, from: a}
      - {wait: a, for: 2}
      - {route: a, to: [59.5, 4.5], speed: 0.7}
script:
  - {at: 2, do: escape, with: {a: runner}}

expect:
  the runner gets away: SELECT count(*) = 1 FROM interactions WHERE name = 'escape' AND outcome = 'done'
  each machine is heard: SELECT count(DISTINCT source) = 3 FROM ambience WHERE level > 5
  the store's door shuts the turbine out: >
    SELECT level < 25 FROM ambience WHERE source = 'turbine' ORDER BY tick DESC LIMIT 1
  wet feet splash: SELECT count(*) > 6 FROM sounds WHERE sound = 'splash'
  the landing is followed by a stumble: >
    SELECT (SELECT at_ms FROM sounds WHERE sound = 'stumble') > (SELECT at_ms FROM sounds WHERE sound = 'thud')
  the runner is out of breath: SELECT count(*) > 0 FROM sounds WHERE sound = 'pant'
