#include "model/learned.h"

static const SceneJoint *joint_of(const Scene *scene, int body) {
    return scene->bodies[body].is_dial ? &scene->joints[body - scene->joints->dial] : NULL;
}

// A body in 3D has the most: its centre, and the nine cosines between its axes and the world's.
enum { MOST_PLACES = 12 };

typedef struct {
    InputKind kind;
    const char *ending;
} Form;

static int list_forms(const Scene *scene, int index, bool rates, Form *forms) {
    static const char *const LINEAR[2][3] = {{"x", "y", "z"}, {"vx", "vy", "vz"}};
    const SceneBody *body = &scene->bodies[index];
    const SceneJoint *joint = joint_of(scene, index);
    bool single = joint || body->is_coordinate;
    bool turns = joint ? joint->kind->travel == TRAVEL_ANGLE : body->spins;
    int count = 0;
    for (int k = 0; !single && k < scene->dimensions; k++)
        forms[count++] = (Form){INPUT_LENGTH, LINEAR[rates][k]};
    if (single && !turns)
        forms[count++] = (Form){INPUT_LENGTH, rates ? "rate" : "offset"};
    else if (turns && (single || scene->dimensions == 2))
        forms[count++] = (Form){INPUT_ANGLE, rates ? "rate" : "angle"};
    else
        for (int k = 0; turns && k < (rates ? 3 : 9); k++)
            forms[count++] =
                rates ? (Form){INPUT_ANGLE, "spin"} : (Form){INPUT_COSINE, "orientation"};
    return count;
}

static bool list_quantities(Arena *arena, const Scene *scene, const Learned *learned, bool rates,
                            Quantities *list) {
    *list =
        (Quantities){.kinds = ARENA_TAKE(arena, InputKind, MOST_PLACES * learned->body_count),
                     .names = ARENA_TAKE(arena, const char *, MOST_PLACES * learned->body_count)};
    if (!list->kinds || !list->names)
        return false;
    for (const int *body = learned->bodies; body < learned->bodies + learned->body_count; body++) {
        Form forms[MOST_PLACES];
        for (int k = 0, count = list_forms(scene, *body, rates, forms); k < count; k++) {
            list->kinds[list->count] = forms[k].kind;
            list->names[list->count] =
                arena_format(arena, "%s.%s", scene->bodies[*body].name, forms[k].ending);
            if (!list->names[list->count++])
                return false;
        }
    }
    return true;
}

bool learned_list_quantities(Arena *arena, const Scene *scene, Learned *learned) {
    return list_quantities(arena, scene, learned, false, &learned->places) &&
           (!learned->has_rates || list_quantities(arena, scene, learned, true, &learned->rates));
}

int learned_weight_count(const Scene *scene, const Learned *learned) {
    int count = 0;
    for (int role = 0; role < NET_ROLES; role++)
        if (learned->networks[role] >= 0)
            count += network_weight_count(&scene->networks[learned->networks[role]]);
    return count;
}

// The next places and rates to be filled; `rates` is NULL when none are wanted.
typedef struct {
    Tape *tape;
    Coordinate *places, *rates;
} Observer;

static void set_coordinate(Coordinate *coordinate, Real value, Grip grip) {
    coordinate->value = value;
    coordinate->grips[0] = grip;
    coordinate->grip_count = 1;
}

static void observe_along(Observer *observer, Real place, Real rate, Grip grip) {
    set_coordinate(observer->places++, place, grip);
    if (observer->rates)
        set_coordinate(observer->rates++, rate, grip);
}

// The spin is taken in the body's axes. A turn t changes an axis a by t x a.
static void observe_axes(Observer *observer, int body, const Frame *frame) {
    Tape *tape = observer->tape;
    for (int j = 0; j < 3; j++) {
        Real3 axis = rotation_apply(tape, frame->pose.rotation, real3(vec3_axis(j)));
        for (int i = 0; i < 3; i++)
            set_coordinate(
                observer->places++, real3_at(axis, i),
                (Grip){body, 1, .angular = real3_cross(tape, axis, real3(vec3_axis(i)))});
        if (observer->rates)
            set_coordinate(observer->rates++, real3_dot(tape, axis, frame->spin),
                           (Grip){body, 1, .angular = axis});
    }
}

