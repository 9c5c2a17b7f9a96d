// A box, capsule, cylinder or mesh against a mesh. The trees give the triangles that are near, and
// the features that those stand for are met one by one (surface_meetings.c).
#include "geometry/collide_mesh.h"
#include "geometry/touch.h"

// Lengths, as shares of Candidates.size.
static const double LEAST_DEPTH = 0.005; // of the search, which deepens where shapes overlap more
static const double TRUE_OVERLAP = 1e-3;

enum { MOST_TRIANGLE_FEATURES = 8, PUSH_OUT_ID = -1 };

typedef struct {
    SurfacePair pair;
    double horizon; // m: how much further than the closest a meeting may be and still be wanted
    PairFeature primitive[MOST_FEATURES];
    int primitive_count;
    Mat3 turn;  // of two meshes: from the first's axes to the second's
    Vec3 shift; // m: the first's centre, in the second's frame
    bool flush; // two sides lie in one plane, where an overlap pierces no triangle
} Search;

static double search_range(Search *search) {
    SurfacePair *pair = &search->pair;
    pair->candidates.limit =
        smaller(pair->candidates.limit, larger(pair->closest, 0) + search->horizon);
    return larger(pair->candidates.limit, pair->depth);
}

static void note_overlap(SurfacePair *pair, double depth, Vec3 point) {
    if (depth > pair->overlap) {
        pair->overlap = depth;
        pair->overlap_point = point;
    }
}

static Vec3 world_point(const PlacedShape *placed, Vec3 own) {
    return vec3_add_scaled(placed->shape->pose.position.value, placed->extents.x,
                           mat3_apply(&placed->turn, own));
}

typedef struct {
    Vec3 corners[3], normal; // in the world
    int index;
    int feature_count; // -1 until they are listed
    PairFeature features[MOST_TRIANGLE_FEATURES];
} PlacedTriangle;

static void place_triangle(const PlacedShape *placed, int index, PlacedTriangle *triangle) {
    const Surface *surface = &placed->shape->mesh->surface;
    for (int k = 0; k < 3; k++)
        triangle->corners[k] =
            world_point(placed, triangle_corner(surface, &surface->triangles[index], k));
    triangle->normal = mat3_apply(&placed->turn, surface->triangles[index].normal);
    triangle->index = index;
    triangle->feature_count = -1;
}

static void list_features(const PlacedShape *placed, PlacedTriangle *triangle) {
    if (triangle->feature_count >= 0)
        return;
    const Surface *surface = &placed->shape->mesh->surface;
    const Triangle *own = &surface->triangles[triangle->index];
    int numbers[MOST_TRIANGLE_FEATURES], count = 0;
    for (int back = 0; back <= !surface->solid; back++)
        numbers[count++] = triangle_feature(surface, triangle->index, back);
    for (int k = 0; k < 3; k++) {
        if (own->own_corners >> k & 1)
            numbers[count++] = own->corners[k];
        if (own->own_edges >> k & 1)
            numbers[count++] = edge_feature(surface, own->edges[k]);
    }
    for (int k = 0; k < count; k++)
        triangle->features[k] = (PairFeature){place_mesh_feature(placed, numbers[k]), numbers[k]};
    triangle->feature_count = count;
}

// ---- A primitive and a mesh ----

// A lower bound on the distance, by the plane that parts the primitive from the node's centre.
static double node_clearance(const SurfacePair *pair, const TreeNode *node) {
    const PlacedShape *mesh = &pair->shapes[1];
    Nearest nearest = placed_nearest(&pair->shapes[0], world_point(mesh, node->center));
    return nearest.distance -
           mesh->extents.x * node_reach(node, own_axes(mesh, vec3_scale(-1, nearest.normal)));
}

// Tries where the triangle's edges cross a plane, which lies just under the primitive's surface.
static void try_crossings(SurfacePair *pair, const PlacedTriangle *triangle, Vec3 point,
                          Vec3 normal) {
    for (int k = 0; k < 3; k++) {
        Vec3 from = triangle->corners[k], along = vec3_sub(triangle->corners[(k + 1) % 3], from);
        double share = vec3_dot(normal, vec3_sub(point, from)) / vec3_dot(normal, along);
        if (!(share > 0 && share < 1))
            continue;
        Vec3 crossing = vec3_add_scaled(from, share, along);
        note_overlap(pair, -placed_nearest(&pair->shapes[0], crossing).distance, crossing);
    }
}

