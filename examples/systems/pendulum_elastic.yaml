# CP3-e: three balls on rods, which touch only the ground. The first mass sets the scale.
dimensions: 2
gravity: 0
bodies:
  ground: {shape: {plane: [0, 1], offset: -1}}
  a: {kind: particle, shape: {sphere: 0.15}, mass: 0.2, position: [0.35, 0]}
  b: {kind: particle, shape: {sphere: 0.08}, mass: {fit: 0.2}, position: [0.75, 0]}
  c: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.2}, position: [1.1, 0]}
joints:
  first: {kind: rod, between: [world, a], length: 0.35}
  second: {kind: rod, between: [a, b], length: 0.4}
  third: {kind: rod, between: [b, c], length: 0.35}
contact:
  friction: {fit: 0.5}
  restitution: {fit: 0.5}
  pairs:
    - {between: [a, c], collide: false}
forces:
  field: {kind: potential}
