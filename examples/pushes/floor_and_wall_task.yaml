duration: 0.6
vary:
  ball.velocity: {}
goals:
  - {of: ball.position, target: [-2, 1.5]}
