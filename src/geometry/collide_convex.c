// Any two bounded shapes. Find the axis that parts them best; take the features that each turns
// towards the other; keep the meetings of those features whose normals agree with the axis.
// Each touch is the true distance between two features, so neither shape is a "reference".
#include "geometry/separation.h"
#include "geometry/touch.h"

// Lengths, as shares of Separation.size.
static const double SAME_GAP = 1e-6;
static const double OVERHANG = 1e-2; // a corner this far past a face still stands on it, so that
                                     // aligned shapes keep their features through small shifts
static const double SAME_POINT = 3e-2;
static const double RESTING = 1e-4;
static const double NEARBY = 0.02; // further apart than this, a quick lower bound will do

// Curves that cross at a smaller sine have a meeting point that races along them.
static const double GRAZING = 0.05;

// Of two meetings at one point the earlier is kept, so the steadiest kinds come first.
static const FeatureType PAIRINGS[][2] = {
    {FEATURE_RIM, FEATURE_FACE},     {FEATURE_FACE, FEATURE_RIM},   {FEATURE_CORNER, FEATURE_FACE},
    {FEATURE_FACE, FEATURE_CORNER},  {FEATURE_EDGE, FEATURE_EDGE},  {FEATURE_RIM, FEATURE_EDGE},
    {FEATURE_EDGE, FEATURE_RIM},     {FEATURE_RIM, FEATURE_RIM},    {FEATURE_CORNER, FEATURE_EDGE},
    {FEATURE_EDGE, FEATURE_CORNER},  {FEATURE_CORNER, FEATURE_RIM}, {FEATURE_RIM, FEATURE_CORNER},
    {FEATURE_CORNER, FEATURE_CORNER}};

typedef struct {
    const Separation *separation;
    double margin;
    PlacedFeature features[2][MOST_FEATURES];
    int feature_counts[2];
    Meeting kept[MOST_TOUCHES];
    int count;
    double closest; // the least gap met with no overhang
} Selection;

// A rim can cross one curve twice, once in each sense.
static int meeting_id(const Meeting *meeting) {
    const PlacedFeature *a = meeting->features[0], *b = meeting->features[1];
    bool sense = false;
    if (is_curve(a) && is_curve(b) &&
        (a->local.type == FEATURE_RIM || b->local.type == FEATURE_RIM))
        sense =
            vec3_dot(meeting->normal, vec3_cross(curve_tangent(a, meeting->points[0]),
                                                 curve_tangent(b, meeting->points[1]))) > GRAZING;
    return 2 * (a->local.id * FEATURE_IDS + b->local.id) + sense;
}

// A meeting may lean from the axis only as far as it is clear of being the closest (or the shapes
// overlap), so by the time it closes its normal is one that parts the shapes.
static bool agrees_with_axis(const Separation *separation, const Meeting *meeting) {
    double cosine = vec3_dot(meeting->normal, separation->axis), size = separation->size;
    double clearance = meeting->gap - separation->distance + larger(0, -separation->distance);
    double lean = OVERHANG / 2 + 10 * larger(0, clearance) / size;
    return cosine > M_SQRT1_2 && 2 * (1 - cosine) < lean * lean &&
           meeting->gap * cosine > separation->distance - SAME_GAP * size;
}

static void keep(Selection *selection, const Meeting *meeting) {
    double size = selection->separation->size;
    Vec3 point = meeting_point(meeting);
    int id = meeting_id(meeting);
    Meeting *rival = NULL, *widest = selection->kept;
    for (Meeting *kept = selection->kept; kept < selection->kept + selection->count; kept++) {
        bool same_point = vec3_length(vec3_sub(meeting_point(kept), point)) < SAME_POINT * size;
        if (meeting_id(kept) == id || (same_point && !rival))
            rival = kept;
        widest = kept->gap > widest->gap ? kept : widest;
    }
    if (!rival && selection->count == MOST_TOUCHES)
        rival = widest;
    if (!rival)
        selection->kept[selection->count++] = *meeting;
    else if (meeting->gap < rival->gap - SAME_GAP * size)
        *rival = *meeting;
}

