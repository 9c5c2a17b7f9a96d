# How hard must the arm swing to push the case 10 cm?
duration: 0.5
vary:
  shoulder.rate: {min: -8, max: 0}
goals:
  - {of: case.x, target: 0.3}
