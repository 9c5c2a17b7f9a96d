// Every pair of shapes, in 2D and 3D, against a distance found by other means.
#include "base/random.h"
#include "geometry/collide.h"
#include "support/check.h"

#include <stdlib.h>

#ifndef TRIALS
#define TRIALS 60
#endif

static const double MARGIN = 0.05;

typedef struct {
    Shape a, b;
} Pair;

// The signed distance from a point to a shape, and its gradient. Each shape is where a few
// distances along square directions are all negative, perhaps grown by a radius.
static double field(const Shape *shape, Vec3 point, Vec3 *gradient) {
    Quat turn = shape->pose.rotation.value;
    Vec3 p = quat_apply(quat_inverse(turn), vec3_sub(point, shape->pose.position.value));
    Vec3 size = shape->size.value, ways[3] = {vec3_axis(0), vec3_axis(1), vec3_axis(2)};
    double excess[3] = {-INFINITY, -INFINITY, -INFINITY}, grown = 0;
    if (shape->kind == &SHAPE_PLANE) {
        ways[0] = size, excess[0] = vec3_dot(size, p);
    } else if (shape->kind == &SHAPE_BOX) {
        for (int k = 0; k < (shape->planar ? 2 : 3); k++) {
            ways[k] = vec3_scale(copysign(1, AXIS(p, k)), ways[k]);
            excess[k] = fabs(AXIS(p, k)) - AXIS(size, k) / 2;
        }
    } else {
        int along = shape->planar ? 1 : 2;
        ways[1] = vec3_scale(copysign(1, AXIS(p, along)), vec3_axis(along));
        excess[1] = fabs(AXIS(p, along)) - size.y / 2;
        AXIS(p, along) = 0;
        grown = shape->kind == &SHAPE_CYLINDER ? 0 : size.x;
        excess[0] = vec3_length(p) - (size.x - grown);
        if (vec3_length(p) > 0)
            ways[0] = vec3_scale(1 / vec3_length(p), p);
    }
    Vec3 outside = vec3(0, 0, 0);
    int most = 0;
    for (int k = 0; k < 3; k++) {
        outside = vec3_add_scaled(outside, larger(0, excess[k]), ways[k]);
        most = excess[k] > excess[most] ? k : most;
    }
    double length = vec3_length(outside);
    *gradient = quat_apply(turn, length > 0 ? vec3_scale(1 / length, outside) : ways[most]);
    return (length > 0 ? length : excess[most]) - grown;
}

// Twice the least of max(field a, field b), a convex function, by the ellipsoid method: the
// distance when they are apart, and negative when they overlap.
static double true_distance(const Pair *pair) {
    int n = pair->a.planar ? 2 : 3;
    Vec3 x = pair->a.pose.position.value, axes[3];
    for (int k = 0; k < n; k++)
        axes[k] = vec3_scale(20, vec3_axis(k));
    double least = INFINITY, growth = n / sqrt(n * n - 1), squeeze = sqrt((n - 1.) / (n + 1)) - 1;
    for (int iteration = 0; iteration < 1500; iteration++) {
        Vec3 of_a, of_b, cut = vec3(0, 0, 0), step = cut;
        double a = field(&pair->a, x, &of_a), b = field(&pair->b, x, &of_b);
        least = smaller(least, larger(a, b));
        for (int k = 0; k < n; k++)
            AXIS(cut, k) = vec3_dot(axes[k], a > b ? of_a : of_b);
        if (vec3_length(cut) < 1e-12)
            break;
        cut = vec3_scale(1 / vec3_length(cut), cut);
        for (int k = 0; k < n; k++)
            step = vec3_add_scaled(step, AXIS(cut, k), axes[k]);
        x = vec3_add_scaled(x, -1. / (n + 1), step);
        for (int k = 0; k < n; k++)
            axes[k] = vec3_scale(growth, vec3_add_scaled(axes[k], squeeze * AXIS(cut, k), step));
    }
    return 2 * least;
}

