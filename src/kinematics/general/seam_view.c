// What the transformers are told of a seam. Every number is of order 1.
#include "kinematics/general/layout.h"

static const double TOUCH_WIDTH = 0.025, FINE_GAP = 3e-4;

typedef struct {
    const Layout *layout;
    const Samples *samples;
    const Piece *a, *b;
    Seam *seam;
    double *touch; // [sample]: 0 to 1, on the two pieces
    float *next;   // feature
} Viewer;

// Nearly x up to 1, and slower beyond.
static float squash(double x) {
    return (float)(x / sqrt(sqrt(1 + x * x)));
}

static void put(Viewer *viewer, double x) {
    *viewer->next++ = (float)clamp(squash(x), -5, 5);
}

static void put_over(Viewer *viewer, Vec3 a, Vec3 unit) {
    for (int k = 0; k < 3; k++)
        put(viewer, AXIS(a, k) / AXIS(unit, k));
}

static Vec3 uniform(double x) {
    return vec3(x, x, x);
}

static Vec3 in_frame(const Seam *seam, Vec3 place) {
    return mat3_apply(&seam->axes, vec3_sub(place, seam->origin));
}

// Returns the area that touches, and adds the moment of that.
static double mark_touch(const Viewer *viewer, const Piece *piece, int other, Vec3 *moment) {
    const Layout *layout = viewer->layout;
    double area = 0, gap = layout->gaps[viewer->seam->a][viewer->seam->b];
    for (int k = 0; k < piece->count; k++) {
        int i = piece->members[k];
        double beyond =
            (layout->distances[i * layout->partition->count + other] - gap) / TOUCH_WIDTH;
        viewer->touch[i] =
            beyond < 4 ? exp(-beyond * beyond) * (viewer->samples->areas[i] + 1e-6) : 0;
        area += viewer->touch[i];
        *moment = vec3_add_scaled(*moment, viewer->touch[i], viewer->samples->places[i]);
    }
    return area;
}

// Between patches the first axis leads from one to the other.
static void frame_patches(const Viewer *viewer, Vec3 contact) {
    Vec3 rows[3] = {vec3_add(vec3_sub(viewer->b->mean, viewer->a->mean), uniform(1e-9))};
    rows[0] = vec3_scale(1 / vec3_length(rows[0]), rows[0]);
    rows[1] = vec3_cross(mat3_row(&viewer->b->axes, 2), rows[0]);
    if (vec3_length(rows[1]) < 0.5)
        rows[1] = vec3_cross(mat3_row(&viewer->b->axes, 1), rows[0]);
    rows[1] = vec3_scale(1 / vec3_length(rows[1]), rows[1]);
    rows[2] = vec3_cross(rows[0], rows[1]);
    memcpy(&viewer->seam->axes, rows, sizeof rows);
    Box box = piece_bounds(viewer->samples, viewer->a, &viewer->seam->axes);
    viewer->seam->half = vec3_scale(0.5, vec3_sub(box.high, box.low));
    viewer->seam->origin = contact;
}

// Each axis of a's box points to where the other piece is.
static void frame_box(const Viewer *viewer, Vec3 contact) {
    Seam *seam = viewer->seam;
    seam->axes = viewer->a->axes;
    seam->origin = viewer->a->center;
    seam->half = viewer->a->half;
    Vec3 lean = vec3_add_scaled(in_frame(seam, contact), 0.5, in_frame(seam, viewer->b->mean));
    for (int k = 0; k < 9; k++)
        seam->axes.at[k / 3][k % 3] *= AXIS(lean, k / 3) < 0 ? -1 : 1;
}

// Half of a's box, with some thickness even for a sheet.
static Vec3 unit_of(const Seam *seam) {
    return vec3_add(seam->half, uniform(0.03 * vec3_length(seam->half)));
}

static void put_piece(Viewer *viewer, const Piece *piece) {
    double radius = vec3_length(piece->half) + 1e-6;
    Vec3 half = vec3_add(piece->half, uniform(0.01 * radius));
    put_over(viewer, half, uniform(radius / 2));
    put(viewer, log(half.z / radius) + 2);
    put(viewer, log(radius) + 1);
    put(viewer, log(piece->area / viewer->layout->area + 1e-4) / 2 + 1);
    put(viewer, 2 * piece->area / viewer->layout->area);
    put(viewer, piece->area / (8 * (half.x * half.y + half.y * half.z + half.z * half.x)) - 1);
    put(viewer, 2 * piece->squareness - 1);
    put(viewer, log(1 + piece->degree) - 1);
    put_over(viewer, in_frame(viewer->seam, piece->mean),
             piece == viewer->a ? vec3_scale(0.3, unit_of(viewer->seam))
                                : uniform(vec3_length(viewer->seam->half)));
}

