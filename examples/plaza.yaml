# A town square. A crowd strolls about, two friends meet for a hug, a waiter drops a tray, and
# whoever hears it comes to look. One slow tick at 0:20 leaves some drift to find in SQL.
troupe: 1
duration: 60
seed: 7
avoidance: true
level:
  text: |
    ########################################
    #.........#............................#
    #.........#............................#
    #.........#.......####.......####......#
    #.................####.......####......#
    #.........#............................#
    #####.#####............................#
    #......................~~~~............#
    #.....................~~~~~~...........#
    #.....................~~~~~~...........#
    #......................~~~~............#
    #......####............................#
    #......####.......####.......####......#
    #.................####.......####......#
    #......................................#
    ########################################

clips:
  look_round: {length: 3, blend_out: 0.3, interruptible: true}
  hug_a: {length: 2.4, blend_out: 0.3, events: {squeeze: 1}}
  hug_b: {length: 2.4, blend_out: 0.3}
  chat: {length: 4, interruptible: true, loop: true, branch_at: [2, 4]}
  wave: {length: 1.2, blend_out: 0.2, max_rate: 1.25}
  stumble: {length: 1.5, events: {let_go: 0.6}}
  stare: {length: 2, interruptible: true}
  fidget: {length: 3}

sounds:
  laugh: {noise: 5}
  crash: {noise: 14}

objects:
  tray: {at: [5.5, 3.5]}

actors:
  ann: {at: [13.5, 2.5]}
  bob: {at: [36.5, 13.5], speed: 1.6}
  waiter: {at: [5.5, 3.5], vars: {dropped: 0}}
  walker: {at: random, count: 24, speed: 1.2, does: stroll, reacts: {crash: investigate}}

interactions:
  stroll:
    roles: [self]
    steps:
      - {route: self, to: random, within: 15}
      - play: {self: look_round}
  meet:
    roles: [a, b]
    steps:
      - {route: a, to: [19.5, 8.5], face: 90}
      - {route: b, to: [20.3, 8.5], face: 270}
      - play: {a: hug_a, b: hug_b}
        sync: [[hug_a, hug_b]]
        events:
          squeeze: [{sound: laugh, from: b}]
      - {play: {a: chat, b: chat}, for: 11}
      - {play: {a: wave, b: wave}, skippable: {a: fidget, b: fidget}}
      - {route: a, to: [2.5, 13.5]}
      - {route: b, to: [37.5, 1.5]}
  serve:
    roles: [who, what]
    steps:
      - {parent: what, to: who, socket: hands}
      - {route: who, to: [14.5, 7.5]}
      - play: {who: stumble}
        events:
          let_go:
            - {parent: what, to: none}
            - {sound: crash, from: what}
            - {set: who, add: {dropped: 1}}
  investigate:
    roles: [self, source]
    steps:
      - {route: self, to: source, near: 2, face: source}
      - play: {self: stare}

script:
  - {at: 0, do: meet, with: {a: ann, b: bob}}
  - {at: 13, do: serve, with: {who: waiter, what: tray}}
  - {at: 30, dump: after the crash}

stalls: [{at: 20, for: 0.6}]

expect:
  every walk has a way: SELECT count(*) = 0 FROM interactions WHERE outcome = 'unreachable'
  no lag is down to a channel: SELECT count(*) = 0 FROM drift_episodes WHERE cause = 'channel'
