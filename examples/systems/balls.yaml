# BP5: five balls in a box, each pair with its own constants. The first mass sets the scale.
dimensions: 2
gravity: 0
bodies:
  left: {shape: {plane: [1, 0]}}
  right: {shape: {plane: [-1, 0], offset: -1}}
  floor: {shape: {plane: [0, 1]}}
  roof: {shape: {plane: [0, -1], offset: -1}}
  b0: {kind: particle, shape: {sphere: 0.05}, mass: 0.05, position: [0.15, 0.15]}
  b1: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.05}, position: [0.5, 0.2]}
  b2: {kind: particle, shape: {sphere: 0.13}, mass: {fit: 0.05}, position: [0.8, 0.2]}
  b3: {kind: particle, shape: {sphere: 0.15}, mass: {fit: 0.05}, position: [0.25, 0.7]}
  b4: {kind: particle, shape: {sphere: 0.18}, mass: {fit: 0.05}, position: [0.7, 0.7]}
contact:
  friction: {fit: 0.5}
  restitution: {fit: 0.5}
  pairs:
    - {between: [b0, b1], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b0, b2], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b0, b3], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b0, b4], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b1, b2], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b1, b3], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b1, b4], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b2, b3], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b2, b4], friction: {fit: 0.5}, restitution: {fit: 0.5}}
    - {between: [b3, b4], friction: {fit: 0.5}, restitution: {fit: 0.5}}
forces:
  field: {kind: potential}
