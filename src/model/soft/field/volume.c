// The energy of each node's volume W, a quarter of that of its cells:
//   V = stiffness (W - rest)^2 / (2 rest),  R = damping (dW/dt)^2 / (2 rest).
// There are far fewer nodes than cells, so a nearly incompressible solid can still bend: it does
// not lock (Bonet and Burton 1998). A cell gives each of its nodes det(edges) / 24.
#include "model/soft/field/loops.h"

static const double SHARE = 1.0 / 24;

// The scratch memory: a Pack for each node, and then a Swelling for each.
typedef struct {
    double strain, rate; // (W - rest) / rest and its rate; at first W and its rate
    double pressure;
    double pulled; // the adjoint of the pressure, over the rest volume
} Swelling;

static Swelling *swellings_of(const Field *field) {
    return (Swelling *)&field->scratch[field->body->lattice.node_count];
}

STAGE Pack sum_corners(const Field *field, int pack, size_t member) {
    const char *first = (const char *)swellings_of(field) + member;
    Pack sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        const int *at = elements_corner(field->elements, pack, corner);
        double own[PACK];
        for (int lane = 0; lane < PACK; lane++)
            own[lane] = *(const double *)(first + (size_t)at[lane] * sizeof(Swelling));
        sum += (Pack){own[0], own[1], own[2], own[3], own[4], own[5], own[6], own[7]};
    }
    return pack_where(field->elements->weights[pack] - 1e-300, SHARE * sum);
}

// Adds to `strain` and `rate` or, with `adjoints`, takes from `pulled` too.
STAGE void measure_packs(const Field *field, NodeStates states, const Pack *adjoints, int first,
                         int end) {
    const Elements *elements = field->elements;
    Swelling *swellings = swellings_of(field);
    for (int pack = first; pack < end; pack++) {
        Pack33 edges, rates;
        gather_edges(elements, 4, pack, states, &edges, &rates);
        Pack33 slope = pack33_scale(pack_where(elements->weights[pack] - 1e-300, pack_of(SHARE)),
                                    pack33_cofactor(edges));
        Pack volume = pack3_dot(edges.x, slope.x);
        Pack rate = pack33_dot(slope, rates);
        Pack pulled =
            adjoints ? -pack33_dot(slope, first_edges(elements, 4, pack, adjoints)) : (Pack){0};
        for (int lane = 0; lane < PACK; lane++) {
            Quad own = {volume[lane], rate[lane], 0, pulled[lane]};
            for (int corner = 0; corner < 4; corner++)
                *(Quad *)&swellings[elements_corner(elements, pack, corner)[lane]] += own;
        }
    }
}

HOT_LOOP static double measure_kernel(const void *argument, int first, int end) {
    const ForceJob *job = argument;
    measure_packs(job->field, job->states, NULL, first, end);
    return 0;
}

// A pinned node has no term: it would add a constraint and no freedom, and the clamp would lock.
STAGE double inverse_volume(const Field *field, int node) {
    return field->body->pinned && field->body->pinned[node] ? 0 : 1 / field->body->volumes[node];
}

static void clear(const Field *field) {
    memset(swellings_of(field), 0, (size_t)field->body->lattice.node_count * sizeof(Swelling));
}

static void find_pressures(const Field *field) {
    Swelling *own = swellings_of(field);
    for (int i = 0; i < field->body->lattice.node_count; i++, own++) {
        double inverse = inverse_volume(field, i);
        *own = (Swelling){(own->strain - field->body->volumes[i]) * inverse, own->rate * inverse, 0,
                          own->pulled * inverse};
        own->pressure = field->base[FIELD_STIFFNESS].value * own->strain +
                        field->base[FIELD_DAMPING].value * own->rate;
    }
}

static void measure(const Field *field, NodeStates states, int threads) {
    clear(field);
    elements_run(field->elements, threads, measure_kernel, &(ForceJob){field, states, NULL});
    find_pressures(field);
}

HOT_LOOP static double force_kernel(const void *argument, int first, int end) {
    const ForceJob *job = argument;
    for (int pack = first; pack < end; pack++) {
        Pack33 slope = pack33_cofactor(first_edges(job->field->elements, 4, pack, job->states));
        Pack pressure = sum_corners(job->field, pack, offsetof(Swelling, pressure));
        scatter_edges(job->field->elements, 4, pack, pack33_scale(-pressure, slope), job->forces);
    }
    return 1; // the solid that goes with it tells of stretch
}

static double force(const Field *field, NodeStates states, int threads, Quad *forces) {
    measure(field, states, threads);
    return elements_run(field->elements, threads, force_kernel, &(ForceJob){field, states, forces});
}

static double energy(const Field *field, NodeStates states) {
    measure(field, states, 1);
    double sum = 0;
    for (int i = 0; i < field->body->lattice.node_count; i++)
        sum += field->body->volumes[i] * pow(swellings_of(field)[i].strain, 2);
    return field->base[FIELD_STIFFNESS].value * sum / 2;
}

