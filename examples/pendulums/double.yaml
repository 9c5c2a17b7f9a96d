# Two arms, each with its angle measured from straight up. The first is 0.1727 m long.
dimensions: 2
bodies:
  upper: {mass: 0.1, center: [0, {fit: 0.1}], inertia: {fit: 0.0005}}
  lower: {mass: 0.14, center: [0, {fit: 0.1}], inertia: {fit: 0.0005}}
joints:
  arm1: {kind: hinge, between: [world, upper], damping: {fit: 0.0001}, friction: {fit: 0.0001}}
  elbow:
    kind: hinge
    between: [upper, lower]
    at: [[0, {fit: 0.1727}], [0, 0]]
    damping: {fit: 0.00001}
    friction: {fit: 0.00001}
recording:
  columns:
    elbow.angle: {from: arm2.angle, minus: arm1.angle}