static Shape shape_at(const ShapeKind *kind, Vec3 size, Vec3 position, Vec3 turn) {
    return (Shape){kind, real3(size), {real3(position), rotation(quat_exp(turn))}, .planar = false};
}

static Vec3 random_shift(Random *random, bool planar) {
    Vec3 shift = vec3(0, 0, 0);
    for (int k = 0; k < (planar ? 2 : 3); k++)
        AXIS(shift, k) = random_normal(random);
    return shift;
}

static Vec3 random_turn(Random *random, bool planar) {
    return planar ? vec3(0, 0, random_normal(random)) : random_shift(random, false);
}

static void move(Shape *shape, double time, Vec3 velocity, Vec3 spin) {
    Pose *pose = &shape->pose;
    pose->position.value = vec3_add_scaled(pose->position.value, time, velocity);
    pose->rotation.value =
        quat_normalize(quat_multiply(quat_exp(vec3_scale(time, spin)), pose->rotation.value));
}

// An `aligned` shape has round sizes, places and angles, so that features coincide.
static Shape random_shape(Random *random, const ShapeKind *kind, bool planar, bool aligned) {
    Shape shape = shape_at(kind, vec3(0, 0, 0), vec3(0, 0, 0), vec3(0, 0, 0));
    shape.planar = planar;
    Vec3 *size = &shape.size.value, shift = vec3_scale(0.3, random_shift(random, planar));
    for (int k = 0; k < kind->size_count[!planar]; k++)
        AXIS(*size, k) =
            aligned ? 0.5 * (1 + random_below(random, 2)) : random_uniform(random, 0.2, 1.5);
    if (kind == &SHAPE_PLANE)
        *size = aligned ? vec3_axis(1) : vec3_scale(1 / vec3_length(*size), *size);
    if (!aligned) {
        move(&shape, 1, shift, vec3_scale(2, random_turn(random, planar)));
        return shape;
    }
    for (int k = 0; k < 3; k++) {
        int eighths = random_below(random, 4) ? 2 * random_below(random, 2) : 1;
        Vec3 turn = vec3_scale(eighths * M_PI_4, vec3_axis(planar ? 2 : k));
        move(&shape, 1, vec3_scale(round(2 * AXIS(shift, k)) / 4, vec3_axis(k)), turn);
    }
    if (random_below(random, 2))
        move(&shape, pow(10, -random_uniform(random, 2, 12)), shift, random_turn(random, planar));
    return shape;
}

static Manifold manifold_of(const Pair *pair) {
    Manifold manifold;
    collide(NULL, &pair->a, &pair->b, MARGIN, &manifold);
    return manifold;
}

// Draws `a` away along `way`, then brings it back by conservative advancement.
static bool bring_within(Pair *pair, Vec3 way, double gap) {
    Vec3 still = vec3(0, 0, 0);
    if (pair->a.kind->unbounded || pair->b.kind->unbounded)
        way = manifold_of(pair).axis;
    move(&pair->a, 5, way, still);
    for (int iteration = 0; iteration < 100; iteration++) {
        Manifold manifold = manifold_of(pair);
        double closing = vec3_dot(manifold.axis, way);
        if (manifold.separation < gap * 1.01)
            return true;
        if (closing < 1e-3)
            return false; // they pass each other
        move(&pair->a, -(manifold.separation - gap) / closing, way, still);
    }
    fail_msg("the separation does not close");
    return false;
}

typedef void Check(Pair *pair, Random *random);

