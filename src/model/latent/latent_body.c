#include "model/latent/chart.h"
#include "model/soft/material.h"

#include <cblas.h>

enum { BLOCK_ROWS = 256, MOST_POSE_POINTS = 1000 };
enum { USUAL_NODES = 300, FEWEST_MATCHED = 60, MOST_MATCHED = 1700, MOST_LEVELS = 200 };

// Over its whole range, each mode has at least this share of the strongest one's inertia.
static const double TRACE = 1e-4;
static const double UNEVEN = 3;

static void add_basis_at(const LatentBody *latent, int point, Vec3 at, double share,
                         double *basis) {
    ptrdiff_t handles = latent->decoder->handle_count;
    const double *weights = &latent->decoder->weights[point * handles];
    const double factors[4] = {share * at.x, share * at.y, share * at.z, share};
    for (int c = 0; c < 4; c++)
        for (ptrdiff_t b = 0; b < handles; b++)
            basis[c * handles + b] += factors[c] * weights[b];
}

void add_basis_beside(const LatentBody *latent, int point, Vec3 beside, double share,
                      double *basis) {
    Mat3 undo = mat3_inverse(&latent->placing);
    add_basis_at(latent, point, vec3_add(latent->mesh->points[point], mat3_apply(&undo, beside)),
                 share, basis);
}

void point_basis(const LatentBody *latent, int point, double *basis) {
    memset(basis, 0, (size_t)latent->columns * sizeof *basis);
    add_basis_at(latent, point, latent->mesh->points[point], 1, basis);
}

Vec3 latent_attach(const LatentBody *latent, Vec3 at, Blend *blend) {
    Vec3 nearest = at;
    double least = INFINITY;
    for (int t = 0; t < latent->mesh->triangle_count; t++) {
        const int *points = latent->mesh->triangles[t], face[3] = {0, 1, 2};
        Vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = latent_rest_point(latent, points[k]);
        Vec3 weights = face_weights(corners, face, at), place = face_point(corners, face, weights);
        double distance = vec3_length(vec3_sub(place, at));
        if (!(distance < least))
            continue;
        least = distance;
        nearest = place;
        *blend = (Blend){
            3, {points[0], points[1], points[2]}, .weights = {weights.x, weights.y, weights.z}};
    }
    return nearest;
}

// Adds basis basis' to the Gram matrix, a block of rows at a time.
typedef struct {
    LatentBody *latent;
    double *rows;
    int count;
} GramSum;

static void flush_rows(GramSum *sum) {
    int columns = sum->latent->columns;
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, columns, columns, sum->count, 1, sum->rows,
                columns, sum->rows, columns, 1, sum->latent->gram, columns);
    sum->count = 0;
}

static void add_row(GramSum *sum, const int *points, int count, double weight) {
    const LatentBody *latent = sum->latent;
    double *row = &sum->rows[(ptrdiff_t)sum->count * latent->columns];
    memset(row, 0, (size_t)latent->columns * sizeof *row);
    for (int k = 0; k < count; k++)
        add_basis_at(latent, points[k], latent->mesh->points[points[k]], sqrt(weight), row);
    if (++sum->count == BLOCK_ROWS)
        flush_rows(sum);
}

// Over a triangle, the mean of x x' is (the sum of x x' + (the sum of x)(the sum of x)') / 12.
static bool sum_gram(Arena *scratch, LatentBody *latent) {
    const Mesh *mesh = latent->mesh;
    GramSum sum = {latent, ARENA_TAKE(scratch, double, BLOCK_ROWS * latent->columns), 0};
    double *areas = ARENA_NEW(scratch, double, mesh->point_count), total = 0;
    if (!sum.rows || !areas)
        return false;
    for (int t = 0; t < mesh->triangle_count; t++)
        total += vec3_length(face_area(mesh->points, mesh->triangles[t]));
    for (int t = 0; t < mesh->triangle_count; t++) {
        double share = vec3_length(face_area(mesh->points, mesh->triangles[t])) / total;
        add_row(&sum, mesh->triangles[t], 3, share / 12);
        for (int k = 0; k < 3; k++)
            areas[mesh->triangles[t][k]] += share;
    }
    for (int p = 0; p < mesh->point_count; p++) {
        add_row(&sum, &p, 1, areas[p] / 12);
        add_basis_at(latent, p, mesh->points[p], areas[p] / 3, latent->mean);
    }
    flush_rows(&sum);
    double scale = vec3_length(mat3_column(&latent->placing, 0));
    latent->area = scale * scale * total / 2;
    latent->volume = pow(scale, 3) * mesh->moments.volume;
    return true;
}

