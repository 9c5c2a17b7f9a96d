#include "contact/island.h"

#include "model/learned.h"
#include "model/term.h"

static bool takes_part(const Model *model, int body) {
    return body != WORLD && model->bodies[body].motion != MOTION_FIXED &&
           !model->bodies[body].absent;
}

static bool is_bounded_collider(const Body *body) {
    return body->part_count && !body->absent && isfinite(body->radius);
}

bool islands_can_change(const Model *model) {
    int bounded = 0;
    for (int b = 0; b < model->scene->body_count; b++)
        bounded += is_bounded_collider(&model->bodies[b]);
    return bounded > 1;
}

static void add_pair(const Model *model, int a, int b, BodyPair *pairs, int *count) {
    if (model->bodies[a].motion != MOTION_FREE && model->bodies[b].motion != MOTION_FREE)
        return;
    const ContactRule *rule = model_contact_rule(model, a, b);
    if (rule->collide && !model_joins(model, a, b))
        pairs[(*count)++] = (BodyPair){a < b ? a : b, a < b ? b : a, rule};
}

// A stable counting sort, by the pairs' first bodies or by their second.
static BodyPair *sorted_by(Arena *arena, bool first, const BodyPair *pairs, int count,
                           int body_count) {
    BodyPair *sorted = ARENA_TAKE(arena, BodyPair, count);
    int *places = ARENA_NEW(arena, int, body_count + 1);
    if (!pairs || !sorted || !places)
        return NULL;
    for (int k = 0; k < count; k++)
        places[(first ? pairs[k].a : pairs[k].b) + 1]++;
    for (int b = 0; b < body_count; b++)
        places[b + 1] += places[b];
    for (int k = 0; k < count; k++)
        sorted[places[first ? pairs[k].a : pairs[k].b]++] = pairs[k];
    return sorted;
}

// Bounded bodies pair up when their balls overlap; a plane pairs with every one of them.
static int find_pairs(Arena *arena, const Model *model, const Frame *frames, const double *reach,
                      BodyPair **pairs) {
    int body_count = model->scene->body_count, bounded = 0, planes = 0;
    Ball *balls = ARENA_TAKE(arena, Ball, body_count);
    int *owners = ARENA_TAKE(arena, int, body_count); // bounded ones first, planes from the end
    if (!balls || !owners)
        return -1;
    for (int b = 0; b < body_count; b++) {
        const Body *body = &model->bodies[b];
        if (is_bounded_collider(body)) {
            balls[bounded] = (Ball){frames[b].pose.position.value, body->radius + reach[b]};
            owners[bounded++] = b;
        } else if (body->part_count && !body->absent) {
            owners[body_count - ++planes] = b;
        }
    }
    IndexPair *near;
    int near_count = overlapping_balls(arena, balls, bounded, &near), count = 0;
    *pairs = near_count < 0 ? NULL
                            : ARENA_TAKE(arena, BodyPair,
                                         (size_t)near_count + (size_t)planes * (size_t)bounded);
    if (!*pairs)
        return -1;
    for (int k = 0; k < near_count; k++)
        add_pair(model, owners[near[k].a], owners[near[k].b], *pairs, &count);
    for (int p = planes; p > 0; p--)
        for (int k = 0; k < bounded; k++)
            add_pair(model, owners[body_count - p], owners[k], *pairs, &count);
    if (planes && count > 1) // those without a plane are in order
        *pairs = sorted_by(arena, true, sorted_by(arena, false, *pairs, count, body_count), count,
                           body_count);
    return *pairs ? count : -1;
}

static int find_root(int *parents, int body) {
    while (parents[body] != body)
        body = parents[body] = parents[parents[body]];
    return body;
}

