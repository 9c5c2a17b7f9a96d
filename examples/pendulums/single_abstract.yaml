# The same arm with no geometry given.
bodies:
  rig: {kind: abstract, coordinates: [arm1.angle], position: [3]}
