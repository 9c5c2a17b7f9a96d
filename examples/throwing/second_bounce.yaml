# The throw whose second bounce is at x = 0.75.
duration: 1.5
vary:
  disk.velocity: {}
  disk.rate: {}
goals:
  - {of: disk.position, target: [0.75, 0.1], time: {impact: [disk, floor], count: 2}}
