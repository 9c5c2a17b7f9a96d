# One arm on a bearing, with its angle measured from straight up. Free swings fix only its
# equivalent length, so the mass and the centre are written, and the inertia is learned.
dimensions: 2
bodies:
  link: {mass: 0.15, center: [0, 0.1], inertia: {fit: 0.001}}
joints:
  arm1: {kind: hinge, between: [world, link], damping: {fit: 0.0001}, friction: {fit: 0.0001}}
