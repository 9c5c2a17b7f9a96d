// The points with which a soft body feels others, and the faces that they feel.
#include "model/soft/soft_body.h"

// Two sharp edges can cross with no node inside either body, so such edges carry beads.
static const double SHARP = 0.5;             // the cosine of the angle between their faces
enum { BEAD_GAPS = 4, MOST_BEAD_GAPS = 12 }; // in a spacing, and on an edge

// In spacings: nearer parts of one surface are neighbours, unless they face each other.
static const double STRANGERS = 2.5;

static Vec3 rest_normal(const Lattice *lattice, int face) {
    return direction_or(face_area(lattice->nodes, lattice->faces[face]), vec3(0, 0, 0));
}

static double rest_distance(const Lattice *lattice, int node, int face) {
    const int *corners = lattice->faces[face];
    Vec3 at = lattice->nodes[node];
    return vec3_length(vec3_sub(
        at, face_point(lattice->nodes, corners, face_weights(lattice->nodes, corners, at))));
}

bool may_touch_itself(const Lattice *lattice, const SoftSurface *surface, int node, int face) {
    Vec3 normal = rest_normal(lattice, face);
    Vec3 offset = vec3_sub(lattice->nodes[node], lattice->nodes[lattice->faces[face][0]]);
    return (vec3_dot(normal, offset) > lattice->spacing / 2 &&
            vec3_dot(normal, surface->normals[node]) < -0.5) ||
           rest_distance(lattice, node, face) > STRANGERS * lattice->spacing;
}

// Whether the face's edge from a to b is a ridge.
static bool is_sharp(const Lattice *lattice, const Lists *node_faces, int face, int a, int b) {
    Vec3 normal = rest_normal(lattice, face), edge = vec3_sub(lattice->nodes[b], lattice->nodes[a]);
    for (int k = node_faces->starts[a]; k < node_faces->starts[a + 1]; k++)
        for (int corner = 0; corner < 3; corner++) {
            const int *other = lattice->faces[node_faces->items[k]];
            if (other[corner] != b || other[(corner + 1) % 3] != a)
                continue;
            Vec3 beyond = rest_normal(lattice, node_faces->items[k]);
            return vec3_dot(normal, beyond) < SHARP &&
                   vec3_dot(vec3_cross(normal, beyond), edge) > 0;
        }
    return false;
}

// A face that has only such nodes needs a bead on it, or a body of its own outline slips in.
static bool is_corner(const Lattice *lattice, const Lists *node_faces, int node) {
    int ridges = 0;
    for (int k = node_faces->starts[node]; k < node_faces->starts[node + 1]; k++) {
        const int *face = lattice->faces[node_faces->items[k]];
        for (int corner = 0; corner < 3; corner++)
            ridges += face[corner] == node && is_sharp(lattice, node_faces, node_faces->items[k],
                                                       node, face[(corner + 1) % 3]);
    }
    return ridges >= 3;
}

// These count probes, and fill them in where there is room for them.
static int list_nodes(const Lattice *lattice, const Lists *node_faces, bool inner, int count,
                      SoftProbe *probes) {
    for (int i = 0; i < lattice->node_count; i++) {
        if (inner != (lattice->cell_count && node_faces->starts[i] == node_faces->starts[i + 1]))
            continue;
        if (probes)
            probes[count] = (SoftProbe){{i, i}, 0, lattice->shares[i] * lattice->node_count};
        count++;
    }
    return count;
}

static void list_probes(const Lattice *lattice, const Lists *node_faces, SoftSurface *surface) {
    int count = surface->node_count = list_nodes(lattice, node_faces, false, 0, surface->probes);
    for (int k = 0; k < 3 * lattice->face_count; k++) {
        int a = lattice->faces[k / 3][k % 3], b = lattice->faces[k / 3][(k + 1) % 3];
        bool is_ridge = a < b && is_sharp(lattice, node_faces, k / 3, a, b);
        if (!is_ridge &&
            !(a < b && is_corner(lattice, node_faces, a) && is_corner(lattice, node_faces, b)))
            continue;
        double length =
            vec3_length(vec3_sub(lattice->nodes[a], lattice->nodes[b])) / lattice->spacing;
        int gaps = is_ridge ? (int)clamp(round(BEAD_GAPS * length), 1, MOST_BEAD_GAPS) : 2;
        double share = smaller(lattice->shares[a], lattice->shares[b]) * lattice->node_count / 2;
        for (int bead = 1; bead < gaps; bead++, count++)
            if (surface->probes)
                surface->probes[count] = (SoftProbe){{a, b}, (double)bead / gaps, share};
    }
    surface->probe_count = count;
    surface->count_with_inner = list_nodes(lattice, node_faces, true, count, surface->probes);
}

static void find_spread(const Lattice *lattice, SoftSurface *surface) {
    const SoftProbe *end = surface->probes + surface->node_count;
    for (const SoftProbe *probe = surface->probes; probe < end; probe++)
        surface->middle = vec3_add_scaled(surface->middle, 1.0 / surface->node_count,
                                          lattice->nodes[*probe->nodes]);
    Mat3 spread = {0};
    for (const SoftProbe *probe = surface->probes; probe < end; probe++) {
        Vec3 offset = vec3_sub(lattice->nodes[*probe->nodes], surface->middle);
        mat3_add_outer(&spread, 1, offset, offset);
    }
    surface->inverse_spread = mat3_inverse(&spread);
}

static bool find_clearance(Arena *arena, const Lattice *lattice, SoftSurface *surface) {
    ArenaMark mark = arena_mark(arena);
    Box *boxes = ARENA_TAKE(arena, Box, surface->tree.branch_count);
    int *near = ARENA_TAKE(arena, int, lattice->face_count);
    if (!boxes || !near)
        return false;
    face_tree_fit(&surface->tree, lattice->nodes, boxes);
    surface->clearance = STRANGERS * lattice->spacing;
    for (int p = 0; p < surface->node_count; p++) {
        int node = *surface->probes[p].nodes;
        for (int k = face_tree_near(&surface->tree, boxes, lattice->nodes[node], surface->clearance,
                                    near);
             k--;)
            if (may_touch_itself(lattice, surface, node, near[k]))
                surface->clearance =
                    smaller(surface->clearance, rest_distance(lattice, node, near[k]));
    }
    arena_release(arena, mark);
    return true;
}

bool soft_surface_create(Arena *arena, const Lattice *lattice, SoftSurface *surface) {
    Lists node_faces;
    *surface = (SoftSurface){.normals = ARENA_NEW(arena, Vec3, lattice->node_count)};
    if (!surface->normals ||
        !lists_of_groups(arena, lattice->node_count, (const int *)lattice->faces,
                         lattice->face_count, 3, &node_faces) ||
        !face_tree_create(arena, lattice->nodes, lattice->faces, lattice->face_count,
                          &surface->tree))
        return false;
    for (int i = 0; i < lattice->node_count; i++) {
        Vec3 sum = vec3(0, 0, 0);
        for (int k = node_faces.starts[i]; k < node_faces.starts[i + 1]; k++)
            sum = vec3_add(sum, face_area(lattice->nodes, lattice->faces[node_faces.items[k]]));
        surface->normals[i] = direction_or(sum, sum);
    }
    list_probes(lattice, &node_faces, surface);
    surface->probes = ARENA_TAKE(arena, SoftProbe, surface->count_with_inner);
    if (!surface->probes)
        return false;
    list_probes(lattice, &node_faces, surface);
    if (lattice->face_count)
        find_spread(lattice, surface);
    return find_clearance(arena, lattice, surface);
}
