#include "geometry/separation.h"

static double reach(const PlacedShape *placed, Vec3 direction) {
    return placed->shape->kind->reach(placed->shape, own_axes(placed, direction));
}

static Vec3 center_offset(const Separation *separation) {
    return vec3_sub(separation->shapes[0].shape->pose.position.value,
                    separation->shapes[1].shape->pose.position.value);
}

// Tries a unit direction and its opposite. The earlier axis wins a tie, whatever the rounding.
static void try_axis(Separation *separation, Vec3 axis) {
    double apart = vec3_dot(axis, center_offset(separation));
    for (int sign = 1; sign >= -1; sign -= 2) {
        double least = separation->distance + 1e-13 * separation->size;
        if (sign * apart - 2 * separation->size <= least)
            continue; // each shape reaches at least `size`
        double distance = sign * apart - reach(&separation->shapes[0], vec3_scale(-sign, axis)) -
                          reach(&separation->shapes[1], vec3_scale(sign, axis));
        if (distance > least) {
            separation->distance = distance;
            separation->axis = vec3_scale(sign, axis);
        }
    }
}

static int world_directions(const PlacedShape *placed, FeatureType type, Vec3 *directions) {
    int count = placed->shape->kind->directions(placed->shape, type, directions);
    for (int k = 0; k < count; k++)
        directions[k] = mat3_apply(&placed->turn, directions[k]);
    return count;
}

static void try_edges(Separation *separation) {
    Vec3 edges[2][MOST_DIRECTIONS];
    int counts[2];
    bool planar = separation->shapes[0].shape->planar;
    for (int side = 0; side < 2; side++) {
        counts[side] = world_directions(&separation->shapes[side], FEATURE_EDGE, edges[side]);
        for (int k = 0; planar && k < counts[side]; k++)
            try_axis(separation, vec3_cross(edges[side][k], vec3_axis(2)));
    }
    for (int i = 0; !planar && i < counts[0]; i++)
        for (int j = 0; j < counts[1]; j++) {
            Vec3 across = vec3_cross(edges[0][i], edges[1][j]);
            double sine = vec3_length(across);
            try_axis(separation, sine > 1e-9
                                     ? vec3_scale(1 / sine, across)
                                     : direction_across(edges[0][i], center_offset(separation)));
        }
}

Separation separation_by_flats(const Shape *a, const Shape *b) {
    Separation separation = {{place_shape(a), place_shape(b)},
                             smaller(a->kind->inner_radius(a), b->kind->inner_radius(b)),
                             upwards(a),
                             -INFINITY};
    for (int side = 1; side >= 0; side--) {
        Vec3 normals[MOST_DIRECTIONS];
        int count = world_directions(&separation.shapes[side], FEATURE_FACE, normals);
        while (count--)
            try_axis(&separation, normals[count]);
    }
    try_edges(&separation);
    try_axis(&separation, direction_or(center_offset(&separation), upwards(a)));
    return separation;
}

// A corner inside a cylinder may have to leave by the side though a cap is nearer.
static bool is_untried(const PlacedFeature *feature, const PlacedFeature *other) {
    return is_curve(other) && (feature->local.type == FEATURE_RIM ||
                               (feature->local.type == FEATURE_CORNER && other->local.padded));
}

void separation_refine(Separation *separation, double range) {
    PlacedFeature features[2][MOST_FEATURES];
    int counts[2];
    for (int side = 0; side < 2; side++) {
        counts[side] = place_features(&separation->shapes[side], NULL, features[side]);
        for (int k = 0; k < counts[side]; k++)
            if (features[side][k].local.type == FEATURE_CORNER)
                try_axis(
                    separation,
                    placed_nearest(&separation->shapes[!side], features[side][k].center).normal);
    }
    for (int i = 0; i < counts[0]; i++)
        for (int j = 0; j < counts[1]; j++) {
            const PlacedFeature *a = &features[0][i], *b = &features[1][j];
            if (!is_untried(a, b) && !is_untried(b, a))
                continue;
            Meeting meetings[MOST_MEETINGS];
            int count = find_meetings(a, b, separation->axis, range, meetings);
            for (int k = 0; k < count; k++)
                try_axis(separation, meetings[k].normal);
        }
}
