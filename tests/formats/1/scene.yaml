# A stone falls from 5 m in a gravity of 10, among one of everything else.
gravity: {fit: 10, min: 9, max: 11}
step: 0.005
parameters:
  edge: 0.1
  grip: {fit: 0.3, per: trajectory, values: {a: 0.25}}
materials:
  rubber: {kind: elastic, young: 1.0e+4, poisson: 0.4, damping: 0.001}
bodies:
  floor: {shape: {plane: [0, 0, 1], offset: -1}}
  stone: {kind: particle, shape: {sphere: 0.05}, mass: 0.02, position: [0, 0, 5]}
  arm:
    shape: [{box: [edge, edge, edge]}, {capsule: [0.02, 0.3], position: [0, 0, 0.2]}]
    density: 500
  wheel: {shape: {cylinder: [0.1, 0.02]}, inertia: [1, 1, 2], center: [0, 0, 0], position: [2, 0, 0], orientation: [1, 0, 0, 0], velocity: [1, 0, 0], spin: [0, 0, 1]}
  blob: {kind: soft, shape: {box: 0.1}, nodes: 8, density: 1000, material: rubber, position: [-2, 0, 0]}
contact:
  friction: grip
  restitution: 0.5
  pairs: [{between: [arm, wheel], collide: false}]
joints:
  pin: {kind: hinge, between: [world, arm], at: [[0, 2, 1], [0, 0, 0.3]], axis: [0, 1, 0], angle: 0.5, limits: [-2, 2], damping: 0.01}
markers:
  tip: {body: arm, at: [0, 0, -0.05]}
forces:
  tether: {kind: spring, between: [arm, wheel], stiffness: 5, length: 2}
  air: {kind: drag, of: [wheel], linear: 0.1}
camera: {position: [0, -6, 2], target: [0, 0, 1], fov_degrees: 40}
recording:
  units: mm
  columns: {t: Time, stone.z: {from: height, offset: 4}}
  ignore: [quality]
  table: index.csv
  begin: {column: release}