static void observe_body(Observer *observer, const Scene *scene, int body, const Frame *frame) {
    const SceneBody *written = &scene->bodies[body];
    for (int k = 0; k < (written->is_coordinate ? !written->spins : scene->dimensions); k++)
        observe_along(observer, real3_at(frame->pose.position, k), real3_at(frame->velocity, k),
                      (Grip){body, 1, .linear = real3(vec3_axis(k))});
    if (written->spins && (written->is_coordinate || scene->dimensions == 2))
        observe_along(observer, (Real){frame->angle, slot_at(frame->pose.rotation.slot, 2)},
                      real3_at(frame->spin, 2), (Grip){body, 1, .angular = real3(vec3_axis(2))});
    else if (written->spins)
        observe_axes(observer, body, frame);
}

static void observe_joint(Observer *observer, const Model *model, const SceneJoint *joint,
                          const Frame *frames) {
    Linkage linkage = linkage_at(observer->tape, model, joint, frames);
    Coordinate *travel = observer->places++;
    *travel = linkage_travel(&linkage, frames[joint->dial].angle);
    if (observer->rates) {
        *observer->rates = *travel;
        observer->rates++->value = coordinate_rate(observer->tape, travel, frames);
    }
}

// A body that is left out of the run stays where it is written.
static void release_absent(const Model *model, Coordinate *coordinates, int count) {
    for (Coordinate *own = coordinates; own < coordinates + count; own++)
        for (int k = 0; k < own->grip_count; k++)
            if (model->bodies[own->grips[k].body].absent)
                own->grip_count = 0;
}

void learned_observe(Tape *tape, const Model *model, const Learned *learned, const Frame *frames) {
    const LearnedModel *own = learned_model(model, learned);
    Observer observer = {tape, own->places, learned->has_rates ? own->rates : NULL};
    for (const int *body = learned->bodies; body < learned->bodies + learned->body_count; body++) {
        const SceneJoint *joint = joint_of(model->scene, *body);
        if (joint)
            observe_joint(&observer, model, joint, frames);
        else
            observe_body(&observer, model->scene, *body, &frames[*body]);
    }
    release_absent(model, own->places, learned->places.count);
    release_absent(model, own->rates, learned->rates.count);
}

void coordinate_values(const Coordinate *coordinates, int count, Real *values) {
    for (int k = 0; k < count; k++)
        values[k] = coordinates[k].value;
}

// A hinged body turns about its hinge, with more inertia than it has about its centre.
double coordinate_mobility(const Model *model, const Coordinate *coordinate) {
    double mobility = 0;
    for (const Grip *grip = coordinate->grips; grip < coordinate->grips + coordinate->grip_count;
         grip++) {
        const Body *body = &model->bodies[grip->body];
        mobility +=
            body_mobility(body, grip->angular.value) +
            (vec3_dot(grip->linear.value, grip->linear.value) - 1) * body->inverse_mass.value;
    }
    return mobility;
}

int learned_next_body(const Scene *scene, const Learned *learned, int *cursor) {
    while (*cursor < MOST_JOINT_BODIES * learned->body_count) {
        int body = learned->bodies[*cursor / MOST_JOINT_BODIES], end = *cursor % MOST_JOINT_BODIES;
        const SceneJoint *joint = joint_of(scene, body);
        *cursor += joint ? 1 : MOST_JOINT_BODIES;
        if (joint)
            body = end < joint->kind->body_count ? joint->bodies[end] : WORLD;
        if (body != WORLD)
            return body;
    }
    return WORLD;
}

Real learned_energy_unit(Tape *tape, const Model *model, const Learned *learned) {
    Real unit = real(0);
    for (int cursor = 0, body; (body = learned_next_body(model->scene, learned, &cursor)) != WORLD;)
        unit = real_add_times(tape, unit, learned_gauge(learned, model->weights)->energy,
                              model->bodies[body].mass);
    return unit;
}
