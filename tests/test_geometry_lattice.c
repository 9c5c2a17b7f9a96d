// Lattices against counts, volumes and symmetries that are known beforehand.
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "format/mesh/mesh_file.h"
#include "geometry/lattice.h"
#include "support/check.h"

enum { MOST_POINTS = 2000 };

static const double PITCH = 0.05;

static Shape placed(const ShapeKind *kind, Vec3 size, Vec3 position, Vec3 turn) {
    return (Shape){
        .kind = kind, .size = real3(size), .pose = {real3(position), rotation(quat_exp(turn))}};
}

static Shape centred(const ShapeKind *kind, double x, double y, double z) {
    return placed(kind, vec3(x, y, z), vec3(0, 0, 0), vec3(0, 0, 0));
}

static Lattice filled(Arena *arena, const Shape *parts, int part_count, int node_count) {
    Lattice lattice;
    assert_int_equal(lattice_fill(arena, parts, part_count, node_count, &lattice), LATTICE_MADE);
    return lattice;
}

static Lattice joined(Arena *arena, const Vec3 *points, int count) {
    Lattice lattice;
    assert_int_equal(lattice_of_points(arena, points, count, &lattice), LATTICE_MADE);
    assert_memory_equal(lattice.nodes, points, (size_t)count * sizeof *points);
    return lattice;
}

static Vec3 twice_area(const Vec3 *nodes, int a, int b, int c) {
    return vec3_cross(vec3_sub(nodes[b], nodes[a]), vec3_sub(nodes[c], nodes[a]));
}

// How many cells can be reached from the first through faces.
static int cells_reached(Arena *arena, const Lattice *lattice) {
    int *queue = ARENA_NEW(arena, int, lattice->cell_count), count = 1;
    int *waiting = ARENA_NEW(arena, int, lattice->cell_count), left = lattice->cell_count - 1;
    int *marks = ARENA_NEW(arena, int, lattice->node_count);
    for (int k = 0; k < left; k++)
        waiting[k] = k + 1;
    for (int head = 0; head < count; head++) {
        for (int corner = 0; corner < 4; corner++)
            marks[lattice->cells[queue[head]][corner]] = head + 1;
        for (int k = left - 1; k >= 0; k--) {
            int shared = 0;
            for (int corner = 0; corner < 4; corner++)
                shared += marks[lattice->cells[waiting[k]][corner]] == head + 1;
            if (shared == 3)
                queue[count++] = waiting[k], waiting[k] = waiting[--left];
        }
    }
    return count;
}

// Checks that it is one solid piece, which its faces enclose. Returns the cells' volume.
static double check_solid(Arena *arena, const Lattice *lattice, double least_height) {
    const Vec3 *nodes = lattice->nodes;
    bool *used = ARENA_NEW(arena, bool, lattice->node_count);
    double volume = 0, enclosed = 0, shares = 0;
    for (int c = 0; c < lattice->cell_count; c++) {
        const int *n = lattice->cells[c];
        double six =
            vec3_dot(twice_area(nodes, n[0], n[1], n[2]), vec3_sub(nodes[n[3]], nodes[n[0]]));
        for (int k = 0; k < 4; k++) {
            double base = vec3_length(twice_area(nodes, n[k], n[(k + 1) % 4], n[(k + 2) % 4]));
            assert_below(least_height * lattice->spacing, six / base);
            used[n[k]] = true;
        }
        volume += six / 6;
    }
    for (int f = 0; f < lattice->face_count; f++) {
        const int *n = lattice->faces[f];
        enclosed += vec3_dot(twice_area(nodes, n[0], n[1], n[2]), nodes[n[0]]) / 6;
    }
    for (int i = 0; i < lattice->node_count; i++) {
        assert_true(used[i]);
        shares += lattice->shares[i];
    }
    assert_near(enclosed, volume, 1e-9 * volume);
    assert_near(shares, 1, 1e-12);
    assert_int_equal(cells_reached(arena, lattice), lattice->cell_count);
    return volume;
}

static Vec3 weighted_center(const Lattice *lattice) {
    Vec3 center = {0};
    for (int i = 0; i < lattice->node_count; i++)
        center = vec3_add_scaled(center, lattice->shares[i], lattice->nodes[i]);
    return center;
}

static void assert_same_point(Vec3 a, Vec3 b, double tolerance) {
    assert_near(vec3_length(vec3_sub(a, b)), 0, tolerance);
}