// Checks pairs that are `gap` apart; with a gap of zero, pairs that overlap deeply.
static void for_all_pairs(bool aligned, double gap, Check *check) {
    for (int planar = 0; planar < 2; planar++)
        for (int i = 0; SHAPE_KINDS[i]; i++)
            for (int j = 0; SHAPE_KINDS[j]; j++) {
                const ShapeKind *a = SHAPE_KINDS[i], *b = SHAPE_KINDS[j];
                if (!a->size_count[!planar] || !b->size_count[!planar] ||
                    (a->unbounded && b->unbounded))
                    continue;
                for (int trial = 0; trial < TRIALS; trial++) {
                    Random random = random_stream((uint64_t)trial, 8 * (uint64_t)i + (uint64_t)j);
                    Pair pair;
                    pair.a = random_shape(&random, a, planar, aligned);
                    pair.b = random_shape(&random, b, planar, aligned);
                    Vec3 way = aligned ? vec3_axis(random_below(&random, planar ? 2 : 3))
                                       : random_shift(&random, planar);
                    if (gap == 0 || bring_within(&pair, vec3_scale(1 / vec3_length(way), way), gap))
                        check(&pair, &random);
                }
            }
}

static const Touch *deepest(const Manifold *manifold) {
    assert_true(manifold->count > 0);
    const Touch *best = manifold->touches;
    for (int k = 1; k < manifold->count; k++)
        best = manifold->touches[k].gap.value < best->gap.value ? &manifold->touches[k] : best;
    return best;
}

static const Touch *touch_named(const Manifold *manifold, int feature) {
    for (int k = 0; k < manifold->count; k++)
        if (manifold->touches[k].feature == feature)
            return &manifold->touches[k];
    return NULL;
}

static void check_well_formed(const Pair *pair, const Manifold *manifold) {
    assert_near(vec3_length(manifold->axis), 1, 1e-12);
    for (const Touch *touch = manifold->touches; touch < manifold->touches + manifold->count;
         touch++) {
        assert_below(touch->gap.value, MARGIN);
        assert_near(vec3_length(touch->normal.value), 1, 1e-12);
        assert_below(vec3_length(touch->point.value), 100);
        assert_ptr_equal(touch_named(manifold, touch->feature), touch);
        assert_int_equal(touch->gap.slot | touch->normal.slot | touch->point.slot, 0);
        if (pair->a.planar)
            assert_true(touch->normal.value.z == 0 && touch->point.value.z == 0);
    }
}

// A cap that lies flat stands on six points, whose gaps are exact only to 1.4e-5 R.
static void check_distance(Pair *pair, double tolerance) {
    Manifold manifold = manifold_of(pair);
    double distance = true_distance(pair), overhang = 0.015;
    check_well_formed(pair, &manifold);
    assert_below(manifold.separation, distance + 1e-9);
    assert_below(distance - 1e-6, manifold.separation);
    assert_near(deepest(&manifold)->gap.value, distance, tolerance);
    for (int k = 0; k < manifold.count; k++) {
        const Touch *touch = &manifold.touches[k];
        Vec3 half = vec3_scale(touch->gap.value / 2, touch->normal.value), gradient;
        assert_below(field(&pair->a, vec3_add(touch->point.value, half), &gradient), overhang);
        assert_below(field(&pair->b, vec3_sub(touch->point.value, half), &gradient), overhang);
    }
}

static void check_exact(Pair *pair, Random *random) {
    (void)random;
    check_distance(pair, 1e-6);
    assert_near(manifold_of(pair).separation, true_distance(pair), 1e-9);
}

static void check_close(Pair *pair, Random *random) {
    (void)random;
    check_distance(pair, 1.5e-5);
}

static void gaps_are_distances(void **state) {
    (void)state;
    for_all_pairs(false, 2e-2, check_exact);
    for_all_pairs(false, 1e-9, check_exact);
}

static void gaps_are_distances_where_features_coincide(void **state) {
    (void)state;
    for_all_pairs(true, 2e-2, check_close);
    for_all_pairs(true, 1e-13, check_close);
}

