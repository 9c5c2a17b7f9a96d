# A ball that bounces off a floor and a wall (Zhong, Han and Brikis, arXiv 2207.05060).
dimensions: 2
gravity: 9.8
parameters: {e: 0.92}
contact: {friction: 0, restitution: e}
bodies:
  floor: {shape: {plane: [0, 1]}}
  wall: {shape: {plane: [-1, 0], offset: -1.75}}
  ball: {kind: particle, shape: {sphere: 0.1}, position: [-0.5, 1], velocity: [5, -5]}