static void a_box_is_filled_exactly(void **state) {
    (void)state;
    Arena arena = {0};
    Shape cube = placed(&SHAPE_BOX, vec3(2, 2, 2), vec3(1, 2, 3), vec3(0.3, 0.5, 0.7));
    for (int side = 2; side <= 8; side += 3) {
        int n = side - 1;
        Lattice lattice = filled(&arena, &cube, 1, side * side * side);
        assert_int_equal(lattice.node_count, side * side * side);
        assert_int_equal(lattice.face_count, 12 * n * n);
        assert_near(lattice.spacing, 2.0 / n, 1e-12);
        assert_near(check_solid(&arena, &lattice, 0.57), 8, 1e-9);
        assert_near(lattice.shares[0], 1 / (8.0 * n * n * n), 1e-12);
        assert_same_point(weighted_center(&lattice), vec3(1, 2, 3), 1e-12);
        IndexPair *links;
        assert_int_equal(lattice_links(&arena, &lattice, &links),
                         3 * n * side * side + 6 * n * n * side);
    }
    Shape plate = centred(&SHAPE_BOX, 1, 0.001, 1), beam = centred(&SHAPE_BOX, 0.03, 0.1, 0.03);
    Lattice lattice = filled(&arena, &plate, 1, 200);
    assert_int_equal(lattice.node_count, 200);
    assert_near(check_solid(&arena, &lattice, 0), 0.001, 1e-12);
    lattice = filled(&arena, &beam, 1, 400);
    assert_int_equal(lattice.node_count, 16 * 5 * 5);
    for (int i = 0; i < 400; i++) {
        int slab = i / 25;
        assert_near(lattice.nodes[i].y, -0.05 + slab * 0.1 / 15, 1e-12);
    }
    arena_free(&arena);
}

static void round_shapes_keep_their_symmetry_and_fat_cells(void **state) {
    (void)state;
    const Shape shapes[] = {centred(&SHAPE_SPHERE, 1, 0, 0), centred(&SHAPE_CAPSULE, 0.3, 1, 0),
                            centred(&SHAPE_CYLINDER, 0.5, 1, 0)};
    const double volumes[] = {4 * M_PI / 3, M_PI * 0.09 * 1.4, M_PI / 4};
    const int counts[] = {128, 300, 700};
    for (int k = 0; k < 9; k++) {
        Arena arena = {0};
        const Shape *shape = &shapes[k / 3];
        Lattice lattice = filled(&arena, shape, 1, counts[k % 3]);
        assert_near(lattice.node_count, counts[k % 3], 0.15 * counts[k % 3]);
        assert_near(lattice.volume, volumes[k / 3], 1e-12);
        assert_near(check_solid(&arena, &lattice, 0.35) / lattice.volume, 1, k % 3 ? 0.07 : 0.12);
        assert_same_point(weighted_center(&lattice), vec3(0, 0, 0), 1e-9);
        for (int j = 0; j < 3 * lattice.face_count; j++)
            assert_near(
                shape->kind->nearest(shape, lattice.nodes[lattice.faces[j / 3][j % 3]]).distance, 0,
                0.2 * lattice.spacing);
        for (int i = 0; i < lattice.node_count; i++)
            assert_below(0.1 / lattice.node_count, lattice.shares[i]);
        arena_free(&arena);
    }
}

static void unions_count_overlaps_once_and_keep_thin_parts(void **state) {
    (void)state;
    Arena arena = {0};
    Shape balls[] = {
        placed(&SHAPE_SPHERE, vec3(1, 0, 0), vec3(-0.5, 0, 0), vec3(0, 0, 0)),
        placed(&SHAPE_SPHERE, vec3(1, 0, 0), vec3(0.5, 0, 0), vec3(0, 0, 0)),
        placed(&SHAPE_CYLINDER, vec3(0.05, 6, 0), vec3(0, 0, 0), vec3(0, M_PI / 2, 0))};
    assert_near(filled(&arena, balls, 2, 100).volume, 8 * M_PI / 3 - 5 * M_PI / 12, 0.03);
    balls[0].pose.position.value.x = -3, balls[1].pose.position.value.x = 3;
    Lattice dumbbell = filled(&arena, balls, 3, 400);
    check_solid(&arena, &dumbbell, 0.35);
    // A grid over their whole bounding box would have 10^10 nodes.
    balls[1].pose.position.value = vec3(500, 500, 500);
    assert_near(filled(&arena, balls, 2, 400).node_count, 400, 60);
    arena_free(&arena);
}