static void check_push_out(Pair *pair, Random *random) {
    (void)random;
    Manifold manifold = manifold_of(pair);
    check_well_formed(pair, &manifold);
    double distance = true_distance(pair);
    assert_below(manifold.separation, larger(distance, 0) + 1e-9);
    if (distance > -1e-3)
        return;
    assert_below(deepest(&manifold)->gap.value, 0);
    move(&pair->a, -manifold.separation, manifold.axis, vec3(0, 0, 0));
    assert_below(-1e-9, true_distance(pair));
}

static void check_coincident(Pair *pair, Random *random) {
    pair->a.pose.position = pair->b.pose.position;
    check_push_out(pair, random);
}

static void check_pressed(Pair *pair, Random *random) {
    (void)random;
    Manifold manifold = manifold_of(pair);
    move(&pair->a, -5e-3, manifold.axis, vec3(0, 0, 0));
    manifold = manifold_of(pair);
    check_well_formed(pair, &manifold);
    assert_below(-5.001e-3, manifold.separation);
    assert_near(deepest(&manifold)->gap.value, manifold.separation, 2.1e-3);
}

static void overlapping_shapes_are_pushed_apart(void **state) {
    (void)state;
    for (int aligned = 0; aligned < 2; aligned++) {
        for_all_pairs(aligned, 0, check_push_out);
        for_all_pairs(aligned, 0, check_coincident);
        for_all_pairs(aligned, 1e-9, check_pressed);
    }
}

enum { INPUTS = 18, OUTPUTS = 7 };

static void read_touch(const Touch *touch, Real outputs[OUTPUTS]) {
    outputs[0] = touch->gap;
    for (int k = 0; k < 3; k++) {
        outputs[1 + k] = real3_at(touch->normal, k);
        outputs[4 + k] = real3_at(touch->point, k);
    }
}

// `rates` holds the velocity, spin and growth of each shape.
static Manifold manifold_after(Pair pair, double time, const Vec3 rates[6]) {
    for (int side = 0; side < 2; side++, rates += 3) {
        Shape *shape = side ? &pair.b : &pair.a;
        move(shape, time, rates[0], rates[1]);
        shape->size.value = vec3_add_scaled(shape->size.value, time, rates[2]);
    }
    return manifold_of(&pair);
}

static Vec3 velocity_at(const Shape *shape, const Vec3 *rates, Vec3 point) {
    return vec3_add(rates[0], vec3_cross(rates[1], vec3_sub(point, shape->pose.position.value)));
}

static void check_rates(Pair *pair, Random *random, bool growing) {
    Tape tape = {0};
    tape_clear(&tape);
    Vec3 rates[6] = {0};
    Slot first = tape_slots(&tape, true, INPUTS);
    for (int side = 0; side < 2; side++) {
        Shape *shape = side ? &pair->b : &pair->a;
        Vec3 *own = &rates[3 * side], growth = random_shift(random, false);
        shape->pose.position.slot = first + 9 * side;
        shape->pose.rotation.slot = first + 9 * side + 3;
        shape->size.slot = first + 9 * side + 6;
        own[0] = random_shift(random, shape->planar);
        own[1] = random_turn(random, shape->planar);
        for (int k = 0; growing && k < shape->kind->size_count[!shape->planar]; k++)
            AXIS(own[2], k) = AXIS(growth, k);
        if (shape->kind == &SHAPE_PLANE)
            own[2] =
                vec3_add_scaled(own[2], -vec3_dot(own[2], shape->size.value), shape->size.value);
    }
    const double step = 1e-7;
    Manifold now, before = manifold_after(*pair, -step, rates),
                  after = manifold_after(*pair, step, rates);
    collide(&tape, &pair->a, &pair->b, MARGIN, &now);
    double(*tangents)[TAPE_LANE_GROUP] = calloc((size_t)tape.end.slots, sizeof *tangents);
    for (int k = 0; k < INPUTS; k++)
        tangents[first + k][0] = AXIS(rates[k / 3], k % 3);
    tape_push(&tape, (TapeMark){0}, *tangents, TAPE_LANE_GROUP);

    assert_true(now.count > 0);
    for (const Touch *touch = now.touches; touch < now.touches + now.count; touch++) {
        const Touch *earlier = touch_named(&before, touch->feature);
        const Touch *later = touch_named(&after, touch->feature);
        assert_true(earlier && later);
        Real taped[OUTPUTS], low[OUTPUTS], high[OUTPUTS];
        read_touch(touch, taped), read_touch(earlier, low), read_touch(later, high);
        for (int k = 0; k < OUTPUTS; k++) {
            double rate = (high[k].value - low[k].value) / (2 * step);
            assert_near(tangents[taped[k].slot][0], rate, 1e-4 * (1 + fabs(rate)));
        }
        Vec3 relative = vec3_sub(velocity_at(&pair->a, &rates[0], touch->point.value),
                                 velocity_at(&pair->b, &rates[3], touch->point.value));
        if (!growing)
            assert_near(vec3_dot(touch->normal.value, relative),
                        (high[0].value - low[0].value) / (2 * step), 1e-6);
    }
    free(tangents);
    tape_free(&tape);
}