static bool move_mass_to_nodes(Arena *scratch, LatentBody *latent, const Lattice *lattice) {
    ptrdiff_t columns = latent->columns;
    GramSum sum = {latent, ARENA_TAKE(scratch, double, (lattice->node_count * columns)),
                   lattice->node_count};
    if (!sum.rows)
        return false;
    memset(latent->gram, 0, (size_t)(columns * columns) * sizeof(double));
    memset(latent->mean, 0, (size_t)columns * sizeof(double));
    for (ptrdiff_t k = 0; k < lattice->node_count * columns; k++) {
        double share = lattice->shares[k / columns];
        sum.rows[k] = sqrt(share) * latent->bases[k];
        latent->mean[k % columns] += share * latent->bases[k];
    }
    flush_rows(&sum);
    return true;
}

static Configuration at_rest(const LatentBody *latent) {
    Configuration at = {.turn = quat_identity()};
    memcpy(at.z, latent->decoder->rest, sizeof at.z);
    return at;
}

static void find_ranges(LatentBody *latent, Chart *chart) {
    const Decoder *decoder = latent->decoder;
    Configuration rest = at_rest(latent);
    double strongest = 1e-6 * latent->area, spans[MOST_MODES];
    chart_make(chart, &rest, false);
    for (int m = 0, i = FRAME_FREEDOMS; m < decoder->modes; m++, i++) {
        latent->low[m] = smaller(decoder->low[m], rest.z[m]);
        latent->high[m] = larger(larger(decoder->high[m], rest.z[m]), latent->low[m] + 1e-6);
        spans[m] = pow(latent->high[m] - latent->low[m], 2);
        strongest = larger(strongest, spans[m] * chart->mass[i * chart->freedoms + i]);
    }
    for (int m = 0, i = FRAME_FREEDOMS; m < decoder->modes; m++, i++) {
        latent->trace[m] = TRACE * strongest / spans[m];
        latent->strengths[m] =
            sqrt(TRACE + spans[m] * chart->mass[i * chart->freedoms + i] / strongest);
    }
    chart->is_made = false;
}

static bool find_start(Arena *scratch, LatentBody *latent, Chart *chart, const Vec3 *pose) {
    int stride = latent->mesh->point_count / MOST_POSE_POINTS + 1,
        count = (latent->mesh->point_count + stride - 1) / stride;
    double *bases = ARENA_TAKE(scratch, double, count * latent->columns);
    Vec3 *targets = ARENA_TAKE(scratch, Vec3, count);
    Configuration at = at_rest(latent);
    if (!bases || !targets)
        return false;
    for (ptrdiff_t k = 0; pose && k < count; k++) {
        point_basis(latent, (int)k * stride, &bases[k * latent->columns]);
        targets[k] = vec3_add(latent->offset, mat3_apply(&latent->placing, pose[k * stride]));
    }
    if (pose)
        chart_find_nearest(chart, &(Sightings){bases, targets, count}, false, true, &at);
    memcpy(latent->start, at.z, sizeof at.z);
    return true;
}

// How many values a coordinate of the mesh's points takes, up to `most`.
static int count_levels(const Mesh *mesh, int axis, double apart, int most) {
    int count = 0;
    for (double level = -INFINITY; level < INFINITY && count <= most; count++) {
        double above = level + apart;
        level = INFINITY;
        for (int p = 0; p < mesh->point_count; p++)
            if (AXIS(mesh->points[p], axis) > above)
                level = smaller(level, AXIS(mesh->points[p], axis));
    }
    return count - 1;
}

// Of the grid whose surface the mesh's points are, with or without its inner nodes; or 0.
static int grid_node_count(const Mesh *mesh) {
    double all = 1, inner = 1, apart = 1e-4 * cbrt(fabs(mesh->moments.volume));
    for (int axis = 0; mesh->point_count <= MOST_MATCHED && axis < 3; axis++) {
        int levels = count_levels(mesh, axis, apart, MOST_LEVELS);
        all *= levels;
        inner *= levels - 2;
    }
    return mesh->point_count == all || mesh->point_count == all - inner ? (int)all : 0;
}

// Of the lattice whose surface the mesh may be, if its triangles are even; or 0.
static int even_node_count(const LatentBody *latent) {
    const Mesh *mesh = latent->mesh;
    double on_surface = mesh->triangle_count / 2.0, pitch = sqrt(latent->area / on_surface);
    double count = latent->volume / pow(pitch, 3) + on_surface / 2 + sqrt(2 * on_surface);
    double mean = 0, largest = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        double area = vec3_length(face_area(mesh->points, mesh->triangles[t]));
        mean += area / mesh->triangle_count;
        largest = larger(largest, area);
    }
    return count <= MOST_MATCHED && largest <= UNEVEN * mean ? (int)count : 0;
}