// The root of a group is always its first body.
static void join(const Model *model, int *parents, int a, int b) {
    if (!takes_part(model, a) || !takes_part(model, b))
        return;
    a = find_root(parents, a);
    b = find_root(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

// WORLD when none takes part.
static int first_member(const Model *model, const Learned *learned) {
    int cursor = 0, body;
    while ((body = learned_next_body(model->scene, learned, &cursor)) != WORLD &&
           !takes_part(model, body))
        ;
    return body;
}

static void join_members(const Model *model, int *parents, const Learned *learned) {
    int first = first_member(model, learned);
    for (int cursor = 0, body; (body = learned_next_body(model->scene, learned, &cursor)) != WORLD;)
        join(model, parents, first, body);
}

typedef struct {
    const Model *model;
    const int *island_of;
    Island *islands;
    bool filling; // false while counting
} Sorter;

static Island *island_of_either(const Sorter *sorter, int a, int b) {
    int body = takes_part(sorter->model, a) ? a : b;
    return takes_part(sorter->model, body) ? &sorter->islands[sorter->island_of[body]] : NULL;
}

static void sort_term(const Sorter *sorter, const SceneTerm *term, int a, int b) {
    const Body *bodies = sorter->model->bodies;
    Island *island = island_of_either(sorter, a, b);
    if (!island || (a != WORLD && bodies[a].absent) || (b != WORLD && bodies[b].absent))
        return;
    if (sorter->filling)
        island->terms[island->term_count] = (TermUse){term, a};
    island->term_count++;
}

static void sort_joint(const Sorter *sorter, const SceneJoint *joint) {
    Island *island = NULL;
    for (int end = 0; end < joint->kind->body_count; end++) {
        int body = joint->bodies[end];
        if (is_soft(sorter->model->scene, body) ||
            (body != WORLD && sorter->model->bodies[body].absent))
            return;
        island = island ? island : island_of_either(sorter, body, body);
    }
    if (island && sorter->filling)
        island->joints[island->joint_count] = joint;
    if (island)
        island->joint_count++;
}

static void sort_members(const Sorter *sorter, const BodyPair *pairs, int pair_count) {
    const Scene *scene = sorter->model->scene;
    for (int b = 0; b < scene->body_count; b++) {
        Island *island = island_of_either(sorter, b, b);
        if (!island)
            continue;
        if (sorter->filling)
            island->bodies[island->body_count] = b;
        island->body_count++;
    }
    for (int k = 0; k < pair_count; k++) {
        Island *island = island_of_either(sorter, pairs[k].a, pairs[k].b);
        if (sorter->filling)
            island->pairs[island->pair_count] = pairs[k];
        island->pair_count++;
    }
    for (int j = 0; j < scene->joint_count; j++)
        sort_joint(sorter, &scene->joints[j]);
    for (const SceneTerm *term = scene->terms; term != scene->terms + scene->term_count; term++) {
        if (term->kind->scope == TERM_BETWEEN && !term->bases[0] && !term->bases[1])
            sort_term(sorter, term, term->bodies[0], term->bodies[1]);
        if (term->learned)
            sort_term(sorter, term, first_member(sorter->model, term->learned), WORLD);
        for (int k = 0; term->kind->scope == TERM_EACH && k < term->body_count; k++)
            sort_term(sorter, term, term->bodies[k], term->bodies[k]);
    }
}

bool find_islands(Arena *arena, const Model *model, const Frame *frames, const double *reach,
                  const IndexPair *ties, int tie_count, Islands *islands) {
    const Scene *scene = model->scene;
    BodyPair *pairs;
    int pair_count = find_pairs(arena, model, frames, reach, &pairs);
    int *parents = ARENA_TAKE(arena, int, scene->body_count);
    int *island_of = ARENA_TAKE(arena, int, scene->body_count);
    if (pair_count < 0 || !parents || !island_of)
        return false;
    for (int b = 0; b < scene->body_count; b++)
        parents[b] = b;
    for (int k = 0; k < pair_count; k++)
        join(model, parents, pairs[k].a, pairs[k].b);
    for (int k = 0; k < tie_count; k++)
        join(model, parents, ties[k].a, ties[k].b);
    for (int k = 0; k < scene->term_count; k++)
        if (scene->terms[k].kind->scope == TERM_BETWEEN)
            join(model, parents, scene->terms[k].bodies[0], scene->terms[k].bodies[1]);
    for (int k = 0; k < scene->learned_count; k++)
        join_members(model, parents, &scene->learned[k]);
    for (const SceneJoint *joint = scene->joints; joint != scene->joints + scene->joint_count;
         joint++)
        for (int end = 0, count = joint->kind->body_count; end < count; end++)
            join(model, parents, joint->bodies[end], joint->bodies[(end + 1) % count]);

    islands->count = 0;
    for (int b = 0; b < scene->body_count; b++)
        if (takes_part(model, b))
            island_of[b] = parents[b] == b ? islands->count++ : island_of[find_root(parents, b)];
    islands->items = ARENA_NEW(arena, Island, islands->count);
    if (!islands->items)
        return false;

    Sorter sorter = {model, island_of, islands->items, false};
    sort_members(&sorter, pairs, pair_count);
    for (Island *island = islands->items; island < islands->items + islands->count; island++) {
        *island = (Island){.bodies = ARENA_TAKE(arena, int, island->body_count),
                           .pairs = ARENA_TAKE(arena, BodyPair, island->pair_count),
                           .terms = ARENA_TAKE(arena, TermUse, island->term_count),
                           .joints = ARENA_TAKE(arena, const SceneJoint *, island->joint_count)};
        if (!island->bodies || !island->pairs || !island->terms || !island->joints)
            return false;
    }
    sorter.filling = true;
    sort_members(&sorter, pairs, pair_count);
    return true;
}
