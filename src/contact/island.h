// Groups of bodies that can affect each other during one step, and so are stepped together.
#pragma once

#include "geometry/broad_phase.h"
#include "model/model.h"

typedef struct {
    int a, b; // a < b
    const ContactRule *rule;
} BodyPair;

typedef struct {
    const SceneTerm *term;
    int body; // the one acted on, when the term acts on each of its bodies alone
} TermUse;

typedef struct {
    int *bodies;     // free and driven ones, in order
    BodyPair *pairs; // that may touch, in order; one of the two may be fixed
    TermUse *terms;
    const SceneJoint **joints; // in order
    int body_count, pair_count, term_count, joint_count;
} Island;

typedef struct {
    Island *items;
    int count;
} Islands;

// Body i stays within reach[i] of its place in `frames`. Pairs in `ties` share an island too.
bool find_islands(Arena *arena, const Model *model, const Frame *frames, const double *reach,
                  const IndexPair *ties, int tie_count, Islands *islands);

// An abstract body is alone on its island. NULL for any other.
static inline const Learned *island_abstract_body(const Model *model, const Island *island) {
    return model->scene->bodies[island->bodies[0]].abstract;
}

// Whether the islands depend on where the bodies are.
bool islands_can_change(const Model *model);
