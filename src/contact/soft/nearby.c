#include "contact/soft/nearby.h"

#include "contact/contact.h"
#include "geometry/mesh.h"
#include "geometry/touch.h"

#include <stdlib.h>

static const double MARGIN = 0.4;    // of the least spacing
static const double FORESIGHT = 0.5; // of the margin: how much sooner a thin part is felt
enum { MOST_EDGE_BEADS = 4096 };

typedef struct {
    Arena *arena;
    const Model *model;
    const Nodes *nodes;
    const Frame *frames;
    Nearby *nearby;
    double margin;
    Box *bounds; // [soft body]
    Box **trees; // [soft body]; NULL until its boxes are needed
    int *found;  // [face of the largest soft body]
} Search;

void nearby_free(Nearby *nearby) {
    free(nearby->pairs);
    free(nearby->candidates);
    free(nearby->faces);
}

double nearby_margin(const Model *model) {
    double spacing = INFINITY;
    for (int k = 0; k < model->scene->soft_count; k++)
        if (!tissue_is_absent(model, &model->tissues[k]))
            spacing = smaller(spacing, model->scene->softs[k].lattice.spacing);
    return MARGIN * spacing;
}

// Of the face at the corner that has all the weight; 1 where none has.
static double corner_angle(const Vec3 *positions, const int face[3], Vec3 weights) {
    int corner = weights.x == 1 ? 0 : weights.y == 1 ? 1 : 2;
    if (AXIS(weights, corner) < 1)
        return 1;
    Vec3 a = vec3_sub(positions[face[(corner + 1) % 3]], positions[face[corner]]);
    Vec3 b = vec3_sub(positions[face[(corner + 2) % 3]], positions[face[corner]]);
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

// Faces that tie meet at an edge or a corner. The sum of their normals, weighted by their angles,
// tells inside from out (Baerentzen and Aanaes 2005).
FacePoint nearest_on_faces(const Lattice *lattice, const Vec3 *positions, const Nearby *nearby,
                           Candidate *candidate, Vec3 point) {
    FacePoint nearest = {.distance = INFINITY};
    double least = INFINITY, side = 0;
    double furthest = candidate->within + 2 * nearby->travel + 1e-6 * lattice->spacing;
    for (NearFace *own = &nearby->faces[candidate->first_face], *end = own + candidate->face_count;
         own < end; own++) {
        if (own->beyond > furthest)
            continue;
        const int *face = lattice->faces[own->face];
        Vec3 weights = face_weights(positions, face, point);
        Vec3 offset = vec3_sub(point, face_point(positions, face, weights));
        double square = vec3_dot(offset, offset);
        own->beyond = sqrt(square) + nearby->travel;
        if (square > least * (1 + 1e-9))
            continue;
        if (square < least * (1 - 1e-9)) {
            nearest = (FacePoint){own->face, weights, sqrt(square)};
            least = square;
            side = 0;
        }
        side += corner_angle(positions, face, weights) *
                vec3_dot(offset, direction_or(face_area(positions, face), vec3(0, 0, 0)));
    }
    candidate->within = nearest.distance - nearby->travel;
    nearest.distance *= side < 0 ? -1 : 1;
    return nearest;
}

static int index_of(const Search *search, const SoftBody *soft) {
    return (int)(soft - search->model->scene->softs);
}

static double radius_of(const Search *search, const SoftBody *soft) {
    return search->model->numbers[soft->radius].value;
}

static Vectors positions_of(const Search *search, const SoftBody *soft) {
    return nodes_of(search->nodes, soft).positions;
}

static bool add_candidate(Nearby *nearby, Candidate candidate) {
    if (!ARRAY_RESERVE(nearby->candidates, nearby->candidate_capacity, nearby->candidate_count + 1))
        return false;
    nearby->candidates[nearby->candidate_count++] = candidate;
    nearby->face_count += candidate.face_count;
    return true;
}

// It has the candidates that were added since the last pair.
static bool add_pair(Nearby *nearby, NearPair pair) {
    if (!ARRAY_RESERVE(nearby->pairs, nearby->pair_capacity, nearby->pair_count + 1))
        return false;
    int last = nearby->pair_count - 1;
    pair.first = last < 0 ? 0 : nearby->pairs[last].first + nearby->pairs[last].count;
    pair.count = nearby->candidate_count - pair.first;
    nearby->pairs[nearby->pair_count] = pair;
    nearby->pair_count += pair.count > 0;
    return true;
}

static const Box *tree_of(const Search *search, const SoftBody *soft) {
    Box **boxes = &search->trees[index_of(search, soft)];
    if (!*boxes && (*boxes = ARENA_TAKE(search->arena, Box, soft->surface.tree.branch_count)))
        face_tree_fit(&soft->surface.tree, positions_of(search, soft).values, *boxes);
    return *boxes;
}

// `radius` is the distance at which it touches. `own_node` is -1 for another body's probe.
static bool try_surface(const Search *search, const SoftBody *soft, Vec3 point, double radius,
                        int own_node, Candidate candidate) {
    Nearby *nearby = search->nearby;
    if (!box_is_within(&search->bounds[index_of(search, soft)], point, radius + search->margin))
        return true;
    const Box *boxes = tree_of(search, soft);
    if (!boxes || !ARRAY_RESERVE(nearby->faces, nearby->face_capacity,
                                 nearby->face_count + soft->lattice.face_count + 1))
        return false;
    int *faces = search->found;
    double deepest = DEEPEST * soft->lattice.spacing;
    if (!face_tree_near(&soft->surface.tree, boxes, point, larger(radius + search->margin, deepest),
                        NULL))
        return true;
    candidate.first_face = nearby->face_count;
    candidate.within = INFINITY;
    for (int k = 0, count = face_tree_near(&soft->surface.tree, boxes, point,
                                           larger(radius, deepest) + search->margin, faces);
         k < count; k++)
        if (own_node < 0 || may_touch_itself(&soft->lattice, &soft->surface, own_node, faces[k]))
            nearby->faces[candidate.first_face + candidate.face_count++] = (NearFace){faces[k], 0};
    candidate.due = nearest_on_faces(&soft->lattice, positions_of(search, soft).values, nearby,
                                     &candidate, point)
                        .distance -
                    radius;
    return !(candidate.due < search->margin) || add_candidate(nearby, candidate);
}

static bool find_on_surface(const Search *search, const SoftBody *a, const SoftBody *b,
                            const ContactRule *rule) {
    double radius = radius_of(search, a) + radius_of(search, b);
    for (int p = 0; p < (a == b ? a->surface.node_count : a->surface.probe_count); p++) {
        const SoftProbe *probe = &a->surface.probes[p];
        if (!try_surface(search, b, probe_position(NULL, positions_of(search, a), probe).value,
                         radius, a == b ? *probe->nodes : -1, (Candidate){.probe = p}))
            return false;
    }
    return add_pair(search->nearby, (NearPair){PROBES_ON_SURFACE, a->body, b->body, .rule = rule});
}

// Distances on the surface are at least those at rest, times the least stretch of its best affine
// fit, less twice its largest departure from that fit.
static bool is_clear_of_itself(const Search *search, const SoftBody *soft) {
    const SoftSurface *surface = &soft->surface;
    const Vec3 *positions = positions_of(search, soft).values;
    const SoftProbe *end = surface->probes + surface->node_count;
    Mat3 moments = {0};
    Vec3 middle = {0};
    for (const SoftProbe *probe = surface->probes; probe < end; probe++) {
        middle = vec3_add_scaled(middle, 1.0 / surface->node_count, positions[*probe->nodes]);
        mat3_add_outer(&moments, 1, positions[*probe->nodes],
                       vec3_sub(soft->lattice.nodes[*probe->nodes], surface->middle));
    }
    Mat3 fit = mat3_multiply(&moments, &surface->inverse_spread);
    double departure = 0, stretch = INFINITY; // both squared
    for (const SoftProbe *probe = surface->probes; probe < end; probe++) {
        Vec3 fitted =
            mat3_apply(&fit, vec3_sub(soft->lattice.nodes[*probe->nodes], surface->middle));
        Vec3 rest = vec3_sub(vec3_sub(positions[*probe->nodes], middle), fitted);
        departure = larger(departure, vec3_dot(rest, rest));
    }
    for (int i = 0; i < 3; i++) { // Gershgorin's bound
        double bound = 0;
        for (int j = 0; j < 3; j++)
            bound += (i == j ? 1 : -1) * fabs(vec3_dot(mat3_column(&fit, i), mat3_column(&fit, j)));
        stretch = smaller(stretch, larger(bound, 0));
    }
    return sqrt(stretch) * surface->clearance - 2 * sqrt(departure) >
           2 * radius_of(search, soft) + search->margin;
}

// A plane meets an edge only at its ends, so it needs no beads. A probe that seems to be clear of a
// thin part may have crossed it.
static bool find_on_part(const Search *search, const SoftBody *soft, const Shape *shape,
                         const Part *part, NearPair pair) {
    const SoftSurface *surface = &soft->surface;
    bool is_plane = shape->kind->unbounded;
    bool is_sheet = shape->mesh && !shape->mesh->surface.solid;
    if (is_sheet || (!is_plane && part->inner_radius < soft->lattice.spacing / 2))
        pair.foresight = FORESIGHT * search->margin;
    Vec3 normal = quat_apply(shape->pose.rotation.value, shape->size.value);
    Quat undo = quat_inverse(shape->pose.rotation.value);
    double radius = radius_of(search, soft), reach = radius + search->margin + pair.foresight;
    for (int p = 0; p < surface->count_with_inner; p++) {
        if (is_plane && surface->probes[p].along != 0)
            continue;
        Vec3 offset =
            vec3_sub(probe_position(NULL, positions_of(search, soft), &surface->probes[p]).value,
                     shape->pose.position.value);
        double distance =
            is_plane ? vec3_dot(normal, offset) : vec3_length(offset) - part->outer_radius;
        if (distance < reach && !is_plane)
            distance = shape->kind->nearest(shape, quat_apply(undo, offset)).distance;
        Candidate candidate = {.probe = p, .due = pair.foresight > 0 ? 0 : distance - radius};
        if (distance < reach && !add_candidate(search->nearby, candidate))
            return false;
    }
    return add_pair(search->nearby, pair);
}

// These catch what is thin enough to slip between a soft body's nodes.
static bool find_part_on_surface(const Search *search, const Shape *shape, const SoftBody *soft,
                                 NearPair pair) {
    Feature features[MOST_FEATURES];
    Vec3 extents = shape->kind->extents(NULL, shape).value;
    Mat3 turn = quat_matrix(shape->pose.rotation.value);
    const Box *bounds = &search->bounds[index_of(search, soft)];
    Vec3 center = vec3_scale(0.5, vec3_add(bounds->low, bounds->high));
    double size = vec3_length(vec3_sub(bounds->high, center));
    for (const Feature *own = features, *end = own + shape->kind->features(shape, NULL, features);
         own < end; own++) {
        int gaps =
            own->type == FEATURE_CORNER ? 2
            : own->type == FEATURE_EDGE
                ? (int)clamp(ceil(4 * own->half_length / soft->lattice.spacing), 2, MOST_EDGE_BEADS)
                : 0;
        double radius = radius_of(search, soft) + feature_padding(shape, own).value;
        double middle = gaps / 2.0, reach = gaps; // in beads: the stretch that can be near
        if (own->type == FEATURE_EDGE && gaps > 2) {
            Vec3 from = anchor_point(NULL, &shape->pose, &turn, own->anchor, real3(extents)).value;
            double density = gaps / (2 * own->half_length);
            middle += density * vec3_dot(vec3_sub(center, from), mat3_apply(&turn, own->direction));
            reach = density * (size + 2 * (radius + search->margin));
        }
        for (int bead = (int)clamp(middle - reach, 1, gaps); bead < smaller(gaps, middle + reach);
             bead++) {
            Candidate candidate = {.anchor = own->anchor, .padded = own->padded};
            for (int k = 0; own->type == FEATURE_EDGE && k < 3; k++)
                if (AXIS(extents, k) > 0)
                    AXIS(candidate.anchor, k) += (2.0 * bead / gaps - 1) * own->half_length *
                                                 AXIS(own->direction, k) / AXIS(extents, k);
            Vec3 point =
                anchor_point(NULL, &shape->pose, &turn, candidate.anchor, real3(extents)).value;
            if (!try_surface(search, soft, point, radius, -1, candidate))
                return false;
        }
    }
    return add_pair(search->nearby, pair);
}

static bool find_with_rigid(const Search *search, const SoftBody *soft, int rigid,
                            const ContactRule *rule) {
    const Body *body = &search->model->bodies[rigid];
    for (int p = 0; p < body->part_count; p++) {
        Shape shape = place_part(NULL, &body->parts[p], &search->frames[rigid]);

        if (!box_is_within(&search->bounds[index_of(search, soft)], shape.pose.position.value,
                           body->parts[p].outer_radius + radius_of(search, soft) +
                               (1 + FORESIGHT) * search->margin))
            continue;
        if (!find_on_part(search, soft, &shape, &body->parts[p],
                          (NearPair){PROBES_ON_PART, soft->body, rigid, p, .rule = rule}) ||
            (!shape.kind->unbounded &&
             !find_part_on_surface(
                 search, &shape, soft,
                 (NearPair){PART_ON_SURFACE, rigid, soft->body, p, .rule = rule})))
            return false;
    }
    return true;
}

static bool find_between(const Search *search, int a, int b) {
    const SoftBody *first = search->model->scene->bodies[a].soft,
                   *second = search->model->scene->bodies[b].soft;
    const ContactRule *rule = first || second ? model_contact_rule(search->model, a, b) : NULL;
    if (!rule || !rule->collide || model_joins(search->model, a, b))
        return true;
    if (!first || !second)
        return find_with_rigid(search, first ? first : second, first ? b : a, rule);
    if (a == b)
        return !first->lattice.face_count || first->latent || is_clear_of_itself(search, first) ||
               find_on_surface(search, first, first, rule);
    const Box *own = &search->bounds[index_of(search, first)],
              *other = &search->bounds[index_of(search, second)];
    Box offsets = {vec3_sub(own->low, other->high), vec3_sub(own->high, other->low)};
    if (!box_is_within(&offsets, vec3(0, 0, 0),
                       radius_of(search, first) + radius_of(search, second) + search->margin))
        return true;
    return find_on_surface(search, first, second, rule) &&
           find_on_surface(search, second, first, rule);
}

static Ball bound(const Search *search, int body) {
    const SoftBody *soft = search->model->scene->bodies[body].soft;
    if (!soft)
        return (Ball){search->frames[body].pose.position.value,
                      search->model->bodies[body].radius + (1 + FORESIGHT) * search->margin};
    const Vec3 *positions = positions_of(search, soft).values;
    Box box = {*positions, *positions};
    for (int p = 0; p < soft->surface.node_count; p++)
        box = box_around(box, positions[*soft->surface.probes[p].nodes]);
    search->bounds[index_of(search, soft)] = box;
    return (Ball){vec3_scale(0.5, vec3_add(box.low, box.high)),
                  vec3_length(vec3_sub(box.high, box.low)) / 2 + radius_of(search, soft) +
                      search->margin / 2};
}

// Bounded bodies pair up when their balls overlap; a soft one also with itself, and every plane.
static bool find_pairs(const Search *search, Ball *balls, int *owners) {
    const Model *model = search->model;
    int count = model->scene->body_count, bounded = 0, planes = 0;
    for (int b = 0; b < count; b++) {
        const Body *body = &model->bodies[b];
        if (body->absent || !(body->part_count || model->scene->bodies[b].soft))
            continue;
        if (isfinite(body->radius))
            balls[bounded] = bound(search, b);
        owners[isfinite(body->radius) ? bounded++ : count - ++planes] = b;
    }
    IndexPair *near;
    int near_count = overlapping_balls(search->arena, balls, bounded, &near);
    bool found = near_count >= 0;
    for (int k = 0; found && k < near_count; k++)
        found = find_between(search, owners[near[k].a], owners[near[k].b]);
    for (int k = 0; k < bounded; k++)
        for (int p = 0; found && p <= planes; p++)
            found = find_between(search, owners[k], p ? owners[count - p] : owners[k]);
    return found;
}

bool nearby_find(Arena *scratch, const Model *model, const Nodes *nodes, const Frame *frames,
                 Nearby *nearby) {
    const Scene *scene = model->scene;
    int most_faces = 0;
    for (int k = 0; k < scene->soft_count; k++)
        most_faces = (int)larger(most_faces, scene->softs[k].lattice.face_count);
    ArenaMark mark = arena_mark(scratch);
    Search search = {scratch,
                     model,
                     nodes,
                     frames,
                     nearby,
                     nearby_margin(model),
                     ARENA_TAKE(scratch, Box, scene->soft_count),
                     ARENA_NEW(scratch, Box *, scene->soft_count),
                     ARENA_TAKE(scratch, int, most_faces)};
    Ball *balls = ARENA_TAKE(scratch, Ball, scene->body_count);
    int *owners = ARENA_TAKE(scratch, int, scene->body_count);
    nearby->pair_count = nearby->candidate_count = nearby->face_count = 0;
    nearby->travel = 0;
    bool found = search.bounds && search.trees && search.found && balls && owners &&
                 find_pairs(&search, balls, owners);
    arena_release(scratch, mark);
    return found;
}