// Projects to and fro between the two, which finds a point of the triangle inside the primitive,
// or a plane that parts them. Returns a lower bound on their distance.
static double triangle_clearance(SurfacePair *pair, const PlacedTriangle *triangle) {
    const PlacedShape *primitive = &pair->shapes[0], *mesh = &pair->shapes[1];
    Vec3 center = primitive->shape->pose.position.value, point = center;
    double bound = fabs(vec3_dot(triangle->normal, vec3_sub(center, triangle->corners[0]))) -
                   placed_reach(primitive, triangle->normal);
    for (int round = 0; round < 3 && bound < pair->depth; round++) {
        SurfacePoint found = triangle_nearest(&mesh->shape->mesh->surface, triangle->index,
                                              mesh_coordinates(mesh, point));
        point = world_point(mesh, found.point);
        Nearest nearest = placed_nearest(primitive, point);
        note_overlap(pair, -nearest.distance, point);
        point = vec3_add_scaled(point, -nearest.distance, nearest.normal);
        double least = INFINITY;
        for (int k = 0; k < 3; k++)
            least = smaller(least, vec3_dot(nearest.normal, vec3_sub(triangle->corners[k], point)));
        bound = larger(bound, least);
        point = vec3_add_scaled(point, -pair->candidates.size / 4, nearest.normal);
        if (round == 2 && bound < -pair->candidates.size) // a thin plate is easily stepped over
            try_crossings(pair, triangle, point, nearest.normal);
    }
    return bound;
}

// From a point to a feature's padding; a face counts as endless.
static double feature_distance(const PlacedFeature *feature, Vec3 point) {
    Vec3 offset = vec3_sub(point, feature->center);
    double along = vec3_dot(offset, feature->direction), half = feature->local.half_length;
    if (feature->local.type == FEATURE_FACE)
        return fabs(along);
    if (feature->local.type == FEATURE_EDGE)
        offset = vec3_add_scaled(offset, -clamp(along, -half, half), feature->direction);
    if (feature->local.type == FEATURE_RIM)
        offset = vec3_add_scaled(offset, -rim_radius(feature),
                                 direction_across(feature->direction, offset));
    return vec3_length(offset) - feature->padding;
}

// The primitive's features that may be within range of a leaf.
typedef struct {
    const PairFeature *items[MOST_FEATURES];
    int count;
    bool pointed; // a corner or a rim is among them, which alone can meet a face
} NearFeatures;

static void list_near_features(Search *search, const TreeNode *leaf, NearFeatures *near) {
    const PlacedShape *mesh = &search->pair.shapes[1];
    Vec3 center = world_point(mesh, leaf->center);
    double range = search_range(search) + mesh->extents.x * vec3_length(leaf->half);
    near->count = 0, near->pointed = false;
    for (int k = 0; k < search->primitive_count; k++) {
        const PlacedFeature *feature = &search->primitive[k].placed;
        if (feature_distance(feature, center) > range)
            continue;
        near->items[near->count++] = &search->primitive[k];
        near->pointed |=
            feature->local.type == FEATURE_CORNER || feature->local.type == FEATURE_RIM;
    }
}

static void meet_primitive(SurfacePair *pair, const NearFeatures *near,
                           const PairFeature *feature) {
    if (feature->placed.local.type != FEATURE_FACE) {
        for (int k = 0; k < near->count; k++)
            meet_features(pair, near->items[k], feature);
    } else if (near->pointed) {
        PlacedFeature facing[MOST_FEATURES];
        Vec3 toward = vec3_scale(-1, feature->placed.direction);
        for (int k = place_features(&pair->shapes[0], &toward, facing) - 1; k >= 0; k--)
            meet_features(pair, &(PairFeature){facing[k], -1}, feature);
    }
}

static void meet_leaf(Search *search, const TreeNode *leaf) {
    SurfacePair *pair = &search->pair;
    const Triangle *triangles = pair->shapes[1].shape->mesh->surface.triangles;
    NearFeatures near;
    list_near_features(search, leaf, &near);
    for (int t = leaf->first; t < leaf->first + leaf->count; t++) {
        PlacedTriangle triangle;
        place_triangle(&pair->shapes[1], t, &triangle);
        if (triangles[t].hidden || triangle_clearance(pair, &triangle) > search_range(search))
            continue;
        list_features(&pair->shapes[1], &triangle);
        for (int k = 0; k < triangle.feature_count; k++)
            meet_primitive(pair, &near, &triangle.features[k]);
    }
}

