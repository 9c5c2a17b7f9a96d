# Two blocks on a hinge, thrown onto a board. The first mass sets the scale.
gravity: {fit: 9.81}
parameters:
  long: {fit: 0.1, min: 0.085, max: 0.115}
  wide: {fit: 0.05, min: 0.04, max: 0.06}
  high: {fit: 0.05, min: 0.04, max: 0.06}
  roll: {fit: 0.00012}
  tumble: {fit: 0.0003}
  center: {fit: 0}
bodies:
  board: {shape: {plane: [0, 0, 1], offset: {fit: 0}}}
  link1:
    shape: {box: [long, wide, high]}
    mass: 0.3
    center: [center, 0, 0]
    inertia: [roll, tumble, tumble]
    position: [0, 0, 0.2]
  link2:
    shape: {box: [long, wide, high]}
    mass: {fit: 0.3}
    center: [center, 0, 0]
    inertia: [roll, tumble, tumble]
joints:
  hinge:
    kind: hinge
    between: [link1, link2]
    at: [[-0.035, 0.06, 0], [-0.035, 0, 0]]
    axis: [0, 1, 0]
    damping: {fit: 0.00001}
    friction: {fit: 0.0001}
contact:
  friction: {fit: 0.3}
  restitution: {fit: 0.2}
