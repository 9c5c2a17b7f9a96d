// A spring and a damper on each link: V = stiffness (L - length)^2 / 2, R = damping (dL/dt)^2 / 2.
#include "model/soft/field/loops.h"

#define LAYOUT ((Layout){2, 2, 1})

typedef struct {
    Pack3 along;
    Pack inverse_length, stretch, rate, tension;
} Spring;

STAGE Spring measure(const Pack *shape, const Element *element) {
    Pack length = pack_sqrt(pack3_dot(element->edges.x, element->edges.x) + 1e-100);
    Spring spring = {.inverse_length = 1 / length, .stretch = length - shape[0]};
    spring.along = pack3_scale(spring.inverse_length, element->edges.x);
    spring.rate = pack3_dot(spring.along, element->rates.x);
    spring.tension = element->coefficients[FIELD_STIFFNESS] * spring.stretch +
                     element->coefficients[FIELD_DAMPING] * spring.rate;
    return spring;
}

// How the direction changes with the edge.
STAGE Pack3 swing(const Spring *spring, Pack3 edge) {
    return pack3_scale(spring->inverse_length,
                       pack3_add_scaled(edge, -pack3_dot(spring->along, edge), spring->along));
}

STAGE Pack33 local_force(const Pack *shape, const Element *element, Pack *stiffening) {
    Spring spring = measure(shape, element);
    *stiffening = pack_of(1);
    return (Pack33){.x = pack3_scale(-spring.tension, spring.along)};
}

STAGE Pack local_energy(const Pack *shape, const Element *element) {
    Pack stretch = measure(shape, element).stretch;
    return element->coefficients[FIELD_STIFFNESS] * stretch * stretch / 2;
}

STAGE Pack33 local_push(const Pack *shape, const Element *element, const Element *tangent) {
    const Pack *k = element->coefficients, *dk = tangent->coefficients;
    Spring spring = measure(shape, element);
    Pack3 along = swing(&spring, tangent->edges.x);
    Pack rate = pack3_dot(along, element->rates.x) + pack3_dot(spring.along, tangent->rates.x);
    Pack tension = k[FIELD_STIFFNESS] * pack3_dot(spring.along, tangent->edges.x) +
                   k[FIELD_DAMPING] * rate + dk[FIELD_STIFFNESS] * spring.stretch +
                   dk[FIELD_DAMPING] * spring.rate;
    return (Pack33){
        .x = pack3_add_scaled(pack3_scale(-tension, spring.along), -spring.tension, along)};
}

STAGE Element local_pull(const Pack *shape, const Element *element, Pack33 adjoint) {
    const Pack *k = element->coefficients;
    Spring spring = measure(shape, element);
    Pack tension = -pack3_dot(spring.along, adjoint.x), rate = k[FIELD_DAMPING] * tension;
    Pack3 along = pack3_add_scaled(pack3_scale(-spring.tension, adjoint.x), rate, element->rates.x);
    return (Element){
        {.x = pack3_add_scaled(swing(&spring, along), k[FIELD_STIFFNESS] * tension, spring.along)},
        {.x = pack3_scale(rate, spring.along)},
        {tension * spring.stretch, tension * spring.rate}};
}

HOT_LOOP static double force_kernel(const void *job, int first, int end) {
    return force_loop(job, LAYOUT, first, end, local_force);
}

static double force(const Field *field, NodeStates states, int threads, Quad *forces) {
    return elements_run(field->elements, threads, force_kernel, &(ForceJob){field, states, forces});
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

// A taut spring also resists sideways, with its tension over its length.
static void stiffen(const Field *field, NodeStates states, double span, const NodeMatrix *matrix) {
    for (int index = 0; index < field->elements->count; index++) {
        int a = element_node(field->elements, index, 0),
            b = element_node(field->elements, index, 1);
        const Pack *k = &field->coefficients[(ptrdiff_t)(index / PACK) * 2];
        double stiffness = span * span * k[FIELD_STIFFNESS][index % PACK];
        double rest = field->elements->shapes[index / PACK][index % PACK];
        Vec3 edge = vec3_sub(state_position(states, b), state_position(states, a)),
             along = direction_or(edge, vec3_axis(0));
        double sideways = stiffness * (1 - rest / larger(vec3_length(edge), rest));
        Mat3 block = mat3_diagonal(vec3(sideways, sideways, sideways));
        mat3_add_outer(&block, stiffness + span * k[FIELD_DAMPING][index % PACK] - sideways, along,
                       along);
        node_matrix_add(matrix, a, a, &block);
        node_matrix_add(matrix, b, b, &block);
        for (int entry = 0; entry < 9; entry++)
            block.at[entry / 3][entry % 3] *= -1;
        node_matrix_add(matrix, a, b, &block);
    }
}

const FieldKind FIELD_SPRINGS = {
    .width = 2,
    .of_links = true,
    .reach = 1,
    .force = force,
    .energy = energy,
    .push = push,
    .pull = pull,
    .stiffen = stiffen,
};
