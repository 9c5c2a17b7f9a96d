// Mass properties against the textbook's closed forms, and the broad phase against brute force.
#include "base/random.h"
#include "geometry/broad_phase.h"
#include "geometry/shape.h"
#include "support/check.h"

static const double R = 0.3, L = 1.1;

static void check_mass_derivatives(Shape shape) {
    Tape tape = {0};
    tape_clear(&tape);
    Shape taped = shape;
    taped.size.slot = tape_slots(&tape, true, 3);
    ShapeMass mass = shape.kind->mass(&tape, &taped);
    double tangents[128][TAPE_LANE_GROUP] = {0};
    assert_below(tape.end.slots, 128);
    for (int k = 0; k < 3; k++)
        tangents[taped.size.slot + k][k] = 1;
    tape_push(&tape, (TapeMark){0}, *tangents, TAPE_LANE_GROUP);
    for (int k = 0; k < shape.kind->size_count[!shape.planar]; k++) {
        const double step = 1e-6;
        Shape less = shape, more = shape;
        AXIS(less.size.value, k) -= step, AXIS(more.size.value, k) += step;
        ShapeMass low = shape.kind->mass(NULL, &less), high = shape.kind->mass(NULL, &more);
        assert_near(tangents[mass.volume.slot][k],
                    (high.volume.value - low.volume.value) / (2 * step), 1e-8);
        for (int i = 0; i < 3; i++)
            assert_near(tangents[mass.gyration.slot + i][k],
                        (AXIS(high.gyration.value, i) - AXIS(low.gyration.value, i)) / (2 * step),
                        1e-8);
    }
    tape_free(&tape);
}

static void masses_match_closed_forms(void **state) {
    (void)state;
    double tube = M_PI * R * R * L, ball = 4 * M_PI * R * R * R / 3;
    double tube_across = (3 * R * R + L * L) / 12;
    double capsule_across =
        (tube * tube_across + ball * (0.4 * R * R + L * L / 4 + 3 * L * R / 8)) / (tube + ball);
    double capsule_about = (tube * R * R / 2 + ball * 0.4 * R * R) / (tube + ball);
    double strip = 2 * R * L, disk = M_PI * R * R, centroid = 4 * R / (3 * M_PI);
    double half_disks = R * R / 2 - pow(centroid, 2) + pow(L / 2 + centroid, 2);
    double stadium = (strip * (4 * R * R + L * L) / 12 + disk * half_disks) / (strip + disk);
    const struct {
        const ShapeKind *kind;
        bool planar;
        Vec3 size;
        double volume;
        Vec3 gyration;
        double inner, outer;
    } cases[] = {
        {&SHAPE_SPHERE, false, vec3(R, 0, 0), ball, vec3_scale(0.4 * R * R, vec3(1, 1, 1)), R, R},
        {&SHAPE_SPHERE, true, vec3(R, 0, 0), disk, vec3(0, 0, R * R / 2), R, R},
        {&SHAPE_BOX, false, vec3(2, 3, 6), 36, vec3(45. / 12, 40. / 12, 13. / 12), 1, 3.5},
        {&SHAPE_BOX, true, vec3(3, 4, 0), 12, vec3(0, 0, 25. / 12), 1.5, 2.5},
        {&SHAPE_CYLINDER, false, vec3(R, L, 0), tube, vec3(tube_across, tube_across, R * R / 2), R,
         sqrt(R * R + L * L / 4)},
        {&SHAPE_CAPSULE, false, vec3(R, L, 0), tube + ball,
         vec3(capsule_across, capsule_across, capsule_about), R, R + L / 2},
        {&SHAPE_CAPSULE, true, vec3(R, L, 0), strip + disk, vec3(0, 0, stadium), R, R + L / 2},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        Shape shape = {
            .kind = cases[k].kind, .size = real3(cases[k].size), .planar = cases[k].planar};
        ShapeMass mass = shape.kind->mass(NULL, &shape);
        assert_near(mass.volume.value, cases[k].volume, 1e-14);
        for (int i = shape.planar ? 2 : 0; i < 3; i++)
            assert_near(AXIS(mass.gyration.value, i), AXIS(cases[k].gyration, i), 1e-14);
        assert_near(shape.kind->inner_radius(&shape), cases[k].inner, 1e-14);
        assert_near(shape.kind->outer_radius(&shape), cases[k].outer, 1e-14);
        check_mass_derivatives(shape);
    }
}

static void check_overlaps(const Ball *balls, int count) {
    Arena arena = {0};
    IndexPair *pairs;
    int found = overlapping_balls(&arena, balls, count, &pairs), expected = 0;
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (vec3_length(vec3_sub(balls[a].center, balls[b].center)) <
                balls[a].radius + balls[b].radius) {
                assert_true(expected < found && pairs[expected].a == a && pairs[expected].b == b);
                expected++;
            }
    assert_int_equal(found, expected);
    arena_free(&arena);
}

static void the_broad_phase_matches_brute_force(void **state) {
    (void)state;
    enum { MOST = 1500 };
    Ball balls[MOST];
    Random random = {1};
    for (int i = 0; i < MOST; i++) {
        for (int k = 0; k < 3; k++)
            AXIS(balls[i].center, k) = random_uniform(&random, -1, 1);
        balls[i].radius = exp(random_normal(&random) - 2.5);
    }
    for (int count = 0; count < MOST; count += 1 + count / 2)
        check_overlaps(balls, count);

    balls[3].radius = INFINITY;
    balls[7].center.y = NAN;
    check_overlaps(balls, 200);
    for (int i = 0; i < 200; i++)
        balls[i] = (Ball){vec3(ldexp(1, i), 0, 0), ldexp(0.4, i)};
    check_overlaps(balls, 200);
    for (int i = 0; i < 200; i++)
        balls[i] = (Ball){vec3(1, 2, 3), 1};
    check_overlaps(balls, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masses_match_closed_forms),
        cmocka_unit_test(the_broad_phase_matches_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
