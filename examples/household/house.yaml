# The house, its furniture, and what each piece offers.
level:
  text: |
    ###################
    #......#.......#..#
    #......#.......#..#
    #..............#..#
    #......#.......#..#
    ####/######/####..#
    #..............+..#
    ##+####+####+###..#
    #....#....#....#..#
    #....#....#....#..#
    ###################

doors:
  front: {at: [15.5, 6.5]}

# A part's `approach` is where people stand to use it. Its places are relative to the furniture.
objects:
  stove:
    at: [2, 1.3]
    solid: [2, 0.9, 0.6]
    parts:
      left: {at: [-0.5, 0.9, 0], approach: [-0.5, 0.7], facing: 180}
      right: {at: [0.5, 0.9, 0], approach: [0.5, 0.7], facing: 180}
    offers:
      dine: {promises: {hunger: 80}}
  sink: {at: [6, 1.3], solid: [2, 0.9, 0.6]}
  plate: {count: 0}
  table:
    at: [3.2, 3.3]
    solid: [1.1, 0.75, 1.1]
    parts:
      west: {at: [-0.3, 0.75, 0], approach: [-0.9, 0], facing: 90}
      east: {at: [0.3, 0.75, 0], approach: [0.9, 0], facing: 270}
      south: {at: [0, 0.75, 0.3], approach: [0, 0.9], facing: 180}
  sofa:
    at: [13.8, 4.55]
    facing: 180
    solid: [2, 0.8, 0.9]
    parts:
      left: {at: [0.5, 0.1], approach: [0.5, 0.8], facing: 0}
      right: {at: [-0.5, 0.1], approach: [-0.5, 0.8], facing: 0}
    offers:
      relax: {satisfies: {boredom: 60}}
  shelf:
    at: [14, 1.2]
    solid: [2, 1.8, 0.4]
    offers:
      browse: {satisfies: {boredom: 25}}
  west_bed: &bed
    at: [2, 9.55]
    facing: 180
    solid: [2, 0.5, 0.9]
    parts:
      side: {at: [0, 0], approach: [0, 0.8], facing: 0}
    offers:
      sleep: {promises: {tiredness: 100}}
  middle_bed: {<<: *bed, at: [7, 9.55]}
  east_bed: {<<: *bed, at: [12, 9.55]}
