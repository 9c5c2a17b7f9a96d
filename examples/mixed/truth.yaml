# An arm knocks a jelly into an open case. This scene makes up the recording.
materials: {jelly: {kind: elastic, young: 1.0e+4, poisson: 0.3, damping: 0.003}}
bodies:
  floor: {shape: {plane: [0, 0, 1]}}
  upper: {shape: {capsule: [0.02, 0.16]}, mass: 0.5}
  lower: {shape: {capsule: [0.025, 0.14]}, mass: 0.5}
  jelly: {kind: soft, shape: {box: 0.1}, nodes: 27, density: 200, material: jelly, position: [0.06, 0, 0.05]}
  case: {kind: latent, shape: {mesh: case.obj}, kinematics: builtin, modes: 1, mass: 0.2, damping: 10,
         position: [0.2, 0, 0]}
joints:
  shoulder: {kind: hinge, between: [world, upper], at: [[0, 0, 0.43], [0, 0, 0.1]], axis: [0, 1, 0],
             angle: 0.7, rate: -3, damping: 0.05}
  elbow: {kind: hinge, between: [upper, lower], at: [[0, 0, -0.1], [0, 0, 0.1]], axis: [0, 1, 0], damping: 0.1}
contact: {friction: 0.2}
camera: {position: [0.05, -0.95, 0.42], target: [0.08, 0, 0.19]}