// A sharp corner that misses every face, and curves that graze, make `unsteady` meetings: their
// normals or points swing widely with small moves. They count only where they are the closest.
static void consider(Selection *selection, const PlacedFeature *a, const PlacedFeature *b,
                     bool unsteady) {
    const Separation *separation = selection->separation;
    bool faces = a->local.type == FEATURE_FACE || b->local.type == FEATURE_FACE;
    if (!unsteady && !faces && !(is_curve(a) && is_curve(b)) && a->padding + b->padding == 0)
        return;
    double size = separation->size, limit = selection->margin;
    if (unsteady)
        limit = smaller(limit, separation->distance + SAME_GAP * size);
    double range = larger(limit, -2 * separation->distance) + OVERHANG * size;
    Meeting meetings[MOST_MEETINGS];
    int count = find_meetings(a, b, separation->axis, range, meetings);
    for (const Meeting *meeting = meetings; meeting < meetings + count; meeting++) {
        if (!(meeting->gap < limit) || (!unsteady && meeting->sine < GRAZING) ||
            !agrees_with_axis(separation, meeting))
            continue;
        double overhang = meeting_overhang(meeting);
        if (overhang < OVERHANG * size)
            keep(selection, meeting);
        if (overhang < SAME_GAP * size)
            selection->closest = smaller(selection->closest, meeting->gap);
    }
}

static void consider_all(Selection *selection, bool unsteady) {
    const PlacedFeature *first = selection->features[0], *second = selection->features[1];
    for (size_t k = 0; k < sizeof PAIRINGS / sizeof *PAIRINGS; k++)
        for (int i = 0; i < selection->feature_counts[0]; i++)
            for (int j = 0;
                 first[i].local.type == PAIRINGS[k][0] && j < selection->feature_counts[1]; j++)
                if (second[j].local.type == PAIRINGS[k][1])
                    consider(selection, &first[i], &second[j], unsteady);
}

// True when a meeting is as close as the axis allows, which proves that the axis is the best.
static bool select_meetings(Selection *selection) {
    const Separation *separation = selection->separation;
    selection->count = 0;
    selection->closest = INFINITY;
    if (!(separation->distance < selection->margin))
        return false;
    for (int side = 0; side < 2; side++) {
        Vec3 toward = vec3_scale(side ? 1 : -1, separation->axis);
        selection->feature_counts[side] =
            place_features(&separation->shapes[side], &toward, selection->features[side]);
    }
    consider_all(selection, false);
    if (selection->closest > separation->distance + SAME_GAP * separation->size)
        consider_all(selection, true);
    return selection->closest < separation->distance + SAME_GAP * SAME_GAP * separation->size;
}

// Shapes so deep in each other that no two features overlap are pushed apart at their centres.
static Touch push_out(Tape *tape, const Shape *a, const Shape *b, const Separation *separation) {
    Real3 normal = real3(separation->axis);
    Real3 offset = real3_sub(tape, a->pose.position, b->pose.position);
    return (Touch){{separation->distance, real3_dot(tape, normal, offset).slot},
                   normal,
                   real3_add_scaled(tape, b->pose.position, real(0.5), offset),
                   2 * (FEATURE_IDS * FEATURE_IDS - 1)};
}

void collide_convex(Tape *tape, const Shape *a, const Shape *b, double margin, Manifold *manifold) {
    Separation separation = separation_by_flats(a, b);
    Selection selection;
    selection.separation = &separation, selection.margin = margin, selection.count = 0;

    // Search harder, in steps, until the axis is proved or the shapes are known to be apart.
    double nearby = NEARBY * separation.size;
    bool settled =
        separation.distance > larger(margin, nearby) ||
        (separation.distance > -RESTING * separation.size && select_meetings(&selection));
    if (!settled) {
        separation_refine(&separation, larger(margin, -separation.distance) + nearby);
        settled = select_meetings(&selection) || separation.distance >= margin;
    }
    if (!settled && selection.closest > separation.distance + RESTING * separation.size) {
        separation_refine(&separation, INFINITY);
        select_meetings(&selection);
    }

    manifold->separation = separation.distance;
    manifold->axis = separation.axis;
    manifold->count = selection.count;
    bool held = false;
    for (int k = 0; k < selection.count; k++) {
        const Meeting *meeting = &selection.kept[k];
        manifold->touches[k] = meeting_touch(tape, meeting, meeting_id(meeting));
        held |= meeting->gap < 0;
    }
    if (!held && separation.distance < smaller(margin, -RESTING * separation.size)) {
        manifold->touches[0] = push_out(tape, a, b, &separation);
        manifold->count = 1;
    }
}
