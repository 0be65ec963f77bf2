# A mesh level. A visitor calls from the yard, and whoever hears comes out to look; then the visitor
# goes in, up the stairs and into the bedroom.
troupe: 1
duration: 40
level: {file: townhouse.obj}
doors:
  front: {at: [1.5, 0, 6.1], open: true}
  bedroom: {at: [5.05, 3, 4.5]}
sounds:
  call: {noise: 14}
actors:
  visitor: {at: [4, 10]}
  cook: {at: [8, 4], reacts: {call: look}}
  sleeper: {at: [2, 3, 4], reacts: {call: look}}
  cat: {at: random, speed: 0.8, does: prowl}
interactions:
  look:
    roles: [self, source]
    steps:
      - {route: self, to: source, near: 1.5}
  prowl:
    roles: [self]
    steps:
      - {route: self, to: random, within: 8}
      - {wait: self, for: 2}
script:
  - {at: 1, sound: call, from: visitor}
  - {at: 12, route: visitor, to: [3, 3, 4.5]}
expect:
  the cook hears through the open door: SELECT heard FROM hearing WHERE listener = 'cook'
  the visitor gets upstairs: SELECT outcome = 'done' FROM interactions WHERE actor = 'visitor'
