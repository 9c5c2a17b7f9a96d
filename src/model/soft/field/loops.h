// The loops of a field that is a sum over its elements. They are inlined into each kind's file,
// together with that kind's own functions of one pack.
#pragma once

#include "math/dense.h"
#include "model/soft/field.h"

// Of eight elements, or of one eight times over; or a tangent or an adjoint of that.
typedef struct {
    Pack33 edges, rates;
    Pack coefficients[MOST_COEFFICIENTS];
} Element;

// Each gives the forces on the ends of the edges, or their derivatives.
typedef Pack33 LocalForce(const Pack *shape, const Element *element, Pack *stiffening);
typedef Pack LocalEnergy(const Pack *shape, const Element *element);
typedef Pack33 LocalPush(const Pack *shape, const Element *element, const Element *tangent);
typedef Element LocalPull(const Pack *shape, const Element *element, Pack33 adjoint);

typedef struct {
    int corners, width, shape_width;
} Layout;

typedef struct {
    const Field *field;
    NodeStates states;
    Quad *forces;
} ForceJob;

STAGE const Pack *pack_shape(const Field *field, Layout layout, int pack) {
    return &field->elements->shapes[(ptrdiff_t)pack * layout.shape_width];
}

STAGE Pack33 first_edges(const Elements *elements, int corners, int pack, const Pack *pairs) {
    Pack33 first = {.x.x = {0}}, second;
    gather_edges(elements, corners, pack, pairs, &first, &second);
    return first;
}

STAGE Element load_pack(const Field *field, Layout layout, NodeStates states, int pack) {
    Element element = {.edges.x.x = {0}};
    gather_edges(field->elements, layout.corners, pack, states, &element.edges, &element.rates);
    for (int c = 0; c < layout.width; c++)
        element.coefficients[c] = field->coefficients[(ptrdiff_t)pack * layout.width + c];
    return element;
}

STAGE double force_loop(const ForceJob *job, Layout layout, int first, int end, LocalForce *local) {
    Pack largest = {0};
    for (int pack = first; pack < end; pack++) {
        Element element = load_pack(job->field, layout, job->states, pack);
        Pack stiffening;
        Pack33 forces = local(pack_shape(job->field, layout, pack), &element, &stiffening);
        scatter_edges(job->field->elements, layout.corners, pack, forces, job->forces);
        largest += pack_positive(stiffening - largest);
    }
    return pack_largest(largest);
}

STAGE double energy_loop(const Field *field, Layout layout, NodeStates states, LocalEnergy *local) {
    Pack sum = {0};
    for (int pack = 0; pack < field->elements->pack_count; pack++) {
        Element element = load_pack(field, layout, states, pack);
        sum += local(pack_shape(field, layout, pack), &element);
    }
    return pack_sum(sum);
}

STAGE Pack coefficient_tangent(const Field *field, Layout layout, PackTangents tape, int index,
                               int c) {
    double weight = field->elements->weights[index / PACK][index % PACK];
    double gain = field->gains ? field->gains[(ptrdiff_t)index * layout.width + c] : 1;
    Pack tangent = weight * gain * *pack_tangent(tape, field->base[c].slot);
    if (field->gain_slot)
        tangent += weight * field->base[c].value *
                   *pack_tangent(tape, field->gain_slot + index * layout.width + c);
    return tangent;
}

STAGE void push_loop(const Field *field, Layout layout, NodeStates states,
                     const FieldTangents *tangents, LocalPush *local) {
    for (int index = 0; index < field->elements->count; index++) {
        int nodes[4], pack = index / PACK, lane = index % PACK;
        for (int k = 0; k < layout.corners; k++)
            nodes[k] = element_node(field->elements, index, k);
        Element element = {.edges = repeat_edges(nodes, layout.corners, states, 0),
                           .rates = repeat_edges(nodes, layout.corners, states, 1)};
        Element tangent = {.edges = tangent_edges(nodes, layout.corners, tangents->positions),
                           .rates = tangent_edges(nodes, layout.corners, tangents->velocities)};
        Pack shape[CELL_SHAPES];
        for (int k = 0; k < layout.shape_width; k++)
            shape[k] = pack_of(pack_shape(field, layout, pack)[k][lane]);
        for (int c = 0; c < layout.width; c++) {
            element.coefficients[c] =
                pack_of(field->coefficients[(ptrdiff_t)pack * layout.width + c][lane]);
            tangent.coefficients[c] = coefficient_tangent(field, layout, tangents->tape, index, c);
        }
        add_tangent_edges(nodes, layout.corners, local(shape, &element, &tangent),
                          tangents->forces);
    }
}

// Passes the adjoints of one pack's coefficients on to its gains, and to the sums for `base`.
STAGE void pull_coefficients(const Field *field, Layout layout, int pack, const Element *adjoint,
                             double *tape, Pack *sums) {
    double weighted[MOST_COEFFICIENTS][PACK], gains[MOST_COEFFICIENTS][PACK] = {0};
    ptrdiff_t first = (ptrdiff_t)pack * PACK * layout.width;
    int lanes = (int)smaller(PACK, field->elements->count - pack * PACK);
    for (int c = 0; c < layout.width; c++)
        *(Pack *)weighted[c] = field->elements->weights[pack] * adjoint->coefficients[c];
    for (int lane = 0; field->gains && lane < lanes; lane++)
        for (int c = 0; c < layout.width; c++)
            gains[c][lane] = field->gains[first + lane * layout.width + c];
    for (int lane = 0; field->gain_slot && lane < lanes; lane++)
        for (int c = 0; c < layout.width; c++)
            tape[field->gain_slot + first + lane * layout.width + c] +=
                weighted[c][lane] * field->base[c].value;
    for (int c = 0; c < layout.width; c++)
        sums[c] += field->gains ? *(Pack *)weighted[c] * *(Pack *)gains[c] : *(Pack *)weighted[c];
}

STAGE void pull_summed(const Field *field, const Pack *sums, double *tape) {
    for (int c = 0; c < field->kind->width; c++)
        if (field->base[c].slot)
            tape[field->base[c].slot] += pack_sum(sums[c]);
}

STAGE void pull_loop(const Field *field, Layout layout, NodeStates states,
                     const FieldAdjoints *adjoints, LocalPull *local) {
    Pack sums[MOST_COEFFICIENTS] = {0};
    for (int pack = 0; pack < field->elements->pack_count; pack++) {
        Element element = load_pack(field, layout, states, pack);
        Element adjoint =
            local(pack_shape(field, layout, pack), &element,
                  first_edges(field->elements, layout.corners, pack, adjoints->forces));
        scatter_edges(field->elements, layout.corners, pack, adjoint.edges, adjoints->positions);
        scatter_edges(field->elements, layout.corners, pack, adjoint.rates, adjoints->velocities);
        if (adjoints->tape)
            pull_coefficients(field, layout, pack, &adjoint, adjoints->tape, sums);
    }
    if (adjoints->tape)
        pull_summed(field, sums, adjoints->tape);
}
