# BP5-e: five balls of one size in a box. They do not spin. The first mass sets the scale.
dimensions: 2
gravity: 0
bodies:
  left: {shape: {plane: [1, 0]}}
  right: {shape: {plane: [-1, 0], offset: -1}}
  floor: {shape: {plane: [0, 1]}}
  roof: {shape: {plane: [0, -1], offset: -1}}
  b0: {kind: particle, shape: {sphere: 0.1}, mass: 0.1, position: [0.15, 0.15]}
  b1: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.1}, position: [0.5, 0.2]}
  b2: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.1}, position: [0.8, 0.2]}
  b3: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.1}, position: [0.25, 0.7]}
  b4: {kind: particle, shape: {sphere: 0.1}, mass: {fit: 0.1}, position: [0.7, 0.7]}
contact:
  friction: {fit: 0.5}
  restitution: {fit: 0.5}
forces:
  field: {kind: potential}
