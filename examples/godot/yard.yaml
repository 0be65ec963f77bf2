# yaml-language-server: $schema=../../schema/scenario.schema.json
# The scenario of the Godot example. A porter fetches parcels from the store and throws them on a
# heap, a dog runs about, and the arrow keys steer the player. The cart and any fence are solid.
#
#   troupe serve examples/godot/yard.yaml
#   godot3 --path examples/godot
#   troupe ctl 7878 'spawn: fence, like: fence, to: [13, 4], face: 30'
troupe: 1
duration: 3600
level: {file: yard.txt}

clips:
  lift: {length: 0.6, events: {grip: 0.3}}
  throw: {length: 0.6, events: {let_go: 0.3}}
  sniff: {length: 1, interruptible: true}

sounds:
  thud: {noise: 6}

objects:
  parcel: {at: [1.5, 1.5]}
  cart: {at: [13.8, 5.2], facing: 20, solid: [0.9, 0.8, 1.5]}
  fence: {count: 0, solid: {size: [1.5, 1.2, 0.1], at: [0.75, 0, 0]}}    # its point is one end

actors:
  player: {at: [12.5, 6.5]}
  porter: {at: [8.5, 3.5], speed: 2.5, does: fetch}
  dog: {at: [3.5, 6.5], speed: 3, does: roam}

interactions:
  fetch:
    roles: [self]
    steps:
      - {route: self, to: [4.5, 2.5]}
      - {spawn: load, like: parcel, to: [4.5, 1.5], as: load}
      - play: {self: lift}
        events:
          grip: [{parent: load, to: self, socket: hands}]
      - {route: self, to: [8.5, 2.5], face: 90}
      - {door: door_1, open: false}
      - play: {self: throw}
        events:
          let_go: [{parent: load, to: none}]
      - {move: load, to: [13.5, 1.5], for: 0.8, arc: 1.5, after: [self]}
      - {sound: thud, from: load}
      - {remove: load}
  roam:
    roles: [self]
    steps:
      - {route: self, to: random, within: 6}
      - play: {self: sniff}