static void check_moving(Pair *pair, Random *random) {
    check_rates(pair, random, false);
}

static void check_growing(Pair *pair, Random *random) {
    check_rates(pair, random, true);
}

static void gaps_close_at_the_normal_velocity(void **state) {
    (void)state;
    for_all_pairs(false, 1e-2, check_moving);
    for_all_pairs(false, 1e-10, check_moving);
}

static void derivatives_match_finite_differences(void **state) {
    (void)state;
    for_all_pairs(false, 1e-2, check_growing);
    for_all_pairs(false, 1e-10, check_growing);
}

// The upper shape's lowest points, and the lower one's highest, are at z = 0.
static void flat_sides_keep_their_supports(void **state) {
    (void)state;
    Vec3 none = vec3(0, 0, 0), on_side = vec3(0, M_PI_2, 0), up = vec3(0, 0, 0.5);
    Vec3 down = vec3(0, 0, -0.5), cube = vec3(1, 1, 1), rod = vec3(0.5, 1, 0);
    Shape floor = shape_at(&SHAPE_PLANE, vec3_axis(2), none, none);
    Shape block = shape_at(&SHAPE_BOX, cube, down, none);
    Shape table = shape_at(&SHAPE_BOX, vec3(4, 4, 1), down, none);
    Shape box = shape_at(&SHAPE_BOX, cube, up, none);
    Shape capsule = shape_at(&SHAPE_CAPSULE, rod, up, on_side);
    Shape log = shape_at(&SHAPE_CYLINDER, rod, up, on_side);
    Shape can = shape_at(&SHAPE_CYLINDER, rod, up, none);
    const struct {
        Pair pair;
        int count;
    } cases[] = {
        {{box, floor}, 4},
        {{box, block}, 4},
        {{box, table}, 4},
        {{shape_at(&SHAPE_BOX, cube, vec3(0.3, 0, 0.5), none), block}, 4},
        {{shape_at(&SHAPE_BOX, cube, vec3(0.3, 0.2, 0.5), none), block}, 4},
        {{shape_at(&SHAPE_BOX, cube, up, vec3(0, 0, M_PI_4)), block}, 8},
        {{capsule, floor}, 2},
        {{capsule, table}, 2},
        {{capsule, block}, 2},
        {{shape_at(&SHAPE_CAPSULE, vec3(0.5, 3, 0), up, on_side), block}, 2},
        {{capsule, shape_at(&SHAPE_CAPSULE, rod, down, on_side)}, 2},
        {{capsule, shape_at(&SHAPE_CAPSULE, rod, vec3(0.3, 0, -0.5), on_side)}, 2},
        {{log, floor}, 2},
        {{log, table}, 2},
        {{log, block}, 2},
        {{log, shape_at(&SHAPE_CYLINDER, rod, down, on_side)}, 2},
        {{log, shape_at(&SHAPE_CAPSULE, rod, vec3(0.3, 0, -0.5), on_side)}, 2},
        {{can, floor}, 6},
        {{can, table}, 6},
        {{can, shape_at(&SHAPE_CYLINDER, rod, down, none)}, 6},
        {{can, shape_at(&SHAPE_CYLINDER, rod, vec3(0.6, 0, -0.5), none)}, 4},
        {{shape_at(&SHAPE_CAPSULE, vec3(0.5, 3, 0), up, on_side),
          shape_at(&SHAPE_CYLINDER, rod, vec3(0, 0.2, -0.5), none)},
         2},
    };
    Random random = {1};
    for (size_t k = 0; k < 2 * sizeof cases / sizeof *cases; k++) {
        Pair pair = k % 2 ? (Pair){cases[k / 2].pair.b, cases[k / 2].pair.a} : cases[k / 2].pair;
        Manifold exact, shaken;
        collide(NULL, &pair.a, &pair.b, 1e-3, &exact);
        assert_int_equal(exact.count, cases[k / 2].count);
        for (int trial = 0; trial < 50; trial++) {
            Shape a = pair.a;
            move(&a, pow(10, -5 - trial % 10), random_shift(&random, false),
                 random_turn(&random, false));
            collide(NULL, &a, &pair.b, 1e-3, &shaken);
            assert_int_equal(shaken.count, exact.count);
            for (const Touch *touch = shaken.touches; touch < shaken.touches + shaken.count;
                 touch++) {
                assert_non_null(touch_named(&exact, touch->feature));
                assert_near(touch->normal.value.z, k % 2 ? -1 : 1, 1e-7);
                assert_near(touch->gap.value, 0, 1e-4);
            }
        }
    }
}