static void untidy_meshes_are_filled(void **state) {
    (void)state;
    const char *folder = "../shared/data/meshes/static";
    if (access(folder, R_OK)) {
        print_message("%s is absent\n", folder);
        skip();
    }
    const char *names[] = {"spot_tris.obj", "suzanne_ascii.ply", "plane_holes.obj"};
    for (int k = 0; k < 3; k++) {
        Arena arena = {0};
        Shape shape = placed(&SHAPE_MESH, vec3(1, 0, 0), vec3(1, 2, 3), vec3(0, 0, 1));
        shape.mesh = mesh_read(&(Context){0}, &arena,
                               arena_format(&arena, "%s/%s", folder, names[k]), false);
        assert_non_null(shape.mesh);
        Lattice lattice = filled(&arena, &shape, 1, 500);
        assert_near(lattice.node_count, 500, 75);
        assert_near(check_solid(&arena, &lattice, 0.35) / lattice.volume, 1, k < 2 ? 0.1 : 0.4);
        assert_same_point(weighted_center(&lattice), vec3(1, 2, 3), 0.05 * lattice.spacing);
        arena_free(&arena);
    }
}

// The corners of the voxels marked '#', in rows of seven, and two deep.
static int voxel_points(const char *rows, Vec3 *points) {
    int count = 0, row_count = (int)strlen(rows) / 7;
    for (int k = 0; k < 8 * (row_count + 1) * 3; k++) {
        int x = k / 3 / (row_count + 1), y = k / 3 % (row_count + 1);
        bool corner = false;
        for (int j = 0; j < 4; j++) {
            int column = x - j % 2, row = y - j / 2;
            corner |= column >= 0 && column < 7 && row >= 0 && row < row_count &&
                      rows[7 * row + column] == '#';
        }
        if (corner)
            points[count++] = vec3_scale(PITCH, vec3(x, y, k % 3));
    }
    return count;
}

static const char U_SHAPE[] = "###..##"
                              "###..##"
                              "###..##"
                              "#######";

// Each cell as the sum of its scrambled nodes, so that no order matters.
static uint64_t fingerprint(const Lattice *lattice) {
    uint64_t total = 0;
    for (int c = 0; c < lattice->cell_count; c++) {
        Random cell = {0};
        for (int corner = 0; corner < 4; corner++)
            cell.state += random_bits(&(Random){(uint64_t)lattice->cells[c][corner]});
        total += random_bits(&cell);
    }
    return total;
}

static void turn_and_round(Vec3 *points, int count) {
    for (int i = 0; i < count; i++) {
        Vec3 p = vec3_add(vec3(1, 2, 3), quat_apply(quat_exp(vec3(2, -1, 0.7)), points[i]));
        points[i] = vec3(round(p.x * 1e7) / 1e7, round(p.y * 1e7) / 1e7, round(p.z * 1e7) / 1e7);
    }
}

static void voxels_keep_their_corners_however_they_are_turned(void **state) {
    (void)state;
    for (int stray = 0; stray < 2; stray++) {
        Arena arena = {0};
        Vec3 points[MOST_POINTS];
        int count = voxel_points(U_SHAPE, points);
        if (stray)
            points[count++] = vec3_scale(PITCH, vec3(1, 1, 3));
        Lattice plain = joined(&arena, points, count);
        assert_int_equal(plain.cell_count, stray ? 6 * 44 + 1 : 5 * 44);
        assert_near(check_solid(&arena, &plain, 0.5) / pow(PITCH, 3), 44 + stray / 6.0, 1e-9);
        assert_near(plain.volume / pow(PITCH, 3), 44 + stray / 6.0, 1e-9);
        assert_near(plain.spacing, PITCH, 1e-12);
        turn_and_round(points, count);
        Lattice turned = joined(&arena, points, count);
        check_solid(&arena, &turned, 0.5);
        assert_int_equal(turned.cell_count, plain.cell_count);
        if (!stray)
            assert_true(fingerprint(&turned) == fingerprint(&plain));
        arena_free(&arena);
    }
}

