// Objects for judging a model of shapes. They share no code with the generator that it learns from.
#pragma once

#include "kinematics/poses.h"

typedef enum {
    OBJECT_CASE,
    OBJECT_CHEST, // hollow, with a deep lid and a clasp
    OBJECT_DRAWER,
    OBJECT_TONGS,
    OBJECT_SHEARS,
    OBJECT_FLAP,
    OBJECT_DOOR,
    OBJECT_BEAM, // this and the rest are soft: bent along arcs and twisted, in closed form
    OBJECT_SLAB,
    OBJECT_HORN,
    OBJECT_ELBOW,
    OBJECT_COUNT
} ObjectKind;

enum { JOINTED_OBJECTS = OBJECT_BEAM };

typedef struct {
    // The first frame is closed or straight; a joint then opens evenly to `range` in the last.
    Poses poses;
    // Of a jointed one. The points from `first_moving` on are its second part.
    int first_moving;
    bool slides;
    Vec3 pivot, axis;
    double range; // rad or m
} TestObject;

// There must be at least two frames.
TestObject make_test_object(Arena *arena, ObjectKind kind, int frames);

// The turn about the joint's axis, or the shift along it, of the second part against the first.
double joint_coordinate(const TestObject *object, const Vec3 *points);
// The larger of the two parts' mean distances from their best rigid fits, each over its diagonal.
double part_distortion(const TestObject *object, const Vec3 *points);
