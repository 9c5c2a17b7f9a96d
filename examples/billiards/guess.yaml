# The table of truth.yaml, with its restitution unknown.
dimensions: 2
gravity: 0
contact:
  friction: 0
  restitution: {fit: 0.5}
bodies:
  cue: {kind: particle, shape: &ball {sphere: 0.03}, position: [0.1, 0.5], velocity: [0.3, 0]}
  ball00: {kind: particle, shape: *ball, position: [0.5, 0.5]}
  ball10: {kind: particle, shape: *ball, position: [0.56, 0.479]}
  ball11: {kind: particle, shape: *ball, position: [0.56, 0.539]}
  ball20: {kind: particle, shape: *ball, position: [0.62, 0.458]}
  ball21: {kind: particle, shape: *ball, position: [0.62, 0.518]}
  ball22: {kind: particle, shape: *ball, position: [0.62, 0.578]}
  ball30: {kind: particle, shape: *ball, position: [0.68, 0.437]}
  ball31: {kind: particle, shape: *ball, position: [0.68, 0.497]}
  ball32: {kind: particle, shape: *ball, position: [0.68, 0.557]}
  ball33: {kind: particle, shape: *ball, position: [0.68, 0.617]}
