#include "geometry/meeting.h"

#include "geometry/touch.h"

// Less than this, as a share of the lengths around it, is rounding.
static const double NEGLIGIBLE = 1e-9;

PlacedShape place_shape(const Shape *shape) {
    return (PlacedShape){shape, quat_matrix(shape->pose.rotation.value),
                         shape->kind->extents(NULL, shape).value};
}

PlacedFeature place_feature(const PlacedShape *owner, const Feature *feature) {
    const Shape *shape = owner->shape;
    Real3 center =
        anchor_point(NULL, &shape->pose, &owner->turn, feature->anchor, real3(owner->extents));
    return (PlacedFeature){owner, *feature, center.value,
                           mat3_apply(&owner->turn, feature->direction),
                           feature_padding(shape, feature).value};
}

int place_features(const PlacedShape *owner, const Vec3 *toward, PlacedFeature *features) {
    Feature local[MOST_FEATURES];
    Vec3 own_toward = toward ? own_axes(owner, *toward) : vec3(0, 0, 0);
    int count = owner->shape->kind->features(owner->shape, toward ? &own_toward : NULL, local);
    for (int k = 0; k < count; k++)
        features[k] = place_feature(owner, &local[k]);
    return count;
}

Nearest placed_nearest(const PlacedShape *placed, Vec3 point) {
    const Shape *shape = placed->shape;
    Nearest nearest =
        shape->kind->nearest(shape, own_axes(placed, vec3_sub(point, shape->pose.position.value)));
    nearest.normal = mat3_apply(&placed->turn, nearest.normal);
    return nearest;
}

// The point of a feature that is nearest to `point`.
static Vec3 project(const PlacedFeature *feature, Vec3 point) {
    Vec3 offset = vec3_sub(point, feature->center), direction = feature->direction;
    double along = vec3_dot(offset, direction);
    switch (feature->local.type) {
    case FEATURE_EDGE:
        return vec3_add_scaled(feature->center, along, direction);
    case FEATURE_RIM:
        return vec3_add_scaled(feature->center, rim_radius(feature),
                               direction_across(direction, offset));
    case FEATURE_FACE:
        return vec3_add_scaled(point, -along, direction);
    default:
        return feature->center;
    }
}

// A search for the points of `moving` that are locally nearest to `target`.
typedef struct {
    const PlacedFeature *moving, *target;
    Vec3 points[MOST_MEETINGS];
    int count;
    bool parted; // the first arcs of a rim are known to end between its minima
} Search;

// For lines p + s d and q + t e, with c = d x e: s = ((q - p) x e) . c / |c|^2.
static void search_edge(Search *search) {
    const PlacedFeature *edge = search->moving, *other = search->target;
    Vec3 across = vec3_cross(edge->direction, other->direction);
    double square = vec3_dot(across, across);
    if (square < NEGLIGIBLE * NEGLIGIBLE)
        return;
    Vec3 moment = vec3_cross(vec3_sub(other->center, edge->center), other->direction);
    search->points[search->count++] =
        vec3_add_scaled(edge->center, vec3_dot(moment, across) / square, edge->direction);
}

static void search_lowest_on_rim(Search *search) {
    const PlacedFeature *rim = search->moving;
    Vec3 up = search->target->direction;
    if (vec3_length(vec3_cross(rim->direction, up)) >= FLAT_TILT)
        search->points[search->count++] = project(rim, vec3_sub(rim->center, up));
}

typedef struct {
    Vec3 spoke;    // unit, from the rim's centre
    double square; // of the distance to the target
    double slope;  // of half that square, by arc length
} RimSample;

static RimSample sample_rim(const Search *search, Vec3 spoke) {
    const PlacedFeature *rim = search->moving;
    spoke = vec3_scale(1 / vec3_length(spoke), spoke);
    Vec3 point = vec3_add_scaled(rim->center, rim_radius(rim), spoke);
    Vec3 offset = vec3_sub(point, project(search->target, point));
    return (RimSample){spoke, vec3_dot(offset, offset),
                       vec3_dot(offset, vec3_cross(rim->direction, spoke))};
}

