# A tossed cube of known mass. Everything else is a rough guess.
gravity: {fit: 9.81}
parameters:
  edge: {fit: 0.1048}
bodies:
  board: {shape: {plane: [0, 0, 1], offset: {fit: 0}}}
  cube: {shape: {box: [edge, edge, edge]}, mass: 0.37, inertia: {fit: 0.0007}}
contact:
  friction: {fit: 0.5}
  restitution: {fit: 0.4}
