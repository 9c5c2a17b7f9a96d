// The smallest fit of a network: a cart of 2 kg under a constant 3 N, and a force that is recorded.
#pragma once

// Writes cart.yaml and cart.csv. Use it inside a temporary folder (support/files.h).
void write_cart(int runs, int rows);
