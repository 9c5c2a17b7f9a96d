// Which meetings of two features are contacts. No one axis parts concave shapes, so each meeting
// is judged where it lies: within both features, and with each the summit of its shape there.
#include "geometry/collide_mesh.h"

// Lengths, as shares of Candidates.size.
static const double OVERHANG = 1e-5;
static const double SHALLOW = 1e-3; // a deeper overlap must be shown to be real

static const double GRAZING = 0.05; // curves that cross at a smaller sine make an unsteady meeting
static const double ROUNDING = 1e-7;

static double overhang(const PairFeature *feature, Vec3 point) {
    const PlacedFeature *placed = &feature->placed;
    if (placed->local.type == FEATURE_EDGE)
        return fabs(vec3_dot(vec3_sub(point, placed->center), placed->direction)) -
               placed->local.half_length;
    if (placed->local.type != FEATURE_FACE)
        return 0;
    const Mesh *mesh = placed->owner->shape->mesh;
    if (!mesh)
        return placed_nearest(placed->owner, point).distance;
    int triangle = (feature->number - triangle_feature(&mesh->surface, 0, false)) / 2;
    return placed->owner->extents.x *
           sqrt(triangle_nearest(&mesh->surface, triangle, mesh_coordinates(placed->owner, point))
                    .square);
}

// Whether its shape rises beyond the point, in the direction `outwards`, by no more than `lean`.
// The bottom of a shallow dent passes that too, but is more of a summit the other way.
static bool is_summit(const SurfacePair *pair, const PairFeature *feature, Vec3 point,
                      Vec3 outwards, double lean) {
    const PlacedShape *owner = feature->placed.owner;
    if (feature->placed.local.type == FEATURE_FACE)
        return true;
    if (owner->shape->mesh) {
        const Surface *surface = &owner->shape->mesh->surface;
        Vec3 own = own_axes(owner, outwards);
        double rise = surface_rise(surface, feature->number, own);
        return rise <= lean &&
               (rise <= 0 || rise <= surface_rise(surface, feature->number, vec3_scale(-1, own)));
    }
    double height = vec3_dot(outwards, vec3_sub(point, owner->shape->pose.position.value));
    return placed_reach(owner, outwards) - height - feature->placed.padding <=
           lean * pair->candidates.size;
}

// Some direction from the point into its shape, in the world.
static Vec3 inwards(const PairFeature *feature, Vec3 point) {
    const PlacedFeature *placed = &feature->placed;
    const Mesh *mesh = placed->owner->shape->mesh;
    Vec3 sum = vec3(0, 0, 0);
    if (placed->local.type == FEATURE_FACE || placed->local.padded)
        return sum;
    if (placed->local.type == FEATURE_RIM)
        return vec3_sub(direction_or(vec3_sub(placed->center, point), sum), placed->direction);
    if (!mesh)
        return mat3_apply(&placed->owner->turn, vec3_scale(-1, placed->local.anchor));
    const Surface *surface = &mesh->surface;
    if (placed->local.type == FEATURE_CORNER) {
        for (int k = surface->first_neighbour[feature->number];
             k < surface->first_neighbour[feature->number + 1]; k++)
            sum = vec3_add(sum, direction_or(vec3_sub(surface->vertices[surface->neighbours[k]],
                                                      placed->local.anchor),
                                             sum));
    } else {
        const Edge *edge = &surface->edges[feature->number - surface->vertex_count];
        for (int k = 0; k < 2; k++)
            sum = vec3_add(sum, direction_across(placed->local.direction,
                                                 vec3_sub(surface->vertices[edge->wings[k]],
                                                          placed->local.anchor)));
    }
    return mat3_apply(&placed->owner->turn, sum);
}

