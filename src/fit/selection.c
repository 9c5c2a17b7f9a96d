#include "fit/selection.h"

#include "model/learned.h"

enum { USUAL_COLUMNS = 1200 };

static int row_count(const Network *network) {
    int count = 0;
    for (int l = 0; l <= network->size.depth; l++)
        count += network_layer(network, l).rows;
    return count;
}

bool selection_create(Arena *arena, const Scene *scene, uint64_t seed, WeightSelection *selection) {
    *selection = (WeightSelection){.indices = ARENA_TAKE(arena, int, scene->weight_count),
                                   .spreads = ARENA_TAKE(arena, double, scene->weight_count),
                                   .firsts = ARENA_TAKE(arena, int, scene->network_count + 1),
                                   .rows = ARENA_TAKE(arena, int *, scene->network_count),
                                   .random = random_stream(seed, 0)};
    bool created = selection->indices && selection->spreads && selection->firsts && selection->rows;
    for (int k = 0; created && k < scene->network_count; k++) {
        selection->rows[k] = ARENA_TAKE(arena, int, row_count(&scene->networks[k]));
        created = selection->rows[k];
    }
    return created;
}

// The chances of a row being drawn: one of a hidden layer, and one of the last.
typedef struct {
    double hidden, last;
} Chances;

static void draw_rows(const Network *network, int index, Chances chances,
                      WeightSelection *selection) {
    int *row = selection->rows[index];
    double due = random_uniform(&selection->random, 0, 1);
    selection->firsts[index] = selection->count;
    for (int l = 0; l <= network->size.depth; l++) {
        Layer layer = network_layer(network, l);
        for (int i = 0; i < layer.rows; i++, row++) {
            due += l < network->size.depth ? chances.hidden : chances.last;
            *row = due >= 1 ? selection->count - selection->firsts[index] : -1;
            due -= due >= 1;
            for (int j = 0; *row >= 0 && j < layer.columns; j++) {
                selection->indices[selection->count] = layer.offset + i * layer.columns + j;
                selection->spreads[selection->count++] = network->spread;
            }
        }
    }
}

static bool is_active(const Scene *scene, const double *weights, int network) {
    for (const Learned *learned = scene->learned; learned < scene->learned + scene->learned_count;
         learned++)
        for (int role = 0; role < NET_ROLES; role++)
            if (learned->networks[role] == network)
                return learned_gauge(learned, weights)->stage == STAGE_ACTIVE;
    return false;
}

void selection_draw(const Scene *scene, const double *weights, WeightSelection *selection) {
    double all = 0, last = 0;
    for (int k = 0; k < scene->network_count; k++) {
        Layer layer = network_layer(&scene->networks[k], scene->networks[k].size.depth);
        all += is_active(scene, weights, k) * network_weight_count(&scene->networks[k]);
        last += is_active(scene, weights, k) * layer.rows * layer.columns;
    }
    Chances chances = {1, 1};
    all = selection->takes_hidden ? all : last;
    if (all > USUAL_COLUMNS) {
        chances.last = smaller(1, 0.6 * USUAL_COLUMNS / last);
        chances.hidden = smaller(1, (USUAL_COLUMNS - chances.last * last) / larger(all - last, 1));
    }
    chances.hidden *= selection->takes_hidden;
    selection->count = 0;
    for (int k = 0; k < scene->network_count; k++)
        draw_rows(&scene->networks[k], k, is_active(scene, weights, k) ? chances : (Chances){0, 0},
                  selection);
    selection->firsts[scene->network_count] = selection->count;
}

double prior_cost(const Unknowns *unknowns) {
    double cost = 0;
    for (int k = 0; k < selected_count(unknowns); k++) {
        double size =
            unknowns->weights[unknowns->selection->indices[k]] / unknowns->selection->spreads[k];
        cost += size * size;
    }
    return cost;
}
