# The same pendulum with no geometry given: its mass matrix, potential and losses are all learned.
bodies:
  rig: {kind: abstract, coordinates: [arm1.angle, arm2.angle], position: [3, 3]}
