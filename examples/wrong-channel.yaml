# A bug to hunt. Two cooks chop side by side, yet on screen they take turns and fall further and
# further behind. The waiter is fine.
#
#   troupe run examples/wrong-channel.yaml
#   troupe why last
#   troupe why last --entity rosa --at 20
troupe: 1
duration: 30

# Left on, resyncs would keep the lag to a few seconds and make the bug harder to see.
catch_up: false

clips:
  chop: {length: 3}
  wipe: {length: 2}

objects:
  counter: {at: [0, 0]}

actors:
  rosa: {at: [-1, 1], does: prepare}
  emil: {at: [1, 1], does: prepare}
  waiter: {at: [6, 4], does: tidy}

interactions:
  prepare:
    roles: [cook]
    steps:
      - play: {cook: chop}
        # Meant to stop anyone moving the counter in mid-chop.
        also_blocks: [counter]
  tidy:
    roles: [self]
    steps:
      - play: {self: wipe}

# These pin the bug down. Mend it, and the first two fail.
expect:
  both cooks fall behind for good: >
    SELECT count(DISTINCT actor) = 2 FROM drift_episodes WHERE persistent
  the counter is to blame: SELECT blocked_on = 'counter' FROM drift_episodes
  the waiter is on time: SELECT count(*) = 0 FROM drift WHERE actor = 'waiter'

# Something for `troupe mix` to play.
sounds: {simmer: {}}
bed: simmer
