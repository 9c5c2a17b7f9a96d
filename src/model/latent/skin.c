// The nodes of a latent body without a material: some of its mesh's points. Points merge when they
// share a cell of a grid, the handle that moves them most, and the side that they face. So parts
// stay apart, and plates keep both sides. The outermost stands for them all, which keeps corners.
#include "model/latent/chart.h"

#include <stdlib.h>

enum { KEY_WIDTH = 5, MOST_COARSENINGS = 6 };
static const double WELD = 1e-6, COARSER = 1.25; // of the mesh's size; of a cell

typedef struct {
    int key[KEY_WIDTH]; // the handle, the cell, the side
    int point;
} Member;

typedef struct {
    Arena *scratch;
    Chart *chart;
    const LatentBody *latent;
    Member *members; // sorted
    int *groups;     // [point]
    Vec3 *normals;   // [point]
    int *handles;    // [point]
    Vec3 corner;
    double size;
} Clustering;

static int compare_members(const void *left, const void *right) {
    const Member *a = left, *b = right;
    for (int k = 0; k < KEY_WIDTH; k++)
        if (a->key[k] != b->key[k])
            return a->key[k] < b->key[k] ? -1 : 1;
    return a->point - b->point;
}

static int side_of(Vec3 normal) {
    double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    int axis = z >= x && z >= y ? 2 : y >= x;
    return 2 * axis + (AXIS(normal, axis) < 0);
}

// Returns the number of groups.
static int cluster(const Clustering *own, double cell, bool by_side) {
    const Mesh *mesh = own->latent->mesh;
    for (int p = 0; p < mesh->point_count; p++) {
        Vec3 at = vec3_scale(1 / cell, vec3_sub(mesh->points[p], own->corner));
        own->members[p] = (Member){{own->handles[p], (int)at.x, (int)at.y, (int)at.z,
                                    by_side ? side_of(own->normals[p]) : 0},
                                   p};
    }
    qsort(own->members, (size_t)mesh->point_count, sizeof(Member), compare_members);
    int count = 0;
    for (int k = 0; k < mesh->point_count; k++) {
        count += !k || memcmp(own->members[k].key, own->members[k - 1].key,
                              sizeof own->members[k].key) != 0;
        own->groups[own->members[k].point] = count - 1;
    }
    return count;
}

static void describe_points(Clustering *own) {
    const Mesh *mesh = own->latent->mesh;
    const Decoder *decoder = own->latent->decoder;
    Box box = {*mesh->points, *mesh->points};
    for (int p = 0; p < mesh->point_count; p++) {
        const double *weights = &decoder->weights[(ptrdiff_t)p * decoder->handle_count];
        for (int b = 0; b < decoder->handle_count; b++)
            own->handles[p] = weights[b] > weights[own->handles[p]] ? b : own->handles[p];
        box = box_around(box, mesh->points[p]);
    }
    for (int k = 0; k < 3 * mesh->triangle_count; k++) {
        Vec3 *normal = &own->normals[mesh->triangles[k / 3][k % 3]];
        *normal = vec3_add(*normal, face_area(mesh->points, mesh->triangles[k / 3]));
    }
    own->corner = box.low;
    own->size = vec3_length(vec3_sub(box.high, box.low));
}

// A mesh with few enough points is only welded. One of many parts keeps more than were asked for.
static int choose_groups(const Clustering *own, int node_count, double area) {
    int count = cluster(own, WELD * own->size, false);
    for (int round = 0; count > node_count && round < MOST_COARSENINGS; round++)
        count = cluster(own, sqrt(area / node_count) * pow(COARSER, round), true);
    return count;
}

static void choose_points(const Clustering *own, int *points) {
    const Mesh *mesh = own->latent->mesh;
    Vec3 middles[MOST_HANDLES] = {0};
    double counts[MOST_HANDLES] = {0}, furthest = 0;
    for (int p = 0; p < mesh->point_count; p++) {
        Vec3 *middle = &middles[own->handles[p]];
        *middle = vec3_add_scaled(*middle, 1 / ++counts[own->handles[p]],
                                  vec3_sub(mesh->points[p], *middle));
    }
    for (int k = 0, group = -1; k < mesh->point_count; k++) {
        int p = own->members[k].point;
        double distance = vec3_length(vec3_sub(mesh->points[p], middles[own->handles[p]]));
        if (own->groups[p] != group || distance > furthest) {
            group = own->groups[p];
            points[group] = p;
            furthest = distance;
        }
    }
}

// Counts them, and fills them in where there is room for them.
static void list_faces(const Clustering *own, Lattice *lattice) {
    const Mesh *mesh = own->latent->mesh;
    double volume = 0;
    for (int t = 0; t < mesh->triangle_count; t++)
        volume += vec3_dot(face_area(mesh->points, mesh->triangles[t]),
                           vec3_sub(mesh->points[*mesh->triangles[t]], mesh->moments.center));
    lattice->face_count = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        int face[3];
        for (int k = 0; k < 3; k++)
            face[k] = own->groups[mesh->triangles[t][volume < 0 ? 2 - k : k]];
        if (!(vec3_length(face_area(lattice->nodes, face)) > 1e-6 * pow(lattice->spacing, 2)))
            continue;
        if (lattice->faces)
            memcpy(lattice->faces[lattice->face_count], face, sizeof face);
        lattice->face_count++;
    }
}

static bool make_lattice(Arena *arena, const Clustering *own, int node_count, Lattice *lattice,
                         int **points) {
    const LatentBody *latent = own->latent;
    double scale = vec3_length(mat3_column(&latent->placing, 0));
    int count = choose_groups(own, node_count, latent->area / (scale * scale)),
        most = count + node_count;
    if (!(*points = ARENA_NEW(arena, int, most)))
        return false;
    choose_points(own, *points);
    if (!latent_add_extremes(own->scratch, own->chart, scale * own->size, *points, &count, most))
        return false;
    *lattice = (Lattice){.nodes = ARENA_TAKE(arena, Vec3, count),
                         .shares = ARENA_TAKE(arena, double, count),
                         .node_count = count,
                         .spacing = sqrt(latent->area / node_count),
                         .volume = latent->volume};
    if (!lattice->nodes || !lattice->shares)
        return false;
    for (int i = 0; i < count; i++) {
        lattice->nodes[i] = latent_rest_point(latent, (*points)[i]);
        lattice->shares[i] = 1.0 / count;
    }
    list_faces(own, lattice);
    lattice->faces = arena_take(arena, (size_t)lattice->face_count, sizeof *lattice->faces);
    if (lattice->faces)
        list_faces(own, lattice);
    return lattice->faces;
}

bool latent_skin(Arena *arena, Chart *chart, int node_count, Lattice *lattice, int **points) {
    const LatentBody *latent = chart->body;
    Arena scratch = {0};
    int count = latent->mesh->point_count;
    Clustering own = {&scratch,
                      chart,
                      latent,
                      ARENA_TAKE(&scratch, Member, count),
                      ARENA_TAKE(&scratch, int, count),
                      ARENA_NEW(&scratch, Vec3, count),
                      .handles = ARENA_NEW(&scratch, int, count)};
    bool made = own.members && own.groups && own.normals && own.handles;
    if (made)
        describe_points(&own);
    made = made && make_lattice(arena, &own, node_count, lattice, points);
    arena_free(&scratch);
    return made;
}
