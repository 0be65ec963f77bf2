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

objects:
  stove:
    at: [1.5, 1.3]
    parts:
      left: {at: [0, 0], approach: [0, 0.7], facing: 180}
      right: {at: [1, 0], approach: [1, 0.7], facing: 180}
    offers:
      dine: {promises: {hunger: 80}}
  sink: {at: [5.5, 1.3]}
  plate: {count: 0}
  table:
    at: [3.5, 3.5]
    parts:
      west: {at: [-0.3, 0], approach: [-0.9, 0], facing: 90}
      east: {at: [0.3, 0], approach: [0.9, 0], facing: 270}
      south: {at: [0, 0.3], approach: [0, 0.9], facing: 180}
  sofa:
    at: [11.5, 4.2]
    parts:
      left: {at: [-0.5, 0], facing: 180}
      right: {at: [0.5, 0], facing: 180}
    offers:
      relax: {satisfies: {boredom: 60}}
  shelf:
    at: [14.3, 1.5]
    offers:
      browse: {satisfies: {boredom: 25}}
  west_bed: &bed
    at: [2.5, 9.2]
    offers:
      sleep: {promises: {tiredness: 100}}
  middle_bed: {<<: *bed, at: [7.5, 9.2]}
  east_bed: {<<: *bed, at: [12.5, 9.2]}
