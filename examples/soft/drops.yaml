# Three soft shapes, given as points, that are thrown onto a floor alone or together.
materials: {m: {kind: network}}
recording: {unnamed: absent}
bodies:
  floor: {shape: {plane: [0, 0, 1]}}
  cube: {kind: soft, shape: {points: cube.npy, radius: 0.005}, mass: 1.25, material: m}
  bar: {kind: soft, shape: {points: bar.npy, radius: 0.005}, mass: 0.63, material: m}
  ell: {kind: soft, shape: {points: ell.npy, radius: 0.005}, mass: 0.81, material: m}
