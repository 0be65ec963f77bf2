# yaml-language-server: $schema=scenario.schema.json
#
# Two friends meet and clap hands. The dog in the next room hears it, and comes to look.
# Lengths are metres and times are seconds. A point on the floor is [x, z].
troupe: 1
duration: 30
rules: rules.lua

# A character is a square metre: '#' is wall, '.' floor, '+' a closed door and '/' an open one.
level:
  text: |
    #############
    #.......#...#
    #......./...#
    #.......#...#
    #############

# The simulation plays no animation. It needs only a clip's length, and when its events come.
clips:
  high_five: {length: 1.5, blend_out: 0.2, events: {contact: 0.6}}
  sniff: {length: 2}
  wag: {length: 1}

sounds:
  clap: {noise: 15} # heard up to 15 m away, by the way that sound can travel

actors:
  ada: {at: [1.5, 1.5]}
  ben: {at: random} # somewhere else with each seed
  dog: {at: [11.5, 1.5], speed: 2.5, vars: {excited: false}, reacts: {clap: investigate}}

interactions:
  greet:
    roles: [a, b]
    steps:
      # A step waits only for its own roles, so these two walk at the same time ...
      - {route: a, to: [3, 2.5], face: 90}
      - {route: b, to: [4, 2.5], face: 270}
      # ... and this begins when both have arrived.
      - play: {a: high_five, b: high_five}
        events:
          a.contact: [{sound: clap, from: a}]

  # A reaction's roles are whoever heard the noise, and whoever made it.
  investigate:
    roles: [self, source]
    steps:
      - {route: self, to: source, near: 1}
      - play: {self: sniff}

  # rules.lua starts this one.
  celebrate:
    roles: [self]
    steps:
      - play: {self: wag}

script:
  - {at: 1, do: greet, with: {a: ada, b: ben}}

# What must stay true as the game changes. `troupe test` asks these of several seeds.
expect:
  the friends greet: SELECT outcome = 'done', outcome FROM interactions WHERE name = 'greet'
  the dog comes to look: SELECT count(*) = 1 FROM clips WHERE actor = 'dog' AND clip = 'sniff'
  the dog wags once: SELECT count(*) = 1, count(*) AS wags FROM clips WHERE clip = 'wag'
  nobody lags for long: SELECT count(*) = 0 FROM drift_episodes WHERE persistent
