# An oblique hit, then a wall (Zhong, Han, Dey and Brikis, arXiv 2305.00092).
dimensions: 2
gravity: 0
contact: {friction: 0, restitution: 1}
bodies:
  wall: {shape: {plane: [0, -1], offset: -1}}
  cue: {kind: particle, shape: {sphere: 0.2}, position: [0.25, -0.3]}
  ball: {kind: particle, shape: {sphere: 0.2}, position: [-0.5, 0.6]}
