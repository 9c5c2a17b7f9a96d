#include "model/signal.h"

#include "model/joint.h"
#include "model/soft/soft_body.h"

typedef struct {
    const char *suffixes[2][4]; // in 2D and in 3D
    SignalKind kind;
    bool needs_spin, needs_body, needs_free_body;
} SignalForm;

static const SignalForm FORMS[] = {
    {{{"x", "y"}, {"x", "y", "z"}}, SIGNAL_POSITION, false, false, false},
    {{{NULL}, {"qw", "qx", "qy", "qz"}}, SIGNAL_ORIENTATION, true, true, false},
    {{{"angle"}, {NULL}}, SIGNAL_ANGLE, true, true, false},
    {{{"vx", "vy"}, {"vx", "vy", "vz"}}, SIGNAL_VELOCITY, false, false, false},
    {{{NULL}, {"wx", "wy", "wz"}}, SIGNAL_SPIN, true, true, false},
    {{{"rate"}, {NULL}}, SIGNAL_RATE, true, true, false},
    {{{"fx", "fy"}, {"fx", "fy", "fz"}}, SIGNAL_FORCE, false, true, true},
    {{{"tz"}, {"tx", "ty", "tz"}}, SIGNAL_TORQUE, true, true, true},
};
enum { FORM_COUNT = sizeof FORMS / sizeof *FORMS };

// `owner` has its name, body and marker filled in.
static bool add_signals(Arena *arena, const Scene *scene, Signal owner, Signals *signals) {
    const SceneBody *body = owner.marker < 0 ? &scene->bodies[owner.body] : NULL;
    for (const SignalForm *form = FORMS; form < FORMS + FORM_COUNT; form++) {
        bool applies =
            body ? (body->spins || !form->needs_spin) &&
                       (body->motion == MOTION_FREE || !form->needs_free_body ||
                        (body->soft && (form->kind == SIGNAL_FORCE || body->soft->latent)))
                 : !form->needs_body;
        const char *const *suffixes = form->suffixes[scene->dimensions == 3];
        if (!applies || !suffixes[0])
            continue;
        Signal signal = owner;
        signal.kind = form->kind;
        for (; signal.width < 4 && suffixes[signal.width]; signal.width++) {
            signal.columns[signal.width] =
                arena_format(arena, "%s.%s", owner.owner, suffixes[signal.width]);
            if (!signal.columns[signal.width])
                return false;
        }
        signals->items[signals->count++] = signal;
    }
    return true;
}

static bool add_scalar_signals(Arena *arena, Signal owner, bool turns, Signals *signals) {
    static const struct {
        SignalKind kind;
        const char *suffix;
    } SCALAR_FORMS[2][3] = {
        {{SIGNAL_POSITION, "offset"}, {SIGNAL_VELOCITY, "rate"}, {SIGNAL_FORCE, "force"}},
        {{SIGNAL_ANGLE, "angle"}, {SIGNAL_RATE, "rate"}, {SIGNAL_TORQUE, "torque"}}};
    owner.width = 1;
    owner.is_scalar = true;
    for (int k = 0; k < 3; k++) {
        owner.kind = SCALAR_FORMS[turns][k].kind;
        owner.columns[0] = arena_format(arena, "%s.%s", owner.owner, SCALAR_FORMS[turns][k].suffix);
        if (!owner.columns[0])
            return false;
        signals->items[signals->count++] = owner;
    }
    return true;
}

bool scene_signals(Arena *arena, const Scene *scene, Signals *signals) {
    size_t owners = (size_t)scene->body_count + (size_t)scene->marker_count;
    *signals = (Signals){ARENA_TAKE(arena, Signal, owners * FORM_COUNT), 0};
    if (!signals->items)
        return false;
    for (int i = 0; i < scene->body_count; i++) {
        const SceneBody *body = &scene->bodies[i];
        Signal owner = {.owner = body->name, .body = i, .marker = -1};
        if (body->is_coordinate ? !add_scalar_signals(arena, owner, body->spins, signals)
                                : body_moves(body) && !add_signals(arena, scene, owner, signals))
            return false;
    }
    for (int i = 0; i < scene->joint_count; i++) {
        const SceneJoint *joint = &scene->joints[i];
        Signal owner = {.owner = joint->name, .body = joint->dial, .marker = -1, .joint = joint};
        if (joint->kind->has_columns &&
            !add_scalar_signals(arena, owner, joint->kind->travel == TRAVEL_ANGLE, signals))
            return false;
    }
    for (int i = 0; i < scene->marker_count; i++) {
        const SceneMarker *marker = &scene->markers[i];
        Signal owner = {.owner = marker->name, .body = marker->body, .marker = i};
        if (!add_signals(arena, scene, owner, signals))
            return false;
    }
    return true;
}