// Arcs start as quarter turns and are halved: all of them at first, then those that come near the
// target, where minima may lie close together, and at last those whose slope turns upwards.
enum { HALVINGS_OF_ALL = 2, HALVINGS_OF_NEAR = 7, HALVINGS_OF_MINIMA = 22 };

static void search_arc(Search *search, RimSample low, RimSample high, int halvings) {
    double radius = rim_radius(search->moving), level = 1e-13 * radius;
    double length = radius * M_PI_2 / (1 << halvings);
    if (halvings < HALVINGS_OF_ALL || (!search->parted && halvings < HALVINGS_OF_NEAR &&
                                       smaller(low.square, high.square) < length * length)) {
        RimSample middle = sample_rim(search, vec3_add(low.spoke, high.spoke));
        search_arc(search, low, middle, halvings + 1);
        search_arc(search, middle, high, halvings + 1);
        return;
    }
    // An end that is level may be a maximum with a minimum beside it.
    if (!(low.slope < level && high.slope > -level && high.slope - low.slope > 2 * level) ||
        search->count == MOST_MEETINGS)
        return;
    for (; halvings < HALVINGS_OF_MINIMA; halvings++) {
        RimSample middle = sample_rim(search, vec3_add(low.spoke, high.spoke));
        *(middle.slope < 0 ? &low : &high) = middle;
    }
    double share = high.slope > low.slope ? clamp(low.slope / (low.slope - high.slope), 0, 1) : 0;
    Vec3 spoke = vec3_add_scaled(low.spoke, share, vec3_sub(high.spoke, low.spoke));
    search->points[search->count++] =
        vec3_add_scaled(search->moving->center, radius / vec3_length(spoke), spoke);
}

// A lower bound on the distance from a rim to another curve, by a ball and by the rim's plane.
static double rim_clearance(const PlacedFeature *rim, const PlacedFeature *curve) {
    Vec3 offset = vec3_sub(rim->center, curve->center);
    double height = fabs(vec3_dot(offset, rim->direction));
    if (curve->local.type == FEATURE_RIM) {
        double tilt = vec3_length(vec3_cross(rim->direction, curve->direction));
        return larger(vec3_length(offset) - rim_radius(rim) - rim_radius(curve),
                      height - tilt * rim_radius(curve));
    }
    double half = curve->local.half_length;
    double along = clamp(vec3_dot(offset, curve->direction), -half, half);
    return larger(vec3_length(vec3_add_scaled(offset, -along, curve->direction)) - rim_radius(rim),
                  height - half * fabs(vec3_dot(rim->direction, curve->direction)));
}

// Seen along an edge the rim is an ellipse, whose long axis parts the minima: the arcs start
// there. Between two rims the line of their centres does the same while they lie flat.
static void search_rim(Search *search, double range) {
    const PlacedFeature *rim = search->moving, *curve = search->target;
    if (rim_clearance(rim, curve) - curve->padding > range)
        return;
    Vec3 tilt = vec3_cross(rim->direction, curve->direction);
    Vec3 offset = vec3_sub(curve->center, rim->center);
    double off_axis = vec3_length(vec3_cross(rim->direction, offset)) / rim_radius(rim);
    if (vec3_length(tilt) < FLAT_TILT && off_axis < 10 * FLAT_TILT)
        return; // on one axis no point is nearer than another
    search->parted = curve->local.type == FEATURE_RIM && vec3_length(tilt) < FLAT_TILT;
    Vec3 spoke = direction_across(rim->direction, curve->local.type == FEATURE_RIM ? offset : tilt);
    RimSample low = sample_rim(search, spoke);
    for (int quarter = 0; quarter < 4; quarter++) {
        RimSample high = sample_rim(search, vec3_cross(rim->direction, low.spoke));
        search_arc(search, low, high, 0);
        low = high;
    }
}

