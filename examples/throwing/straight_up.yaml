# The spin that makes the disk bounce straight up.
duration: 1.0
vary:
  disk.rate: {}
goals:
  - {of: disk.velocity, target: [0, null], time: {impact: [disk, floor]}}
