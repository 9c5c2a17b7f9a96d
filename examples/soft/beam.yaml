# A clamped silicone beam that is let go with a load at its tip. `index.csv` gives each run's load,
# in newtons, and the time of its release.
gravity: 9.80709
materials:
  silicone: {kind: elastic, young: {fit: 1.5e+5}, poisson: 0.499, damping: {fit: 0.001}}
bodies:
  beam:
    kind: soft
    shape: {box: [0.1, 0.03, 0.03]}
    position: [-0.05, 0.015, 0.015]
    nodes: 400
    density: 1070
    material: silicone
    pinned: {max: [-0.05, 1, 1]}
    loads: [{at: [0.05, 0, 0.015], mass: {column: tip_load_N, scale: 0.101967}}]
markers:
  tip1: {body: beam, at: [0.05, 0, 0.021]}
  tip2: {body: beam, at: [0.05, -0.021, 0.009]}
  tip3: {body: beam, at: [0.05, 0.021, -0.009]}
recording: {table: index.csv, begin: {column: release_t}, start: scene, ignore: [base*]}