HOT_LOOP static void push(const Field *field, NodeStates states, const FieldTangents *tangents) {
    const Lattice *lattice = &field->body->lattice;
    const Swelling *swellings = swellings_of(field);
    double stiffness = field->base[FIELD_STIFFNESS].value,
           damping = field->base[FIELD_DAMPING].value;
    Pack *pressures = memset(field->scratch, 0, (size_t)lattice->node_count * sizeof(Pack));
    measure(field, states, 1);
    for (int cell = 0; cell < lattice->cell_count; cell++) {
        const int *nodes = lattice->cells[cell];
        Pack33 edges = repeat_edges(nodes, 4, states, 0), slope = pack33_cofactor(edges);
        Pack33 by_edges =
            pack33_add_scaled(pack33_scale(pack_of(stiffness), slope), pack_of(damping),
                              pack33_cofactor_change(edges, repeat_edges(nodes, 4, states, 1)));
        Pack change = pack33_dot(by_edges, tangent_edges(nodes, 4, tangents->positions)) +
                      damping * pack33_dot(slope, tangent_edges(nodes, 4, tangents->velocities));
        for (int k = 0; k < 4; k++)
            pressures[nodes[k]] += change;
    }
    for (int i = 0; i < lattice->node_count; i++)
        pressures[i] =
            pressures[i] * (SHARE * inverse_volume(field, i)) +
            swellings[i].strain * *pack_tangent(tangents->tape, field->base[FIELD_STIFFNESS].slot) +
            swellings[i].rate * *pack_tangent(tangents->tape, field->base[FIELD_DAMPING].slot);
    for (int cell = 0; cell < lattice->cell_count; cell++) {
        const int *nodes = lattice->cells[cell];
        Pack change = {0};
        double pressure = 0;
        for (int k = 0; k < 4; k++) {
            change -= SHARE * pressures[nodes[k]];
            pressure -= SHARE * swellings[nodes[k]].pressure;
        }
        Pack33 edges = repeat_edges(nodes, 4, states, 0);
        Pack33 turn = pack33_cofactor_change(edges, tangent_edges(nodes, 4, tangents->positions));
        add_tangent_edges(nodes, 4,
                          pack33_add_scaled(pack33_scale(change, pack33_cofactor(edges)),
                                            pack_of(pressure), turn),
                          tangents->forces);
    }
}

static void pull_base(const Field *field, double *tape) {
    const Swelling *own = swellings_of(field);
    double sums[2] = {0};
    for (int i = 0; i < field->body->lattice.node_count; i++, own++) {
        sums[FIELD_STIFFNESS] += field->body->volumes[i] * own->pulled * own->strain;
        sums[FIELD_DAMPING] += field->body->volumes[i] * own->pulled * own->rate;
    }
    for (int c = 0; c < 2; c++)
        if (field->base[c].slot)
            tape[field->base[c].slot] += sums[c];
}

HOT_LOOP static void pull(const Field *field, NodeStates states, const FieldAdjoints *adjoints) {
    const Elements *elements = field->elements;
    clear(field);
    measure_packs(field, states, adjoints->forces, 0, elements->pack_count);
    find_pressures(field);
    if (adjoints->tape)
        pull_base(field, adjoints->tape);
    for (int pack = 0; pack < elements->pack_count; pack++) {
        Pack pressure = sum_corners(field, pack, offsetof(Swelling, pressure));
        Pack pulled = sum_corners(field, pack, offsetof(Swelling, pulled));
        Pack volume = field->base[FIELD_STIFFNESS].value * pulled,
             rate = field->base[FIELD_DAMPING].value * pulled;
        Pack33 edges, rates;
        gather_edges(elements, 4, pack, states, &edges, &rates);
        Pack33 slope = pack33_cofactor(edges);
        Pack33 along = pack33_add_scaled(pack33_scale(rate, rates), -pressure,
                                         first_edges(elements, 4, pack, adjoints->forces));
        scatter_edges(elements, 4, pack,
                      pack33_add_scaled(pack33_cofactor_change(edges, along), volume, slope),
                      adjoints->positions);
        scatter_edges(elements, 4, pack, pack33_scale(rate, slope), adjoints->velocities);
    }
}

// The slopes of one node's volume by its own place and its neighbours'.
static void find_slopes(const SoftBody *body, NodeStates states, int node, Vec3 *slopes) {
    slopes[node] = vec3(0, 0, 0);
    for (int k = body->neighbours.starts[node]; k < body->neighbours.starts[node + 1]; k++)
        slopes[body->neighbours.items[k]] = vec3(0, 0, 0);
    for (int k = body->node_cells.starts[node]; k < body->node_cells.starts[node + 1]; k++) {
        const int *nodes = body->lattice.cells[body->node_cells.items[k]];
        for (int c = 0; c < 3; c++) {
            Vec3 slope = vec3_cross(vec3_sub(state_position(states, nodes[1 + (c + 1) % 3]),
                                             state_position(states, nodes[0])),
                                    vec3_sub(state_position(states, nodes[1 + (c + 2) % 3]),
                                             state_position(states, nodes[0])));
            slopes[nodes[1 + c]] = vec3_add_scaled(slopes[nodes[1 + c]], SHARE, slope);
            slopes[nodes[0]] = vec3_add_scaled(slopes[nodes[0]], -SHARE, slope);
        }
    }
}

static void stiffen(const Field *field, NodeStates states, double span, const NodeMatrix *matrix) {
    const Lists *near = &field->body->neighbours;
    Vec3 *slopes = (Vec3 *)field->scratch;
    double modulus =
        span * (span * field->base[FIELD_STIFFNESS].value + field->base[FIELD_DAMPING].value);
    for (int node = 0; node < field->body->lattice.node_count; node++) {
        find_slopes(field->body, states, node, slopes);
        int first = near->starts[node], end = near->starts[node + 1]; // `end` stands for the node
        for (int i = first; i <= end; i++)
            for (int j = first; j <= i; j++) {
                int a = i < end ? near->items[i] : node, b = j < end ? near->items[j] : node;
                Mat3 block = {0};
                mat3_add_outer(&block, modulus * inverse_volume(field, node), slopes[a], slopes[b]);
                node_matrix_add(matrix, a, b, &block);
            }
    }
}

const FieldKind FIELD_VOLUME = {
    .width = 2,
    .reach = 2,
    .force = force,
    .energy = energy,
    .push = push,
    .pull = pull,
    .stiffen = stiffen,
};