static void links_join_a_grids_eighteen_neighbours(void **state) {
    (void)state;
    Arena arena = {0};
    Vec3 points[MOST_POINTS];
    int count = voxel_points(U_SHAPE, points), k = 0;
    Lattice lattice = joined(&arena, points, count);
    IndexPair *links;
    int link_count = lattice_links(&arena, &lattice, &links);
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (vec3_length(vec3_sub(points[a], points[b])) < 1.5 * PITCH) {
                assert_below(k, link_count);
                assert_true(links[k].a == a && links[k].b == b);
                k++;
            }
    assert_int_equal(k, link_count);
    arena_free(&arena);
}

// In a ring of radii 1 and 0.4, or on it.
static void sample_ring(bool surface, int count, Vec3 *points) {
    Random random = {7};
    for (int i = 0; i < count; i++) {
        double around = random_uniform(&random, 0, 2 * M_PI);
        double angle = random_uniform(&random, 0, 2 * M_PI);
        double radius = 0.4 * (surface ? 1 : sqrt(random_uniform(&random, 0, 1)));
        double out = 1 + radius * cos(angle);
        points[i] = vec3(out * cos(around), out * sin(around), radius * sin(angle));
    }
}

static void random_samples_of_a_ring_leave_its_hole_open(void **state) {
    (void)state;
    for (int surface = 0; surface < 2; surface++) {
        Arena arena = {0};
        Vec3 points[MOST_POINTS];
        sample_ring(surface, 1000, points);
        Lattice lattice = joined(&arena, points, 1000);
        double share = check_solid(&arena, &lattice, 0) / (2 * M_PI * M_PI * 0.16);
        assert_near(share, surface ? 0.95 : 0.82, 0.08);
        for (int k = 0; k < 16 * lattice.cell_count; k++) {
            const int *cell = lattice.cells[k / 16];
            assert_below(0.8, vec3_length(vec3_add(points[cell[k % 4]], points[cell[k / 4 % 4]])));
        }
        arena_free(&arena);
    }
}

static void flat_points_are_linked_without_cells(void **state) {
    (void)state;
    Arena arena = {0};
    Vec3 points[MOST_POINTS];
    IndexPair *links;
    for (int i = 0; i < 10; i++) // two lines of five, far apart
        points[i] = vec3_scale(i < 5 ? i : i + 20, vec3(1, 2, 3));
    Lattice lattice = joined(&arena, points, 10);
    assert_int_equal(lattice.cell_count + lattice.face_count, 0);
    assert_int_equal(lattice_links(&arena, &lattice, &links), 7 + 1 + 7);
    assert_true(links[7].a == 4 && links[7].b == 5);
    for (int i = 0; i < 25; i++) {
        int row = i / 5;
        points[i] = vec3(i % 5, row, 0);
    }
    turn_and_round(points, 25);
    lattice = joined(&arena, points, 25);
    assert_int_equal(lattice_links(&arena, &lattice, &links), 40 + 32 + 30);
    Vec3 at = vec3_scale(0.5, vec3_add(points[3], points[9])), sum = {0};
    Blend blend;
    lattice_follow(&lattice, at, &blend);
    for (int k = 0; k < blend.count; k++)
        sum = vec3_add_scaled(sum, blend.weights[k], points[blend.nodes[k]]);
    assert_same_point(sum, at, 1e-6);
    lattice = joined(&arena, points, 1);
    assert_int_equal(lattice_links(&arena, &lattice, &links), 0);
    lattice_follow(&lattice, at, &blend);
    assert_near(blend.weights[0], 1, 0);
    lattice_spread(&lattice, at, &blend);
    assert_near(blend.weights[0], 1, 0);
    arena_free(&arena);
}

static void bad_input_is_named(void **state) {
    (void)state;
    Arena arena = {0};
    Lattice lattice;
    const Shape empty[] = {centred(&SHAPE_BOX, 1, 1, 0), centred(&SHAPE_SPHERE, 0, 0, 0),
                           centred(&SHAPE_SPHERE, NAN, 0, 0), centred(&SHAPE_PLANE, 0, 0, 1)};
    for (int k = 0; k < 4; k++)
        assert_int_equal(lattice_fill(&arena, &empty[k], 1, 100, &lattice), LATTICE_NO_VOLUME);
    Vec3 points[50];
    sample_ring(false, 50, points);
    assert_int_equal(lattice_of_points(&arena, points, 0, &lattice), LATTICE_NO_VOLUME);
    points[31] = points[8];
    assert_int_equal(lattice_of_points(&arena, points, 50, &lattice), LATTICE_COINCIDENT);
    assert_true(lattice.coincident.a == 8 && lattice.coincident.b == 31);
    for (int k = 0; k < 2; k++) {
        points[31].y = k ? NAN : INFINITY;
        assert_int_equal(lattice_of_points(&arena, points, 50, &lattice), LATTICE_NO_VOLUME);
    }
    arena_free(&arena);
}

