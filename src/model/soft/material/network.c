// A learned material. A few constants give every coefficient of the solid and of the skin. A graph
// network reads the body at rest, and gives each cell and each node a gain on those. Coefficients
// are positive for any weights and never see the motion, so forces stay the derivatives of a
// bounded energy and of a convex dissipation. Features are ratios of lengths and volumes: they do
// not change when the body is turned or scaled, and know of no other body.
#include "model/soft/material.h"

#include "net/graph.h"

enum { NODE_FEATURES = 5, CELL_FEATURES = 3 };

// The logarithms of the largest gains. Contact then stays stiff enough, whatever is learned.
static const double CELL_RANGE = 2, SKIN_RANGE = 1.1;

// An untrained body sags by about one part in this, and its slowest swing loses this much a radian.
static const double FIRMNESS = 30, LOSS_FACTOR = 0.2, GRAVITY = 9.81;

int learned_material_weight_count(NetworkSize size) {
    int width = size.width;
    return FIRST_LAYER_WEIGHT + graph_layer_size(NODE_FEATURES, width) +
           (size.depth - 1) * graph_layer_size(2 * width, width) +
           graph_layer_size(CELL_FEATURES + width, width) + graph_layer_size(width, SOLID_WIDTH) +
           graph_layer_size(width, SKIN_WIDTH);
}

void learned_material_start(NetworkSize size, double density, double length, double stiffness,
                            double *weights) {
    double frequency = 3 * sqrt(FIRMNESS * GRAVITY / length);
    *(MaterialGauge *)weights = (MaterialGauge){0, FIRMNESS * density * GRAVITY * length / 2,
                                                LOSS_FACTOR / frequency, stiffness};
    Random random = random_stream(0, 0);
    weights = graph_layer_draw(&random, NODE_FEATURES, size.width, weights + FIRST_LAYER_WEIGHT);
    for (int round = 1; round < size.depth; round++)
        weights = graph_layer_draw(&random, 2 * size.width, size.width, weights);
    graph_layer_draw(&random, CELL_FEATURES + size.width, size.width, weights);
}

static double bounded_log(double ratio) {
    return log(clamp(ratio, 0.05, 20));
}

static Activations describe_nodes(GraphPass *pass, const SoftBody *soft, Real level) {
    const Lattice *lattice = &soft->lattice;
    Activations nodes = {lattice->node_count, NODE_FEATURES,
                         ARENA_TAKE(pass->arena, double, (NODE_FEATURES * lattice->node_count)),
                         tape_slots(pass->tape, level.slot, NODE_FEATURES * lattice->node_count)};
    for (int i = 0; nodes.values && i < nodes.count; i++) {
        int first = soft->neighbours.starts[i], end = soft->neighbours.starts[i + 1];
        Vec3 lean = vec3(0, 0, 0); // from it to the middle of its neighbours
        for (int k = first; k < end; k++)
            lean = vec3_add_scaled(
                lean, 1.0 / (end - first),
                vec3_sub(lattice->nodes[soft->neighbours.items[k]], lattice->nodes[i]));
        double features[NODE_FEATURES] = {
            level.value, bounded_log(soft->volumes[i] / pow(lattice->spacing, 3)) + 0.7,
            vec3_length(soft->surface.normals[i]) > 0.5 ? 1 : -1,
            3 * smaller(vec3_length(lean) / lattice->spacing, 2) - 1, (end - first) / 3.0 - 3};
        memcpy(&nodes.values[(ptrdiff_t)i * NODE_FEATURES], features, sizeof features);
        if (nodes.slot)
            tape_link_scaled(pass->tape, nodes.slot + i * NODE_FEATURES, level.slot, 1, 1);
    }
    return nodes;
}

// Also lists each cell's corners.
static Activations describe_cells(GraphPass *pass, const SoftBody *soft, Lists *corners) {
    const Lattice *lattice = &soft->lattice;
    *corners = (Lists){ARENA_TAKE(pass->arena, int, lattice->cell_count + 1), *lattice->cells};
    Activations cells = {lattice->cell_count, CELL_FEATURES, NULL, 0};
    if (corners->starts)
        cells.values = ARENA_TAKE(pass->arena, double, (CELL_FEATURES * lattice->cell_count));
    for (int c = 0; cells.values && c <= cells.count; c++)
        corners->starts[c] = 4 * c;
    for (int c = 0; cells.values && c < cells.count; c++) {
        double squares = 0, longest = 0, spacing = lattice->spacing;
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < i; j++) {
                Vec3 edge = vec3_sub(lattice->nodes[lattice->cells[c][i]],
                                     lattice->nodes[lattice->cells[c][j]]);
                squares += vec3_dot(edge, edge) / (spacing * spacing);
                longest = larger(longest, vec3_dot(edge, edge) / (spacing * spacing));
            }
        double volume = soft->elements.weights[c / PACK][c % PACK] / pow(spacing, 3);
        double features[CELL_FEATURES] = {bounded_log(6 * volume), bounded_log(squares / 10),
                                          bounded_log(longest / 3)};
        memcpy(&cells.values[(ptrdiff_t)c * CELL_FEATURES], features, sizeof features);
    }
    return cells;
}

