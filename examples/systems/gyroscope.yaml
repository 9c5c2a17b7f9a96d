# Gyro and Gyro-e: a top on a pivot, whose rim hits a wall. With the field unknown, motion fixes only
# the ratio of its moments about the pivot, so the axial one is written.
gravity: 0
parameters:
  tilt_inertia: {fit: 0.048}
bodies:
  wall: {shape: {plane: [0, 1, 0], offset: -0.33}}
  top: {shape: {cylinder: [0.3, 0.00001]}, mass: 0.1, inertia: [tilt_inertia, tilt_inertia, 0.048]}
joints:
  pivot: {kind: ball, between: [world, top], at: [[0, 0, 0], [0, 0, -0.5]]}
contact:
  friction: {fit: 0.5}
  restitution: {fit: 0.5}
forces:
  field: {kind: potential}
