# One ball pushed straight into another (Zhong, Han, Dey and Brikis, arXiv 2305.00092).
dimensions: 2
gravity: 0
contact: {friction: 0, restitution: 1}
bodies:
  cue: {kind: particle, shape: {sphere: 0.2}, position: [-2, -2]}
  ball: {kind: particle, shape: {sphere: 0.2}, position: [-1, -1]}