static void search_near_primitive(Search *search, const TreeNode *node) {
    SurfacePair *pair = &search->pair;
    const Surface *surface = &pair->shapes[1].shape->mesh->surface;
    if (node->count) {
        meet_leaf(search, node);
        return;
    }
    const TreeNode *children = &surface->nodes[node->first];
    double clearances[2] = {node_clearance(pair, children), node_clearance(pair, children + 1)};
    for (int k = 0, child = clearances[1] < clearances[0]; k < 2; k++, child = !child)
        if (clearances[child] < search_range(search))
            search_near_primitive(search, &children[child]);
}

// ---- Two meshes ----

static Vec3 in_first_axes(const Search *search, Vec3 a) {
    return vec3(vec3_dot(mat3_column(&search->turn, 0), a),
                vec3_dot(mat3_column(&search->turn, 1), a),
                vec3_dot(mat3_column(&search->turn, 2), a));
}

// A lower bound on the distance: by each box against the other's bounds in its axes, then by the
// slabs, which part smooth surfaces that face each other.
static double nodes_clearance(const Search *search, const TreeNode *a, const TreeNode *b) {
    double scale_a = search->pair.shapes[0].extents.x, scale_b = search->pair.shapes[1].extents.x;
    Vec3 half_a = vec3_scale(scale_a, a->half), half_b = vec3_scale(scale_b, b->half);
    Vec3 offset = vec3_add_scaled(search->shift, scale_a, mat3_apply(&search->turn, a->center));
    offset = vec3_add_scaled(offset, -scale_b, b->center);
    Vec3 both_in_a = half_a, both_in_b = half_b;
    for (int k = 0; k < 3; k++) {
        AXIS(both_in_a, k) += box_reach(half_b, mat3_column(&search->turn, k));
        AXIS(both_in_b, k) += box_reach(half_a, mat3_row(&search->turn, k));
    }
    double bound = sqrt(larger(box_distance_square(both_in_a, in_first_axes(search, offset)),
                               box_distance_square(both_in_b, offset)));
    for (int k = 0; k < 2; k++) {
        Vec3 axis = k ? b->normal : mat3_apply(&search->turn, a->normal);
        axis = vec3_scale(copysign(1, vec3_dot(axis, offset)), axis);
        bound =
            larger(bound, vec3_dot(axis, offset) - scale_b * node_reach(b, axis) -
                              scale_a * node_reach(a, in_first_axes(search, vec3_scale(-1, axis))));
    }
    return bound;
}

// How far inside the triangle's borders a point of its plane lies.
static double inset(const PlacedTriangle *triangle, Vec3 point) {
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        Vec3 along = vec3_sub(triangle->corners[(k + 1) % 3], triangle->corners[k]);
        Vec3 inwards = vec3_cross(triangle->normal, along);
        least = smaller(least, vec3_dot(inwards, vec3_sub(point, triangle->corners[k])) /
                                   vec3_length(along));
    }
    return least;
}

// The distance of a triangle from the plane of another. Where an edge pierces that one, no move
// can part them that is shorter than the way to its ends, or from its line to the borders.
static double height_over(SurfacePair *pair, const PlacedTriangle *triangle,
                          const PlacedTriangle *base) {
    double heights[3];
    for (int k = 0; k < 3; k++)
        heights[k] = vec3_dot(base->normal, vec3_sub(triangle->corners[k], base->corners[0]));
    for (int k = 0; k < 3; k++) {
        double from = heights[k], to = heights[(k + 1) % 3], ends = smaller(fabs(from), fabs(to));
        if (from * to >= 0 || ends <= pair->overlap)
            continue;
        Vec3 along = vec3_sub(triangle->corners[(k + 1) % 3], triangle->corners[k]);
        Vec3 point = vec3_add_scaled(triangle->corners[k], from / (from - to), along);
        note_overlap(pair, smaller(ends, inset(base, point) * fabs(from - to) / vec3_length(along)),
                     point);
    }
    return larger(smaller(heights[0], smaller(heights[1], heights[2])),
                  -larger(heights[0], larger(heights[1], heights[2])));
}

// A quick test of two features of triangles, before their meeting is worked out.
static bool may_meet(const PlacedFeature *a, const PlacedFeature *b, double range) {
    if (a->local.type == FEATURE_FACE || b->local.type == FEATURE_FACE)
        return a->local.type == FEATURE_CORNER || b->local.type == FEATURE_CORNER;
    Vec3 offset = vec3_sub(a->center, b->center);
    double reach = a->local.half_length + b->local.half_length + range;
    return vec3_dot(offset, offset) < reach * reach;
}