// The far side of a thin plate, or the side of a step that a box overhangs, also gives a negative
// gap. In a true overlap one shape's point, moved in from any border, lies well within the other:
// deeper than that move took it out of its own.
static bool is_real_overlap(const SurfacePair *pair, const PairFeature *const features[2],
                            const Meeting *meeting) {
    double depth = -meeting->gap;
    Vec3 aside = vec3(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        Vec3 way = direction_or(inwards(features[side], meeting->points[side]), vec3(0, 0, 0));
        way = vec3_add_scaled(way, -vec3_dot(way, meeting->normal), meeting->normal);
        aside = vec3_add_scaled(aside, depth / 2 / larger(vec3_length(way), 0.2), way);
    }
    for (int side = 0; side < 2; side++) {
        double padding = (side ? 1 : -1) * features[side]->placed.padding;
        Vec3 probe =
            vec3_add_scaled(vec3_add(meeting->points[side], aside), padding, meeting->normal);
        double within = -contact_nearest(&pair->shapes[!side], probe).distance - depth / 8;
        if (within > 0 && within > contact_nearest(&pair->shapes[side], probe).distance)
            return true;
    }
    return false;
}

static int rank_of(const Meeting *meeting) {
    const PlacedFeature *a = meeting->features[0], *b = meeting->features[1];
    if (meeting->source == NORMAL_OF_FACE)
        return 2 * (a->local.type != FEATURE_RIM) + (a->local.type == FEATURE_FACE);
    if (is_curve(a) && is_curve(b))
        return meeting->sine < GRAZING ? RANK_UNSTEADY : 4;
    return a->padding > 0 ? 5 : RANK_UNSTEADY;
}

// Behind a groove lies a wedge that is under neither of its sides, and it widens with the depth.
static bool lies_within(const SurfacePair *pair, const PairFeature *const features[2],
                        const Meeting *meeting, double depth) {
    for (int side = 1; side >= 0; side--)
        if (overhang(features[side], meeting->points[side]) >
            OVERHANG * pair->candidates.size + (features[side]->number >= 0 ? depth : 0))
            return false;
    return true;
}

// A face's or a crossing's normal may lean as far as its gap is open, so that a tilted side's other
// corners are seen coming. Any other meeting must be where the shapes are locally nearest.
static void judge(SurfacePair *pair, const PairFeature *const features[2], const Meeting *meeting) {
    double size = pair->candidates.size, gap = meeting->gap;
    bool leans = meeting->source == NORMAL_OF_FACE ||
                 (is_curve(meeting->features[0]) && is_curve(meeting->features[1]));
    if (!(gap < pair->candidates.limit && gap > -pair->deepest) ||
        (!leans && gap + meeting->features[0]->padding <= 0))
        return;
    double lean = leans ? smaller(0.005 + 10 * fabs(gap) / size, M_SQRT1_2) : ROUNDING;
    for (int side = 1; side >= 0; side--)
        if (!is_summit(pair, features[side], meeting->points[side],
                       vec3_scale(side ? 1 : -1, meeting->normal), lean))
            return;
    if (lies_within(pair, features, meeting, larger(-gap, 0)) &&
        (gap > -SHALLOW * size || is_real_overlap(pair, features, meeting)))
        candidates_add(&pair->candidates, meeting, rank_of(meeting));
}

void meet_features(SurfacePair *pair, const PairFeature *a, const PairFeature *b) {
    const PairFeature *const features[2] = {a, b};
    double range = larger(pair->candidates.limit, pair->depth), padding = a->placed.padding;
    Meeting meetings[MOST_MEETINGS];
    int count = find_meetings(&a->placed, &b->placed, vec3_axis(2), range, meetings);
    for (Meeting *meeting = meetings; meeting < meetings + count; meeting++) {
        double distance = fabs(meeting->gap + padding) - padding;
        bool may_be_deep = meeting->source == NORMAL_OF_FACE
                               ? meeting->gap < 0
                               : meeting->source == NORMAL_ACROSS_CURVES;
        if (meeting->source == NORMAL_GIVEN ||
            !(distance < (may_be_deep ? larger(range, pair->deepest) : range)) ||
            !lies_within(pair, features, meeting, smaller(fabs(distance), pair->depth)))
            continue;
        if (distance < pair->closest && lies_within(pair, features, meeting, 0))
            pair->closest = distance;
        judge(pair, features, meeting);
        if (meeting->source == NORMAL_OF_FACE)
            continue;
        meeting->normal = vec3_scale(-1, meeting->normal); // nothing yet told which way it points
        meeting->gap = -meeting->gap - 2 * padding;
        judge(pair, features, meeting);
    }
}
