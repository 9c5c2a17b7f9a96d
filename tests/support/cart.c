#include "support/cart.h"

#include <math.h>
#include <stdio.h>

#include "support/check.h"
#include "support/files.h"

void write_cart(int runs, int rows) {
    write_text("cart.yaml", "bodies:\n  rig: {kind: abstract, coordinates: [cart.offset], "
                            "losses: false, network: {width: 2, depth: 1}}\n");
    FILE *file = fopen("cart.csv", "w");
    assert_non_null(file);
    fputs("trajectory,t,cart.offset,cart.force\n", file);
    for (int run = 0; run < runs; run++)
        for (int row = 0; row < rows; row++) {
            double t = 0.02 * row, force = 4 * sin(2 * run) - 3;
            fprintf(file, "%d,%g,%.5f,%.5f\n", run, t,
                    0.3 * cos(run) + sin(3 * run) * t + (force + 3) / 2 * t * t / 2, force);
        }
    assert_int_equal(fclose(file), 0);
}