static void choose_normal(Meeting *meeting, Vec3 axis) {
    const PlacedFeature *a = meeting->features[0], *b = meeting->features[1];
    if (a->local.type == FEATURE_FACE || b->local.type == FEATURE_FACE) {
        meeting->source = NORMAL_OF_FACE;
        meeting->normal =
            b->local.type == FEATURE_FACE ? b->direction : vec3_scale(-1, a->direction);
        return;
    }
    Vec3 normal = vec3_sub(meeting->points[0], meeting->points[1]);
    double length = vec3_length(normal), padding = a->padding + b->padding;
    double scale = padding + vec3_length(vec3_add(a->owner->extents, b->owner->extents));
    double conditioning = length / scale;
    meeting->source = NORMAL_ALONG_OFFSET;
    if (is_curve(a) && is_curve(b)) {
        Vec3 across =
            vec3_cross(curve_tangent(a, meeting->points[0]), curve_tangent(b, meeting->points[1]));
        meeting->sine = vec3_length(across);
        if (meeting->sine > conditioning) {
            meeting->source = NORMAL_ACROSS_CURVES;
            normal = across;
            length = conditioning = meeting->sine;
        }
    }
    if (conditioning < NEGLIGIBLE) {
        meeting->source = NORMAL_GIVEN;
        meeting->normal = axis;
    } else {
        meeting->normal = vec3_scale(copysign(1 / length, vec3_dot(normal, axis)), normal);
    }
}

int find_meetings(const PlacedFeature *a, const PlacedFeature *b, Vec3 axis, double range,
                  Meeting *meetings) {
    static const int MOBILITY[] = {
        [FEATURE_CORNER] = 3, [FEATURE_RIM] = 2, [FEATURE_EDGE] = 1, [FEATURE_FACE] = 0};
    bool swapped = MOBILITY[b->local.type] > MOBILITY[a->local.type];
    Search search;
    search.moving = swapped ? b : a, search.target = swapped ? a : b, search.count = 0;
    FeatureType moving = search.moving->local.type, target = search.target->local.type;
    if (moving == FEATURE_CORNER)
        search.points[search.count++] = search.moving->center;
    else if (moving == FEATURE_RIM && target == FEATURE_FACE)
        search_lowest_on_rim(&search);
    else if (moving == FEATURE_RIM)
        search_rim(&search, range);
    else if (target == FEATURE_EDGE)
        search_edge(&search);

    for (int k = 0; k < search.count; k++) {
        Meeting *meeting = &meetings[k];
        meeting->features[0] = a, meeting->features[1] = b, meeting->sine = 1;
        meeting->points[swapped] = search.points[k];
        meeting->points[!swapped] = project(search.target, search.points[k]);
        choose_normal(meeting, axis);
        meeting->gap = vec3_dot(meeting->normal, vec3_sub(meeting->points[0], meeting->points[1])) -
                       a->padding - b->padding;
    }
    return search.count;
}

double meeting_overhang(const Meeting *meeting) {
    double overhang = 0;
    for (int k = 0; k < 2; k++) {
        const PlacedFeature *feature = meeting->features[k];
        Vec3 point = meeting->points[k];
        if (feature->local.type == FEATURE_EDGE) {
            double along = vec3_dot(vec3_sub(point, feature->center), feature->direction);
            overhang = larger(overhang, fabs(along) - feature->local.half_length);
        } else if (feature->local.type == FEATURE_FACE) {
            overhang = larger(overhang, placed_nearest(feature->owner, point).distance);
        }
    }
    return overhang;
}

Vec3 meeting_point(const Meeting *meeting) {
    double depth = meeting->features[0]->padding + meeting->gap / 2;
    return vec3_add_scaled(meeting->points[0], -depth, meeting->normal);
}
