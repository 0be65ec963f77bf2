# A night watch whose rules are in C: see host.c. The guard's rounds and what he does about a noise
# are hooks; the thief is the player, and moves only when the host sends a command.
troupe: 1
duration: 20
level:
  text: |
    ###############
    #.......#.....#
    #......./.....#
    #.......#.....#
    ###############

clips:
  look_around: {length: 1.5}

sounds:
  crash: {noise: 20}

actors:
  guard: {at: [1.5, 1.5], vars: {alarms: 0}}
  thief: {at: [13.5, 3.5]}

interactions:
  investigate:
    roles: [self, spot]
    steps:
      - {route: self, to: spot, near: 1}
      - play: {self: look_around}
