# The box of truth.yaml, with gravity and the contact unknown.
dimensions: 2
gravity: {fit: 9.5}
contact:
  friction: {fit: 0.4}
  restitution: {fit: 0.6}
bodies:
  floor: {shape: {plane: [0, 1]}}
  ceiling: {shape: {plane: [0, -1], offset: -1}}
  left: {shape: {plane: [1, 0]}}
  right: {shape: {plane: [-1, 0], offset: -1}}
  disk: {shape: {sphere: 0.1}, mass: 0.1, position: [0.25, 0.65], velocity: [0.6, 0.4]}
