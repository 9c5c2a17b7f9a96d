# Three links that hang along -y, 0.3 and 0.25 m from joint to joint. Free swings fix only some
# combinations of their masses, centres and inertias, so the masses are written.
dimensions: 2
bodies:
  upper: {mass: 0.5, center: [0, {fit: -0.15}], inertia: {fit: 0.003}}
  middle: {mass: 0.35, center: [0, {fit: -0.125}], inertia: {fit: 0.003}}
  lower: {mass: 0.2, center: [0, {fit: -0.1}], inertia: {fit: 0.003}}
joints:
  j1: {kind: hinge, between: [world, upper], damping: {fit: 0.001}}
  j2: {kind: hinge, between: [upper, middle], at: [[0, -0.3], [0, 0]], damping: {fit: 0.001}}
  j3: {kind: hinge, between: [middle, lower], at: [[0, -0.25], [0, 0]], damping: {fit: 0.001}}