// A mesh that was learned from its own poses may be a soft body's surface, and a lattice that is as
// fine has that body's stiffness. Only a decoder that has not seen the mesh chains screws.
static int matching_node_count(const LatentBody *latent) {
    if (latent->decoder->layers->parents)
        return USUAL_NODES;
    int count = grid_node_count(latent->mesh);
    count = count ? count : even_node_count(latent);
    return count < FEWEST_MATCHED || count > MOST_MATCHED ? USUAL_NODES : count;
}

// The material is relaxed in the decoder's own rest shape, which is not quite the mesh.
static LatticeResult fill_with_nodes(Arena *arena, Arena *scratch, Chart *chart, const Shape *shape,
                                     int node_count, SoftBody *soft) {
    LatentBody *latent = soft->latent;
    Lattice *lattice = &soft->lattice;
    LatticeResult result = lattice_fill(
        arena, shape, 1, node_count ? node_count : matching_node_count(latent), lattice);
    if (result != LATTICE_MADE)
        return result;
    latent->bases =
        ARENA_LINES(arena, double, (size_t)lattice->node_count *(size_t)latent->columns);
    if (!latent->bases || !latent_follow_surface(scratch, latent, lattice))
        return LATTICE_NO_MEMORY;
    Configuration rest = at_rest(latent);
    chart_make(chart, &rest, false);
    chart_place(chart, latent->bases, lattice->node_count, lattice->nodes, NULL);
    return soft_body_prepare(arena, soft) && latent_relax_inside(arena, scratch, chart, soft) &&
                   (!latent->is_solid || move_mass_to_nodes(scratch, latent, lattice))
               ? LATTICE_MADE
               : LATTICE_NO_MEMORY;
}

static bool cover_with_nodes(Arena *arena, Chart *chart, int node_count, SoftBody *soft) {
    LatentBody *latent = soft->latent;
    Lattice *lattice = &soft->lattice;
    int *points;
    if (!latent_skin(arena, chart, node_count ? node_count : USUAL_NODES, lattice, &points))
        return false;
    latent->bases =
        ARENA_LINES(arena, double, (size_t)lattice->node_count *(size_t)latent->columns);
    for (ptrdiff_t i = 0; latent->bases && i < lattice->node_count; i++)
        point_basis(latent, points[i], &latent->bases[i * latent->columns]);
    soft_body_measure(soft);
    return latent->bases && soft_surface_create(arena, lattice, &soft->surface);
}

LatticeResult latent_body_prepare(Arena *arena, LatentBody *latent, const Shape *shape,
                                  int node_count, const Vec3 *pose, SoftBody *soft) {
    Mat3 turn = quat_matrix(shape->pose.rotation.value),
         scale = mat3_diagonal(vec3_scale(shape->size.value.x, vec3(1, 1, 1)));
    latent->placing = mat3_multiply(&turn, &scale);
    latent->offset =
        vec3_sub(mesh_point(shape, 0), mat3_apply(&latent->placing, *latent->mesh->points));
    latent->freedoms = FRAME_FREEDOMS + latent->decoder->modes;
    latent->columns = 4 * latent->decoder->handle_count;
    latent->gram = ARENA_NEW(arena, double, latent->columns * latent->columns);
    latent->mean = ARENA_NEW(arena, double, latent->columns);
    soft->latent = latent;
    Arena scratch = {0};
    ChartScratch shared = {0};
    Chart chart;
    LatticeResult result = LATTICE_NO_MEMORY;
    if (latent->gram && latent->mean && sum_gram(&scratch, latent) &&
        chart_scratch_create(&scratch, latent, &shared) &&
        chart_create(&scratch, latent, &shared, &chart)) {
        find_ranges(latent, &chart);
        if (!find_start(&scratch, latent, &chart, pose))
            result = LATTICE_NO_MEMORY;
        else if (soft->material->kind->fields[0])
            result = fill_with_nodes(arena, &scratch, &chart, shape, node_count, soft);
        else if (cover_with_nodes(arena, &chart, node_count, soft))
            result = LATTICE_MADE;
    }
    arena_free(&shared.arena);
    arena_free(&scratch);
    return shared.out_of_memory ? LATTICE_NO_MEMORY : result;
}
