// The batched kernels against finite differences of the plain network, in double precision.
#include "net/batch.h"
#include "net/pass.h"
#include "support/check.h"

enum { INPUTS = 19, POINTS = 9, CELLS = POINTS * INPUTS }; // neither fills a panel or a tile

typedef struct {
    Arena arena;
    Network network;
    Pass pass;
    double *weights, points[CELLS], pulls[CELLS];
    int count; // of the scales and the weights
} Case;

static void case_create(Case *own, NetworkSize size, bool skips) {
    static InputKind kinds[INPUTS];
    for (int k = 0; k < INPUTS; k++)
        kinds[k] = INPUT_LENGTH;
    *own = (Case){.network = {.size = size, 1, skips, .offset = INPUTS * SCALE_NUMBERS}};
    assert_true(features_create(&own->arena, kinds, INPUTS, 0, &own->network.features) &&
                pass_create(&own->arena, &own->network, 0, &own->pass));
    own->count = own->network.offset + network_weight_count(&own->network);
    own->weights = ARENA_NEW(&own->arena, double, own->count);
    Random random = random_stream(1, 0);
    for (int k = 0; k < own->count; k++)
        own->weights[k] = (float)(0.3 * random_normal(&random));
    for (int k = 0; k < INPUTS; k++)
        ((Scale *)own->weights)[k] = (Scale){.spread = 1};
    for (int k = 0; k < CELLS; k++) {
        own->points[k] = (float)random_normal(&random);
        own->pulls[k] = (float)random_normal(&random);
    }
    own->points[0] = 300; // it saturates the first layer
}

static double sum_of_outputs(Case *own) {
    double sum = 0;
    pass_use_weights(&own->pass, own->weights);
    for (int k = 0; k < POINTS; k++) {
        pass_evaluate(&own->pass, &own->points[k * INPUTS], 0);
        sum += own->pass.outputs[0];
    }
    return sum;
}

static double pulled_slopes(Case *own) {
    double sum = 0;
    pass_use_weights(&own->pass, own->weights);
    for (int k = 0; k < CELLS; k++) {
        pass_evaluate(&own->pass, &own->points[k - k % INPUTS], 1);
        sum += own->pulls[k] * own->pass.outputs[1 + k % INPUTS];
    }
    return sum;
}

static void check_slope(double slope, double (*function)(Case *), Case *own, double *number) {
    const double step = 1e-6;
    double at = *number;
    *number = at + step;
    double difference = function(own);
    *number = at - step;
    difference = (difference - function(own)) / (2 * step);
    *number = at;
    assert_near(slope, difference, 2e-4 * (1 + fabs(difference)));
}

static void check_case(NetworkSize size, bool skips, int panel) {
    Case own;
    case_create(&own, size, skips);
    Packed packed;
    NetBatch batch;
    float points[CELLS], pulls[CELLS], slopes[CELLS], by_points[CELLS];
    for (int k = 0; k < CELLS; k++) {
        points[k] = (float)own.points[k];
        pulls[k] = (float)own.pulls[k];
    }
    assert_true(packed_create(&own.arena, &own.network, panel, &packed));
    packed_load(&packed, own.weights);
    float *by_packed = ARENA_LINES(&own.arena, float, packed.count);
    double *by_weights = ARENA_NEW(&own.arena, double, own.count);
    memset(by_packed, 0, (size_t)packed.count * sizeof(float));
    assert_true(batch_slopes(&own.arena, &packed, points, POINTS, &batch, slopes) &&
                batch_pull(&own.arena, &batch, pulls, by_packed, by_points));
    packed_store(&packed, by_packed, by_weights);
    for (int k = 0; k < CELLS; k += 4) {
        check_slope(slopes[k], sum_of_outputs, &own, &own.points[k]);
        check_slope(by_points[k], pulled_slopes, &own, &own.points[k]);
    }
    for (int l = 0; l <= size.depth; l++) { // from the biases back, through every row
        Layer layer = network_layer(&own.network, l);
        for (int k = layer.rows * layer.columns - 1; k >= 0; k -= l < size.depth ? 29 : 3)
            check_slope(by_weights[layer.offset + k], pulled_slopes, &own,
                        &own.weights[layer.offset + k]);
    }
    arena_free(&own.arena);
}

static void derivatives_match_differences(void **state) {
    (void)state;
    for (int panel = NARROW_PANEL; panel <= WIDE_PANEL; panel *= 2) {
        check_case((NetworkSize){37, 3, UNITS_TANH}, false, panel);
        check_case((NetworkSize){32, 2, UNITS_ROOT}, true, panel);
        check_case((NetworkSize){5, 1, UNITS_ROOT}, true, panel);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(derivatives_match_differences)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
