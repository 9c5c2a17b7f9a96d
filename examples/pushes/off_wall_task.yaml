duration: 1.0
vary:
  cue.force: {start: [-3.5, 3], rate: 480}
goals:
  - {of: ball.position, target: [0, 0]}
effort: 0.01
