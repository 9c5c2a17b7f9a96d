// The solid of solid_law.h as a field: its energy, and the derivatives of its force.
#include <float.h>

#include "model/soft/field/loops.h"
#include "model/soft/field/solid_law.h"
#include "model/soft/field/solid_single.h"

#define LAYOUT ((Layout){4, SOLID_WIDTH, CELL_SHAPES})

STAGE Pack33 local_force(const Pack *shape, const Element *element, Pack *stiffening) {
    return cell_forces(shape, element->coefficients, element->edges, element->rates, stiffening);
}

STAGE Pack local_energy(const Pack *shape, const Element *element) {
    const Pack *k = element->coefficients;
    Cell cell = deform(shape, k, element->edges, element->rates);
    return k[SOLID_RUBBER] * (cell.trace - cell.swell) + k[SOLID_SHEAR] * cell.square +
           ((k[SOLID_RUBBER] + k[SOLID_BULK]) * cell.swell * cell.swell +
            k[SOLID_TRACE] * cell.trace * cell.trace +
            k[SOLID_STIFFENING] * cell.square * cell.square +
            crush_modulus(k) * cell.crush * cell.crush +
            k[SOLID_RUBBER] * SWELLING * cell.shrink * cell.shrink) /
               2;
}

STAGE Pack33 local_push(const Pack *shape, const Element *element, const Element *tangent) {
    const Pack *k = element->coefficients, *dk = tangent->coefficients;
    Cell cell = deform(shape, k, element->edges, element->rates);
    Pack33 gradient = to_gradient(shape, tangent->edges);
    Pack33 strain = pack33_symmetric(cell.gradient, gradient);
    Pack33 rate =
        pack33_add_scaled(pack33_symmetric(cell.flow, gradient), pack_of(1),
                          pack33_symmetric(cell.gradient, to_gradient(shape, tangent->rates)));
    Pack modulus = 2 * (dk[SOLID_SHEAR] + dk[SOLID_STIFFENING] * cell.square) +
                   4 * k[SOLID_STIFFENING] * pack33_dot(cell.strain, strain);
    Pack33 second = pack33_add_scaled(respond(k, cell.modulus, strain, rate), pack_of(1),
                                      respond(dk, modulus, cell.strain, cell.rate));
    Pack pressure = cell.bulk * pack33_dot(cell.cofactor, gradient) +
                    (dk[SOLID_RUBBER] + dk[SOLID_BULK]) * cell.swell - dk[SOLID_RUBBER] -
                    crush_modulus(dk) * cell.crush;
    Pack33 stress = pack33_add_scaled(pack33_scale(pressure, cell.cofactor), cell.pressure,
                                      pack33_cofactor_change(cell.gradient, gradient));
    stress = pack33_add_product(stress, gradient, cell.second);
    Pack rubber = dk[SOLID_RUBBER] * (1 - SWELLING * cell.shrink) +
                  shrink_modulus(k, &cell) * pack33_trace(strain);
    return to_forces(
        shape, pack33_add_product(stress, cell.gradient, pack33_add_diagonal(second, rubber)));
}

STAGE Element local_pull(const Pack *shape, const Element *element, Pack33 adjoint) {
    CellAdjoint own =
        cell_pull(shape, element->coefficients, element->edges, element->rates, adjoint);
    Element pulled = {own.edges, own.rates, .coefficients[0] = {0}};
    for (int c = 0; c < SOLID_WIDTH; c++)
        pulled.coefficients[c] = own.coefficients[c];
    return pulled;
}

HOT_LOOP static double force_kernel(const void *job, int first, int end) {
    return force_loop(job, LAYOUT, first, end, local_force);
}

static double force(const Field *field, NodeStates states, int threads, Quad *forces) {
    return elements_run(field->elements, threads, force_kernel, &(ForceJob){field, states, forces});
}

typedef float Singles __attribute__((vector_size(PACK * sizeof(float)), aligned(sizeof(float))));
typedef float Sum __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float))));

// The field's scratch holds the sums, and after them the rounded states.
STAGE SingleJob round_states(const Field *field, NodeStates states) {
    ptrdiff_t count = field->body->lattice.node_count;
    float *sums = (float *)field->scratch, *rounded = sums + SINGLE_SUM * count;
    for (ptrdiff_t i = 0; i < count; i++) {
        ((Singles *)rounded)[i] = __builtin_convertvector(states[i] - states[count / 2], Singles);
        *(Singles *)&sums[SINGLE_SUM * i] = (Singles){0};
    }
    return (SingleJob){field->elements->writes, field->elements->reads, field->singles, rounded,
                       sums};
}

STAGE Quad sum_of(const SingleJob *job, ptrdiff_t node, int half) {
    return __builtin_convertvector(((Sum *)&job->sums[SINGLE_SUM * node])[half], Quad);
}

// Rounding leaves a trace of net force, which is taken out.
HOT_LOOP static double single_force(const Field *field, NodeStates states, int threads,
                                    Quad *forces) {
    ptrdiff_t count = field->body->lattice.node_count;
    SingleJob job = round_states(field, states);
    double stiffening = elements_run(field->elements, threads, solid_single_kernel, &job);
    Quad net = {0};
    for (ptrdiff_t i = 0; i < count; i++)
        net += sum_of(&job, i, 0);
    net /= (double)count;
    for (ptrdiff_t i = 0; i < count; i++)
        forces[i] += sum_of(&job, i, 0) - net;
    return stiffening;
}

