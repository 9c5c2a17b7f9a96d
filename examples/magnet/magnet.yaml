# A double pendulum that bounces on a floor, in an unknown field: gravity, and a magnet somewhere.
dimensions: 2
gravity: 0
bodies:
  floor: {shape: {plane: [0, 1], offset: -0.8}}
  a: {kind: particle, shape: {sphere: 0.05}, mass: 0.3, position: [0.5, 0]}
  b: {kind: particle, shape: {sphere: 0.05}, mass: {fit: 0.3}, position: [0.9, 0]}
joints:
  upper: {kind: rod, between: [world, a], length: 0.5}
  lower: {kind: rod, between: [a, b], length: 0.4}
contact: {friction: 0, restitution: {fit: 0.5}}
forces:
  field: {kind: potential, of: [a, b]}