// How far b's box reaches beyond each face of a's, coarsely and finely, and the gaps between them.
static void put_overhangs(Viewer *viewer) {
    const Seam *seam = viewer->seam;
    Box box = piece_bounds(viewer->samples, viewer->b, &seam->axes);
    Vec3 origin = mat3_apply(&seam->axes, seam->origin);
    for (int k = 0; k < 6; k++) {
        int axis = k / 2;
        double high = AXIS(box.high, axis) - AXIS(origin, axis);
        double low = AXIS(box.low, axis) - AXIS(origin, axis), half = AXIS(seam->half, axis);
        double overhang = (k % 2 ? high : -low) - half, gap = (k % 2 ? low : -high) - half;
        put(viewer, 2 * overhang / vec3_length(seam->half));
        put(viewer, overhang / (fabs(overhang) + 0.04));
        put(viewer, gap / (fabs(gap) + 0.04));
    }
}

static void put_contact(Viewer *viewer) {
    const Samples *samples = viewer->samples;
    Vec3 spread = {0}, facing = {0}, unit = unit_of(viewer->seam);
    double areas[2] = {0};
    for (int side = 0; side < 2; side++) {
        const Piece *piece = side ? viewer->b : viewer->a;
        for (int k = 0; k < piece->count; k++) {
            int i = piece->members[k];
            Vec3 off = vec3_sub(in_frame(viewer->seam, samples->places[i]), viewer->seam->contact);
            Vec3 normal = mat3_apply(&viewer->seam->axes, samples->normals[i]);
            for (int axis = 0; axis < 3; axis++) {
                AXIS(spread, axis) += viewer->touch[i] * AXIS(off, axis) * AXIS(off, axis);
                AXIS(facing, axis) += viewer->touch[i] * AXIS(normal, axis) * AXIS(normal, axis);
            }
            areas[side] += viewer->touch[i];
        }
        put(viewer, 3 * areas[side] / (piece->area + 1e-6));
    }
    double area = areas[0] + areas[1];
    put_over(viewer, viewer->seam->contact, vec3_scale(0.7, unit));
    put_over(viewer, vec3(sqrt(spread.x), sqrt(spread.y), sqrt(spread.z)),
             vec3_scale(0.6 * sqrt(area), unit));
    put_over(viewer, facing, uniform(area / 2));
    put(viewer, viewer->layout->gaps[viewer->seam->a][viewer->seam->b] / 0.04);
}

// Modellers leave clearance around what moves, far less than any other feature shows. It is given
// for this seam, for the tightest chain of seams between its pieces, and for the loosest such
// chain.
static void put_clearance(Viewer *viewer) {
    const Layout *layout = viewer->layout;
    int a = viewer->seam->a, b = viewer->seam->b;
    double loosest = 0;
    for (int k = 0; k < layout->partition->count; k++)
        loosest = larger(loosest, layout->clearances[a][k]);
    const double gaps[] = {layout->gaps[a][b], layout->clearances[a][b], loosest};
    for (int k = 0; k < 3; k++)
        put(viewer, 4 * gaps[k] / (gaps[k] + FINE_GAP));
}

// For each face of a's box: how much of it is covered by `a`, and barred by `b` and by the rest.
static void put_cover(Viewer *viewer) {
    const Samples *samples = viewer->samples;
    const Seam *seam = viewer->seam;
    Vec3 unit = unit_of(seam);
    double cover[3][6] = {0};
    for (int i = 0; i < samples->count; i++) {
        int owner = viewer->layout->partition->pieces[i];
        int group = owner == seam->a ? 0 : owner == seam->b ? 1 : 2;
        Vec3 own = in_frame(seam, samples->places[i]);
        bool within[3];
        for (int k = 0; k < 3; k++)
            within[k] = fabs(AXIS(own, k)) < AXIS(*(group ? &seam->half : &unit), k);
        for (int k = 0; k < 3; k++)
            if (within[(k + 1) % 3] && within[(k + 2) % 3] &&
                (group || fabs(AXIS(own, k)) >= 0.6 * AXIS(seam->half, k)))
                cover[group][2 * k + (AXIS(own, k) > 0)] +=
                    samples->areas[i] *
                    fabs(vec3_dot(samples->normals[i], mat3_row(&seam->axes, k)));
    }
    for (int k = 0; k < 18; k++) {
        int axis = k % 6 / 2;
        put(viewer, cover[k / 6][k % 6] * AXIS(unit, axis) / (4 * unit.x * unit.y * unit.z));
    }
}

