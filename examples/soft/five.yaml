# Five bodies of a material that was fitted with drops.yaml, thrown together.
materials: {m: {from: network.fitted.yaml}}
bodies:
  floor: {shape: {plane: [0, 0, 1]}}
  a: {kind: soft, material: m, nodes: 128, density: 156, shape: {box: 0.2}, position: [0, 0, 0.15], spin: [1, 2, 0]}
  b: {kind: soft, material: m, nodes: 128, density: 156, shape: {sphere: 0.125}, position: [0.35, 0, 0.3], velocity: [-1, 0, 0]}
  c: {kind: soft, material: m, nodes: 128, density: 156, shape: {box: [0.35, 0.15, 0.15]}, position: [0, 0.05, 0.45], spin: [0, 1, 2]}
  d: {kind: soft, material: m, nodes: 128, density: 156, shape: {cylinder: [0.11, 0.2]}, position: [-0.35, 0.05, 0.3], velocity: [1, 0, 0]}
  e: {kind: soft, material: m, nodes: 128, density: 156, shape: {box: 0.2}, position: [0, -0.4, 0.3], velocity: [0, 1, 0], spin: [2, 0, 1]}