static bool run_network(Tape *tape, const Model *model, Tissue *tissue, Real level) {
    const SoftBody *soft = tissue->soft;
    const SceneMaterial *material = soft->material;
    GraphPass pass = {tape, &tissue->gain_arena,
                      material_weights(material, model->weights) + FIRST_LAYER_WEIGHT,
                      tape && !material->borrowed
                          ? slot_at(model->weight_slot, material->offset + FIRST_LAYER_WEIGHT)
                          : 0};
    uint64_t inputs = hash_numbers(hash_numbers(1, &level.value, 1), pass.weights,
                                   material->weight_count - FIRST_LAYER_WEIGHT);
    Activations cells = {.values = (double *)tissue->fields[0].gains},
                skin = {.values = (double *)tissue->skin.gains};
    if (inputs != tissue->gain_inputs || pass.slot || level.slot) {
        int width = material->size.width;
        Lists corners;
        arena_release(pass.arena, (ArenaMark){0});
        Activations nodes = graph_layer(&pass, describe_nodes(&pass, soft, level), width, 0);
        for (int round = 1; round < material->size.depth; round++)
            nodes = graph_pooling_layer(&pass, nodes, nodes, &soft->neighbours, width);
        cells = describe_cells(&pass, soft, &corners);
        cells = graph_pooling_layer(&pass, cells, nodes, &corners, width);
        cells = graph_layer(&pass, cells, SOLID_WIDTH, CELL_RANGE);
        skin = graph_layer(&pass, nodes, SKIN_WIDTH, SKIN_RANGE);
    }
    tissue->fields[0].gains = cells.values;
    tissue->fields[0].gain_slot = cells.slot;
    tissue->skin.gains = skin.values;
    tissue->skin.gain_slot = skin.slot;
    tissue->gain_inputs = cells.values && skin.values ? inputs : 0;
    return tissue->gain_inputs;
}

// unit * exp(constant)
static Real multiple(Tape *tape, Real unit, Real constant) {
    return real_mul(tape, unit, real_exp(tape, constant));
}

static bool evaluate(Tape *tape, const Model *model, Tissue *tissue) {
    const SceneMaterial *material = tissue->soft->material;
    const MaterialGauge *gauge = material_gauge(material, model->weights);
    Real k[LEARNED_CONSTANTS], *solid = tissue->fields[0].base, *skin = tissue->skin.base;
    for (int c = 0; c < LEARNED_CONSTANTS; c++)
        k[c] = model->numbers[material->numbers[c]];
    Real level = real(0);
    if (tissue->soft->stiffness)
        level =
            real_log(tape, real_times(tape, 1 / gauge->stiffness, tissue_stiffness(model, tissue)));
    Real mu = multiple(tape, real(gauge->modulus),
                       real_add(tape, real_add(tape, k[LEARNED_SHEAR], level),
                                real_mul(tape, k[LEARNED_MODULUS_POWER], level)));
    Real lambda = multiple(tape, mu, k[LEARNED_BULK]);
    Real rubbery =
        real_div(tape, real(1), real_add(tape, real(1), real_exp(tape, k[LEARNED_BLEND])));
    solid[SOLID_RUBBER] = real_mul(tape, rubbery, mu);
    solid[SOLID_BULK] = real_mul(tape, rubbery, lambda);
    solid[SOLID_SHEAR] = real_sub(tape, mu, solid[SOLID_RUBBER]);
    solid[SOLID_TRACE] = real_sub(tape, lambda, solid[SOLID_BULK]);
    solid[SOLID_STIFFENING] = multiple(tape, real_times(tape, 0.2, mu), k[LEARNED_STIFFENING]);
    Real losses = real(material->loses_energy);
    solid[SOLID_SHEAR_VISCOSITY] =
        multiple(tape, real_times(tape, losses.value * gauge->time, mu),
                 real_add(tape, k[LEARNED_SHEAR_VISCOSITY],
                          real_mul(tape, k[LEARNED_VISCOSITY_POWER], level)));
    solid[SOLID_BULK_VISCOSITY] =
        multiple(tape, solid[SOLID_SHEAR_VISCOSITY], k[LEARNED_BULK_VISCOSITY]);
    skin[SKIN_DAMPING] = multiple(tape, losses, k[LEARNED_IMPACT_LOSS]);
    skin[SKIN_FRICTION] = multiple(tape, losses, k[LEARNED_FRICTION]);
    return run_network(tape, model, tissue, level);
}

const MaterialKind MATERIAL_NETWORK = {
    .name = "network",
    .fields = {&FIELD_SOLID},
    .is_learned = true,
    .evaluate = evaluate,
};