static void put_point(Viewer *viewer, int i) {
    const Seam *seam = viewer->seam;
    int owner = viewer->layout->partition->pieces[i];
    Vec3 own = in_frame(seam, viewer->samples->places[i]);
    Vec3 normal = mat3_apply(&seam->axes, viewer->samples->normals[i]);
    put_over(viewer, own, unit_of(seam));
    put_over(viewer, own, uniform(vec3_length(seam->half)));
    put_over(viewer, vec3(fabs(normal.x), fabs(normal.y), fabs(normal.z)), uniform(1));
    put(viewer, owner == seam->a);
    put(viewer, owner == seam->b);
    bool is_own = owner == seam->a || owner == seam->b;
    put(viewer, is_own ? viewer->touch[i] / (viewer->samples->areas[i] + 1e-6) : 0);
}

// Half of the points lie where the pieces touch, a quarter on `a`, and the rest anywhere.
static void put_points(Viewer *viewer, Random *random, double touching) {
    const Piece *a = viewer->a, *b = viewer->b;
    double offset = random_uniform(random, 0, 1), passed = 0;
    int made = 0;
    for (int k = 0; k < a->count + b->count; k++) {
        int i = k < a->count ? a->members[k] : b->members[k - a->count];
        for (passed += viewer->touch[i];
             2 * made < SEAM_POINTS && 2 * (made + offset) * touching < SEAM_POINTS * passed;
             made++)
            put_point(viewer, i);
    }
    for (; made < SEAM_POINTS; made++)
        put_point(viewer, made % 2 ? a->members[random_below(random, a->count)]
                                   : random_below(random, viewer->samples->count));
}

void seam_describe(const Layout *layout, Random *random, double *touch, Seam *seam,
                   SeamView *view) {
    Viewer viewer = {
        layout, layout->samples, &layout->pieces[seam->a], &layout->pieces[seam->b], seam,
        touch,  view->features};
    Vec3 moment = {0, 0, 0};
    double touching = mark_touch(&viewer, viewer.a, seam->b, &moment);
    touching += mark_touch(&viewer, viewer.b, seam->a, &moment);
    Vec3 contact = vec3_scale(1 / touching, moment);
    (layout->level == LEVEL_PATCHES ? frame_patches : frame_box)(&viewer, contact);
    seam->half = vec3_add(seam->half, uniform(layout->level == LEVEL_PATCHES ? 0.02 : 1e-4));
    seam->contact = in_frame(seam, contact);

    for (int level = 0; level <= LEVEL_COUNT; level++)
        put(&viewer, 3 * (level == (seam->a == seam->b ? LEVEL_COUNT : (int)layout->level)));
    put(&viewer, log(layout->partition->count) - 1);
    put(&viewer, layout->partition->count == 1);
    put(&viewer, layout->partition->count == 2);
    put(&viewer, layout->partition->count == 3);
    put(&viewer, layout->level == LEVEL_COMPONENTS &&
                     layout->partition->count < layout->samples->component_count);
    put_over(&viewer, in_frame(seam, vec3(0, 0, 0)), uniform(0.5));
    put_piece(&viewer, viewer.a);
    put_piece(&viewer, viewer.b);
    for (int k = 0; k < 9; k++) // how b's axes lie
        put(&viewer,
            fabs(vec3_dot(mat3_row(&seam->axes, k / 3), mat3_row(&viewer.b->axes, k % 3))));
    put_overhangs(&viewer);
    put_contact(&viewer);
    put_cover(&viewer);
    put_clearance(&viewer);
    viewer.next = view->points[0];
    put_points(&viewer, random, touching);
}