static bool is_solid(const PlacedShape *placed) {
    return !placed->shape->mesh || placed->shape->mesh->surface.solid;
}

static void meet_triangles(Search *search, PlacedTriangle *a, PlacedTriangle *b) {
    SurfacePair *pair = &search->pair;
    double range = search_range(search);
    double height = height_over(pair, a, b);
    if (height > range || height_over(pair, b, a) > range)
        return;
    search->flush |= fabs(height) < TRUE_OVERLAP * pair->candidates.size &&
                     vec3_dot(a->normal, b->normal) > 0.9999 && is_solid(&pair->shapes[0]) &&
                     is_solid(&pair->shapes[1]);
    list_features(&pair->shapes[0], a);
    list_features(&pair->shapes[1], b);
    for (int i = 0; i < a->feature_count; i++)
        for (int j = 0; j < b->feature_count; j++)
            if (may_meet(&a->features[i].placed, &b->features[j].placed, range))
                meet_features(pair, &a->features[i], &b->features[j]);
}

static void meet_leaves(Search *search, const TreeNode *const leaves[2]) {
    PlacedTriangle triangles[2][LEAF_TRIANGLES];
    int counts[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        const PlacedShape *placed = &search->pair.shapes[side];
        for (int t = leaves[side]->first; t < leaves[side]->first + leaves[side]->count; t++)
            if (!placed->shape->mesh->surface.triangles[t].hidden)
                place_triangle(placed, t, &triangles[side][counts[side]++]);
    }
    for (int i = 0; i < counts[0]; i++)
        for (int j = 0; j < counts[1]; j++)
            meet_triangles(search, &triangles[0][i], &triangles[1][j]);
}

// Opens the larger node; a leaf opens into its triangles if it is much the larger.
static void search_two_meshes(Search *search, const TreeNode *const nodes[2]) {
    const PlacedShape *shapes = search->pair.shapes;
    if (nodes[0]->count && nodes[1]->count) {
        meet_leaves(search, nodes);
        return;
    }
    double sizes[2];
    for (int k = 0; k < 2; k++)
        sizes[k] = nodes[k]->count == 1 ? -1
                                        : shapes[k].extents.x * vec3_length(nodes[k]->half) /
                                              (nodes[k]->count ? 2 : 1);
    int side = sizes[1] > sizes[0], count = nodes[side]->count ? nodes[side]->count : 2;
    const Surface *surface = &shapes[side].shape->mesh->surface;
    const TreeNode *children = &surface->nodes[nodes[side]->count ? 0 : nodes[side]->first],
                   *next[2] = {nodes[0], nodes[1]};
    TreeNode singles[LEAF_TRIANGLES];
    for (int k = 0; k < nodes[side]->count; k++, children = singles)
        singles[k] = triangle_node(surface, nodes[side]->first + k);
    double clearances[LEAF_TRIANGLES] = {0};
    for (int k = 0; k < count; k++) {
        next[side] = &children[k];
        clearances[k] = nodes_clearance(search, next[0], next[1]);
    }
    for (int k = 0, nearer = clearances[1] < clearances[0]; k < count; k++) {
        int child = (k + nearer) % count;
        next[side] = &children[child];
        if (clearances[child] < search_range(search))
            search_two_meshes(search, next);
    }
}

// ---- Either ----

static void prepare(Search *search) {
    SurfacePair *pair = &search->pair;
    const Shape *a = pair->shapes[0].shape, *b = pair->shapes[1].shape;
    double radii[2] = {a->kind->inner_radius(a), b->kind->inner_radius(b)};
    pair->candidates.size = smaller(radii[0], radii[1]);
    pair->deepest = is_solid(&pair->shapes[0]) == is_solid(&pair->shapes[1])
                        ? pair->candidates.size
                        : radii[is_solid(&pair->shapes[1])];
    pair->depth = LEAST_DEPTH * pair->candidates.size;
    search->flush = false;
    search->horizon = 0.25 * (radii[0] + radii[1]); // the stepper moves them no further unseen
    search->shift =
        own_axes(&pair->shapes[1], vec3_sub(a->pose.position.value, b->pose.position.value));
    search->turn =
        quat_matrix(quat_multiply(quat_inverse(b->pose.rotation.value), a->pose.rotation.value));
    PlacedFeature features[MOST_FEATURES];
    search->primitive_count = a->mesh ? 0 : place_features(&pair->shapes[0], NULL, features);
    for (int k = 0; k < search->primitive_count; k++)
        search->primitive[k] = (PairFeature){features[k], -1};
}

