# The double pendulum in Hamiltonian form, in which a network gives the inverse of the mass matrix.
bodies:
  rig: {kind: abstract, form: hamiltonian, coordinates: [arm1.angle, arm2.angle], position: [3, 3]}
