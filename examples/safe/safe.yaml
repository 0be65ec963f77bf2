# yaml-language-server: $schema=../../schema/scenario.schema.json
# A safe opens to nine pulls of eight levers in order, and a wrong pull starts it again. A guess of
# nine pulls is right once in 134 million times. `explore` keeps each state that gets further, and
# hands over the nine commands.
#
#   troupe explore examples/safe/safe.yaml --fail-fast
troupe: 1
duration: 120
rules: safe.lua

vars: {progress: 0, open: false}

clips:
  pull: {length: 0.5}

objects:
  lever_1: {at: [1, 1], tags: [lever]}
  lever_2: {at: [2, 1], tags: [lever]}
  lever_3: {at: [3, 1], tags: [lever]}
  lever_4: {at: [4, 1], tags: [lever]}
  lever_5: {at: [5, 1], tags: [lever]}
  lever_6: {at: [6, 1], tags: [lever]}
  lever_7: {at: [7, 1], tags: [lever]}
  lever_8: {at: [8, 1], tags: [lever]}

actors:
  thief: {at: [4, -1], speed: 3}

interactions:
  pull:
    roles: [lever]
    steps:
      - {route: thief, to: lever, near: 0.6, face: lever}
      - play: {thief: pull}

player:
  - {do: pull, with: {lever: lever}}

never:
  the safe is open: {var: open}
