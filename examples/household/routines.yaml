# What people do.
interactions:
  dine:
    roles: [self, cooker]
    steps:
      - {claim: cooker.any, as: ring}
      - {claim: table.any, as: seat}
      - {route: self, to: ring}
      - play: {self: stir}
        events:
          sizzle: [{sound: sizzle, from: ring}]
      - {spawn: dinner, like: plate, to: ring, as: dish}
      - {set: self, vars: {has_dish: true}}
      - play: {self: pick_up}
        events:
          grip: [{parent: dish, to: self, socket: right_hand}]
      - {release: ring}
      - {route: self, to: seat}
      - play: {self: [put_down, sit]}
        events:
          let_go: [{place: dish, to: seat}]
      - {set: self, vars: {at_table: true}}
      # Only the arms eat, which leaves the head free to talk.
      - until: {var: self.hunger, below: 5}
        steps:
          - play: {self.arms: bite}
            events:
              fork: [{sound: clink, from: self}]
              swallow: [{set: self, add: {hunger: -9}}]
      - {set: self, vars: {at_table: false}}
      - play: {self: [stand, pick_up]}
        events:
          grip: [{parent: dish, to: self, socket: right_hand}]
      - {release: seat}
      - {route: self, to: sink}
      - play: {self: rinse}
      - {set: self, vars: {has_dish: false}}
      - {remove: dish}
    on_cancel:
      - {play: {self: stand}, if: {var: self.at_table, is: true}}
      - {remove: dish, if: {var: self.has_dish, is: true}}
      - {set: self, vars: {at_table: false, has_dish: false}}

  chat:
    roles: [self, other]
    priority: -1          # no more than a meal's, which it would otherwise pre-empt
    if_busy: interleave
    steps:
      - play: {self.head: talk, other.head: nod}
        if: [{var: self.at_table, is: true}, {var: other.at_table, is: true}]
        events:
          punchline: [{set: other, add: {boredom: -2}}]

  relax:
    roles: [self, couch]
    steps:
      - {claim: couch.any, as: seat}
      - {route: self, to: seat}
      # The clip takes them onto the sofa, which does not stop it because it is claimed.
      - {set: self, vars: {reclining: true}}
      - {play: {self: [sit_back, watch]}, for: 45}
      - {set: self, vars: {reclining: false}}
      - play: {self: rise}
    on_cancel:
      - {play: {self: rise}, if: {var: self.reclining, is: true}}
      - {set: self, vars: {reclining: false}}

  browse:
    roles: [self, books]
    steps:
      - {claim: books}
      - {route: self, to: books}
      - {play: {self: read}, for: 20}

  sleep:
    roles: [self, mattress]
    steps:
      - {claim: mattress}
      - {route: self, to: mattress.side}
      - {set: self, vars: {reclining: true}}
      - play: {self: lie_down}
      - {set: self, vars: {tiredness: {rate: -1.5}}}
      - until: {var: self.tiredness, below: 2}
        steps: [{play: {self: doze}, for: 4}]
      - {set: self, vars: {reclining: false, tiredness: {rate: 0.12}}}
      - play: {self: get_up}
    on_cancel:
      - {play: {self: get_up}, if: {var: self.reclining, is: true}}
      - {set: self, vars: {reclining: false, tiredness: {rate: 0.12}}}

  potter:
    roles: [self]
    steps:
      - {route: self, to: random, within: 4}
      - {wait: self, for: 5}

  visit:
    roles: [self]
    steps:
      - {route: self, to: [17.5, 1.5]}
      - {wait: self, for: 170}
      - {route: self, to: [16.6, 6.5]}
      - play: {self: press}
        events:
          ring: [{sound: doorbell, from: self}]
      - {wait: self, for: 30}

  answer:
    roles: [self, caller]
    priority: 1
    marks:
      self: {to: [14.4, 6.5], face: 90}
      caller: {to: [16.6, 6.5], face: 270}
    steps:
      - {door: front, open: true}
      - play: {self: greet, caller: greet}
        sync: [[greet]]
      - {door: front, open: false}
