#include "net/panels.h"

#include "math/dense.h"
#include "math/real.h"

enum { TILE_ROWS = 6, FEWEST_ROWS = ROWS_AT_ONCE };

// Any even number from 4 on is a sum of sixes and fours.
STAGE int tile_rows(int left) {
    return left == FEWEST_ROWS || left == 2 * FEWEST_ROWS ? FEWEST_ROWS : TILE_ROWS;
}

#define LANES (NARROW_PANEL / 2)
#define NAMED(name) name##_narrow
#include "net/panel_products.h"
#undef LANES
#undef NAMED

#define LANES (WIDE_PANEL / 2)
#define NAMED(name) name##_wide
#include "net/panel_products.h"

int best_panel(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl"))
        return WIDE_PANEL;
#endif
    return NARROW_PANEL;
}

void panel_multiply(Panels a, const float *b, float *product) {
    (a.panel == WIDE_PANEL ? multiply_wide : multiply_narrow)(a, b, product);
}

void panel_add_outer(Panels a, const float *b, float *sum) {
    (a.panel == WIDE_PANEL ? add_outer_wide : add_outer_narrow)(a, b, sum);
}