static double energy(const Field *field, NodeStates states) {
    return energy_loop(field, LAYOUT, states, local_energy);
}

HOT_LOOP static void push(const Field *field, NodeStates states, const FieldTangents *tangents) {
    push_loop(field, LAYOUT, states, tangents, local_push);
}

HOT_LOOP static void pull(const Field *field, NodeStates states, const FieldAdjoints *adjoints) {
    pull_loop(field, LAYOUT, states, adjoints, local_pull);
}

// The adjoints are scaled into the range of single precision, and back.
HOT_LOOP static void single_pull(const Field *field, NodeStates states,
                                 const FieldAdjoints *adjoints) {
    ptrdiff_t count = field->body->lattice.node_count;
    SingleJob job = round_states(field, states);
    Singles *by_forces = (Singles *)job.states + count, by_coefficients[SOLID_WIDTH];
    double scale = DBL_MIN;
    for (ptrdiff_t i = 0; i < count; i++)
        scale += (fabs(adjoints->forces[i][0]) + fabs(adjoints->forces[i][1]) +
                  fabs(adjoints->forces[i][2]));
    for (ptrdiff_t i = 0; i < count; i++)
        by_forces[i] = __builtin_convertvector(adjoints->forces[i] * (1 / scale), Singles);
    Pack sums[MOST_COEFFICIENTS] = {0};
    for (int pack = 0; pack < field->elements->pack_count; pack++) {
        Element adjoint;
        solid_single_pull(&job, pack, (const float *)by_forces, (float *)by_coefficients);
        for (int c = 0; c < SOLID_WIDTH; c++)
            adjoint.coefficients[c] = scale * __builtin_convertvector(by_coefficients[c], Pack);
        pull_coefficients(field, LAYOUT, pack, &adjoint, adjoints->tape, sums);
    }
    pull_summed(field, sums, adjoints->tape);
    for (ptrdiff_t i = 0; i < count; i++) {
        adjoints->positions[i] += scale * sum_of(&job, i, 0);
        adjoints->velocities[i] += scale * sum_of(&job, i, 1);
    }
}

// Small-strain elasticity, carried along by F: with g the slopes of the corners' hat functions,
//   block(i, j) = mu (g_i . g_j) F F' + mu (F g_j)(F g_i)' + lambda (F g_i)(F g_j)'.
static void stiffen_cell(const Field *field, NodeStates states, int index, double mu, double lambda,
                         const NodeMatrix *matrix) {
    const Pack *b = pack_shape(field, LAYOUT, index / PACK);
    int nodes[4], lane = index % PACK;
    Vec3 slopes[4] = {{0, 0, 0},
                      {b[CELL_XX][lane], b[CELL_XY][lane], b[CELL_XZ][lane]},
                      {0, b[CELL_YY][lane], b[CELL_YZ][lane]},
                      {0, 0, b[CELL_ZZ][lane]}},
         carried[4];
    slopes[0] = vec3_scale(-1, vec3_add(slopes[1], vec3_add(slopes[2], slopes[3])));
    Mat3 gradient = {0}, square = {0};
    for (int i = 0; i < 4; i++) {
        nodes[i] = element_node(field->elements, index, i);
        mat3_add_outer(&gradient, 1,
                       vec3_sub(state_position(states, nodes[i]), state_position(states, nodes[0])),
                       slopes[i]);
    }
    for (int i = 0; i < 3; i++)
        mat3_add_outer(&square, 1, mat3_column(&gradient, i), mat3_column(&gradient, i));
    for (int i = 0; i < 4; i++)
        carried[i] = mat3_apply(&gradient, slopes[i]);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j <= i; j++) {
            Mat3 block;
            for (int k = 0; k < 9; k++)
                block.at[k / 3][k % 3] =
                    mu * vec3_dot(slopes[i], slopes[j]) * square.at[k / 3][k % 3];
            mat3_add_outer(&block, mu, carried[j], carried[i]);
            mat3_add_outer(&block, lambda, carried[i], carried[j]);
            node_matrix_add(matrix, nodes[i], nodes[j], &block);
        }
}

static void stiffen(const Field *field, NodeStates states, double span, const NodeMatrix *matrix) {
    for (int index = 0; index < field->elements->count; index++) {
        const Pack *k = &field->coefficients[(ptrdiff_t)(index / PACK) * SOLID_WIDTH];
        Pack mu = span * (span * (k[SOLID_RUBBER] + k[SOLID_SHEAR]) + k[SOLID_SHEAR_VISCOSITY]);
        Pack lambda = span * (span * (k[SOLID_BULK] + k[SOLID_TRACE]) + k[SOLID_BULK_VISCOSITY]);
        stiffen_cell(field, states, index, mu[index % PACK], lambda[index % PACK], matrix);
    }
}

const FieldKind FIELD_SOLID = {
    .width = SOLID_WIDTH,
    .reach = 1,
    .force = force,
    .single_force = single_force,
    .single_pull = single_pull,
    .energy = energy,
    .push = push,
    .pull = pull,
    .stiffen = stiffen,
};
