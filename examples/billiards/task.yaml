# Where to put the cue ball, and how to hit it, so that the rack's far corner reaches a spot.
duration: 3.07
vary:
  cue.position: {min: [0, 0.2], max: [0.3, 0.8]}
  cue.velocity: {min: -1.5, max: 1.5}
goals:
  - {of: ball33.position, target: [0.9, 0.75]}
