# A disk thrown in a unit box.
dimensions: 2
gravity: 9.81
contact:
  friction: 0.2
  restitution: 0.8
bodies:
  floor: {shape: {plane: [0, 1]}}
  ceiling: {shape: {plane: [0, -1], offset: -1}}
  left: {shape: {plane: [1, 0]}}
  right: {shape: {plane: [-1, 0], offset: -1}}
  disk: {shape: {sphere: 0.1}, mass: 0.1, position: [0.25, 0.65], velocity: [0.6, 0.4]}