static void a_tilted_cylinder_rolls_on_its_lowest_point(void **state) {
    (void)state;
    const double radius = 0.5, length = 0.2, tilt = 0.05;
    const Shape grounds[] = {shape_at(&SHAPE_PLANE, vec3_axis(2), vec3(0, 0, 0), vec3(0, 0, 0)),
                             shape_at(&SHAPE_BOX, vec3(4, 4, 1), vec3(0, 0, -0.5), vec3(0, 0, 0))};
    Vec3 center = vec3(0, 0, radius * sin(tilt) + length / 2 * cos(tilt));
    for (int k = 0; k < 200; k++) {
        Shape coin =
            shape_at(&SHAPE_CYLINDER, vec3(radius, length, 0), center, vec3(0, 0, 0.1 * k));
        move(&coin, tilt, vec3(0, 0, 0), vec3_axis(1));
        Manifold manifold;
        collide(NULL, &coin, &grounds[k % 2], 1e-3, &manifold);
        assert_int_equal(manifold.count, 1);
        assert_near(manifold.touches[0].gap.value, 0, 1e-15);
        assert_near(manifold.touches[0].point.value.x, radius * cos(tilt) - length / 2 * sin(tilt),
                    1e-14);
    }
}

static void planes_never_touch(void **state) {
    (void)state;
    Shape floor = shape_at(&SHAPE_PLANE, vec3_axis(2), vec3(0, 0, 0), vec3(0, 0, 0));
    assert_int_equal(manifold_of(&(Pair){floor, floor}).count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_are_distances),
        cmocka_unit_test(gaps_are_distances_where_features_coincide),
        cmocka_unit_test(overlapping_shapes_are_pushed_apart),
        cmocka_unit_test(gaps_close_at_the_normal_velocity),
        cmocka_unit_test(derivatives_match_finite_differences),
        cmocka_unit_test(flat_sides_keep_their_supports),
        cmocka_unit_test(a_tilted_cylinder_rolls_on_its_lowest_point),
        cmocka_unit_test(planes_never_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
