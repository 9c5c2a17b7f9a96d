# Three links with no geometry given.
bodies:
  rig: {kind: abstract, coordinates: [j1.angle, j2.angle, j3.angle]}
