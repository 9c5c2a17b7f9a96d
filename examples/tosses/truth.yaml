# The world that make_tosses records. It appends each toss's start state to the last body.
parameters:
  gravity: 9.81
  friction: 0.3
  restitution: 0.35
  length: 0.12
  width: 0.085
  height: 0.06
gravity: gravity
contact: {friction: friction, restitution: restitution}
bodies:
  floor:
    shape: {plane: [0, 0, 1]}
  box:
    shape: {box: [length, width, height]}
    mass: 0.3