static Vec3 core_of(const PlacedShape *placed) {
    const Mesh *mesh = placed->shape->mesh;
    return mesh ? world_point(placed, mesh->core) : placed->shape->pose.position.value;
}

// One shape may lie wholly within the other, where no surfaces cross.
static void try_cores(SurfacePair *pair) {
    for (int side = 0; side < 2; side++) {
        const PlacedShape *outer = &pair->shapes[side];
        const Mesh *mesh = outer->shape->mesh;
        Vec3 core = core_of(&pair->shapes[!side]);
        if (!mesh ||
            (mesh->surface.solid && surface_holds(&mesh->surface, mesh_coordinates(outer, core))))
            note_overlap(pair, -placed_nearest(outer, core).distance, core);
    }
}

// Deepens the search until its meetings account for the overlap. False when they never do.
static bool find_candidates(Search *search, double margin) {
    SurfacePair *pair = &search->pair;
    const Mesh *a = pair->shapes[0].shape->mesh, *b = pair->shapes[1].shape->mesh;
    double size = pair->candidates.size;
    pair->overlap = 0;
    try_cores(pair);
    for (;;) {
        candidates_begin(&pair->candidates, size, margin);
        pair->closest = INFINITY;
        if (a)
            search_two_meshes(search, (const TreeNode *[2]){a->surface.nodes, b->surface.nodes});
        else
            search_near_primitive(search, b->surface.nodes);
        const Candidate *deepest = candidates_deepest(&pair->candidates);
        double held = deepest ? -deepest->meeting.gap : 0;
        bool explained = pair->overlap < TRUE_OVERLAP * size || held > pair->overlap / 2;
        if (pair->depth >= pair->deepest || (explained && !search->flush && held < pair->depth / 2))
            return explained;
        pair->depth = search->flush ? pair->deepest : smaller(4 * pair->depth, pair->deepest);
    }
}

// Shapes so deep in each other that no features meet: the smaller leaves the larger by the surface
// that is nearest to its core. It is pushed where they overlap, or at its centre if it is buried.
static Touch push_out(Tape *tape, const SurfacePair *pair) {
    const Shape *a = pair->shapes[0].shape, *b = pair->shapes[1].shape;
    int small = b->kind->outer_radius(b) < a->kind->outer_radius(a);
    const Shape *leaving = pair->shapes[small].shape;
    Vec3 core = core_of(&pair->shapes[small]);
    Nearest way = contact_nearest(&pair->shapes[!small], core);
    double gap = way.distance + vec3_dot(way.normal, vec3_sub(leaving->pose.position.value, core)) -
                 placed_reach(&pair->shapes[small], vec3_scale(-1, way.normal));
    bool buried = way.distance < leaving->kind->inner_radius(leaving) / 2;
    Real3 normal = real3(vec3_scale(small ? -1 : 1, way.normal));
    Real3 offset = real3_sub(tape, a->pose.position, b->pose.position);
    return (Touch){{smaller(gap, -pair->overlap), real3_dot(tape, normal, offset).slot},
                   normal,
                   buried ? leaving->pose.position : real3(pair->overlap_point),
                   PUSH_OUT_ID};
}

void collide_surfaces(Tape *tape, const Shape *a, const Shape *mesh, double margin,
                      Manifold *manifold) {
    Search search;
    SurfacePair *pair = &search.pair;
    pair->shapes[0] = place_shape(a), pair->shapes[1] = place_shape(mesh);
    Vec3 offset = vec3_sub(a->pose.position.value, mesh->pose.position.value);
    bound_separation(pair->shapes, direction_or(offset, upwards(a)), -INFINITY, manifold);
    manifold->count = 0;
    if (!(manifold->separation < margin))
        return;
    prepare(&search);
    if (!find_candidates(&search, margin)) {
        manifold->touches[manifold->count++] = push_out(tape, pair);
        manifold->separation = manifold->touches->gap.value;
        manifold->axis = manifold->touches->normal.value;
        return;
    }
    const Candidate *deepest = candidates_deepest(&pair->candidates);
    if (deepest)
        bound_separation(pair->shapes, deepest->meeting.normal, deepest->meeting.gap, manifold);
    else
        manifold->separation = larger(manifold->separation, pair->closest < margin ? 0 : margin);
    candidates_touch(tape, &pair->candidates, manifold);
}