static Vec3 blended(const Lattice *lattice, const Blend *blend, Vec3 shift) {
    Vec3 sum = {0};
    double total = 0;
    for (int k = 0; k < blend->count; k++) {
        double weight = blend->weights[k] + vec3_dot(blend->slopes[k], shift);
        sum = vec3_add_scaled(sum, weight, lattice->nodes[blend->nodes[k]]);
        total += weight;
    }
    assert_near(total, 1, 1e-9);
    return sum;
}

static Vec3 random_point(Random *random, double reach) {
    Vec3 point;
    for (int k = 0; k < 3; k++)
        AXIS(point, k) = random_uniform(random, -reach, reach);
    return point;
}

// Weights that sum to 1 and give back the point itself follow every affine motion.
static void points_follow_affine_motion(void **state) {
    (void)state;
    Arena arena = {0};
    Vec3 points[MOST_POINTS];
    sample_ring(true, 300, points);
    Shape ball = centred(&SHAPE_SPHERE, 1, 0, 0), plate = centred(&SHAPE_BOX, 2, 1, 0.05);
    const Lattice lattices[] = {filled(&arena, &ball, 1, 200), filled(&arena, &plate, 1, 200),
                                joined(&arena, points, 300)};
    Random random = {1};
    for (int k = 0; k < 600; k++) {
        const Lattice *lattice = &lattices[k % 3];
        int node = k % 2 ? -1 : random_below(&random, lattice->node_count);
        Vec3 at = node < 0 ? random_point(&random, 2) : lattice->nodes[node];
        Vec3 shift = random_point(&random, 0.3);
        Blend blend;
        lattice_follow(lattice, at, &blend);
        assert_same_point(blended(lattice, &blend, shift), vec3_add(at, shift), 1e-9);
        for (int j = 0; node >= 0 && j < blend.count; j++)
            assert_near(blend.weights[j], blend.nodes[j] == node, 0);
    }
    Lattice slotted = joined(&arena, points, voxel_points(U_SHAPE, points));
    Blend blend;
    lattice_follow(&slotted, vec3_scale(PITCH, vec3(3.9, 0.2, 1)), &blend);
    for (int k = 0; k < blend.count; k++)
        assert_below(points[blend.nodes[k]].x, 3.5 * PITCH);
    arena_free(&arena);
}

static void a_load_is_centred_as_near_as_the_body_allows(void **state) {
    (void)state;
    Arena arena = {0};
    Shape cube = centred(&SHAPE_BOX, 2, 2, 2);
    Lattice lattice = filled(&arena, &cube, 1, 216);
    Random random = {2};
    for (int k = 0; k < 300; k++) {
        Vec3 at = random_point(&random, 1.5);
        Vec3 inside = {clamp(at.x, -1, 1), clamp(at.y, -1, 1), clamp(at.z, -1, 1)};
        Blend blend;
        lattice_spread(&lattice, k % 2 ? at : inside, &blend);
        assert_same_point(blended(&lattice, &blend, vec3(1, 1, 1)), inside, 1e-5);
        for (int j = 0; j < blend.count; j++)
            assert_true(blend.weights[j] >= 0);
    }
    Blend blend;
    lattice_spread(&lattice, vec3(0.2, 0.2, 0.2), &blend); // on an inner node
    for (int j = 0; j < blend.count; j++)
        assert_below(blend.weights[j], 0.1);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_filled_exactly),
        cmocka_unit_test(round_shapes_keep_their_symmetry_and_fat_cells),
        cmocka_unit_test(unions_count_overlaps_once_and_keep_thin_parts),
        cmocka_unit_test(untidy_meshes_are_filled),
        cmocka_unit_test(voxels_keep_their_corners_however_they_are_turned),
        cmocka_unit_test(links_join_a_grids_eighteen_neighbours),
        cmocka_unit_test(random_samples_of_a_ring_leave_its_hole_open),
        cmocka_unit_test(flat_points_are_linked_without_cells),
        cmocka_unit_test(bad_input_is_named),
        cmocka_unit_test(points_follow_affine_motion),
        cmocka_unit_test(a_load_is_centred_as_near_as_the_body_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
