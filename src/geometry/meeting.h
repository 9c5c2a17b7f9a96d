// Where two features of shapes placed in the world come closest. Meetings are found in plain
// doubles; only those that are kept go on the tape.
#pragma once

#include "geometry/collide.h"

typedef struct {
    const Shape *shape;
    Mat3 turn; // from the shape's axes to the world's
    Vec3 extents;
} PlacedShape;

typedef struct {
    const PlacedShape *owner;
    Feature local;
    Vec3 center, direction; // in the world
    double padding;         // m
} PlacedFeature;

typedef enum {
    NORMAL_OF_FACE,
    NORMAL_ACROSS_CURVES, // the cross product of their tangents, which is sound even at no distance
    NORMAL_ALONG_OFFSET,
    NORMAL_GIVEN // the features coincide, so any direction parts them
} NormalSource;

// Edges and faces count as endless here; `meeting_overhang` tells how far past them it lies.
typedef struct {
    const PlacedFeature *features[2];
    Vec3 points[2]; // on the features, under their padding
    Vec3 normal;    // from the second towards the first
    NormalSource source;
    double gap;
    double sine; // of the angle at which two curves cross; otherwise 1
} Meeting;

enum { MOST_MEETINGS = 6 };

PlacedShape place_shape(const Shape *shape);
PlacedFeature place_feature(const PlacedShape *owner, const Feature *feature);
// As ShapeKind.features, with `toward` in world axes.
int place_features(const PlacedShape *owner, const Vec3 *toward, PlacedFeature *features);
// As ShapeKind.nearest, with the point and the normal in the world.
Nearest placed_nearest(const PlacedShape *placed, Vec3 point);

static inline Vec3 own_axes(const PlacedShape *placed, Vec3 a) {
    const Mat3 *turn = &placed->turn;
    return vec3(vec3_dot(mat3_column(turn, 0), a), vec3_dot(mat3_column(turn, 1), a),
                vec3_dot(mat3_column(turn, 2), a));
}

static inline double rim_radius(const PlacedFeature *rim) {
    return rim->owner->shape->size.value.x;
}

static inline bool is_curve(const PlacedFeature *feature) {
    return feature->local.type == FEATURE_EDGE || feature->local.type == FEATURE_RIM;
}

// Of an edge or a rim, at one of its points.
static inline Vec3 curve_tangent(const PlacedFeature *curve, Vec3 point) {
    if (curve->local.type == FEATURE_EDGE)
        return curve->direction;
    Vec3 spoke = vec3_sub(point, curve->center);
    return vec3_scale(1 / rim_radius(curve), vec3_cross(curve->direction, spoke));
}

// Lists the local minima of the distance between two features, and returns their count. Normals
// that no face fixes lean towards `axis`. Rims that stay more than `range` away may be passed over.
int find_meetings(const PlacedFeature *a, const PlacedFeature *b, Vec3 axis, double range,
                  Meeting *meetings);
double meeting_overhang(const Meeting *meeting); // m
Vec3 meeting_point(const Meeting *meeting);      // midway between the surfaces
Touch meeting_touch(Tape *tape, const Meeting *meeting, int feature);
