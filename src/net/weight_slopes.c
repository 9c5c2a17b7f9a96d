// A hidden weight from a to z gives d y / d w = a dy/dz. A slope's follows by the product rule.
#include "math/dense.h"
#include "net/pass.h"

HOT_LOOP void pass_weight_slopes(const Pass *pass, int output, int part, const int *columns,
                                 double *slopes) {
    const LayerPass *last = &pass->layers[pass->network->size.depth];
    int width = pass->network->size.width;
    for (const LayerPass *own = pass->layers; own < last; own++)
        for (int i = 0; i < own->layer.rows; i++, columns++) {
            if (*columns < 0)
                continue;
            double *restrict row = &slopes[*columns];
            double read = own->read[part * own->layer.reads + i], plain = part ? own->read[i] : 0;
#pragma omp simd
            for (int j = 0; j < width; j++)
                row[j] = read * own->sum_pull[j] + plain * own->sum_pull[part * width + j];
        }
    size_t size = (size_t)last->layer.reads * sizeof(double);
    for (int e = 0; e < last->layer.rows; e++)
        if (columns[e] >= 0 && e == output)
            memcpy(&slopes[columns[e]], &last->read[part * last->layer.reads], size);
        else if (columns[e] >= 0)
            memset(&slopes[columns[e]], 0, size);
}
