bodies:
  rig: {kind: abstract, coordinates: [cart.offset], losses: false, network: {width: 2, depth: 1}}
weights: {file: fitted.weights.npz, id: w262cbef0fd7}
