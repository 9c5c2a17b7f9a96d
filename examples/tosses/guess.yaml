# A box tossed on a floor. Every {fit: ...} is a rough guess.
parameters:
  gravity: {fit: 9.5}
  friction: {fit: 0.5}
  restitution: {fit: 0.2}
  length: {fit: 0.11}
  width: {fit: 0.09}
  height: {fit: 0.07}
gravity: gravity
contact: {friction: friction, restitution: restitution}
bodies:
  floor:
    shape: {plane: [0, 0, 1]}
  box:
    shape: {box: [length, width, height]}
    mass: 0.3
    position: [0, 0, 0.3]
    velocity: [1, 0, 0]
    spin: [2, 5, 1]
