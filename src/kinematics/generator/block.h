// Boxes along the axes. A `side` is one of the six unit vectors along them.
#pragma once

#include "math/vector.h"

typedef struct {
    Vec3 low, high;
} Block;

static const Vec3 RIGHT = {1, 0, 0}, BACK = {0, 1, 0}, UP = {0, 0, 1};
static const Vec3 LEFT = {-1, 0, 0}, FRONT = {0, -1, 0}, DOWN = {0, 0, -1};

static inline Vec3 opposite(Vec3 side) {
    return vec3_scale(-1, side);
}

static inline int side_axis(Vec3 side) {
    return side.x != 0 ? 0 : side.y != 0 ? 1 : 2;
}

static inline Block block_around(Vec3 center, Vec3 size) {
    return (Block){vec3_add_scaled(center, -0.5, size), vec3_add_scaled(center, 0.5, size)};
}

// Standing on the origin.
static inline Block block_standing(double width, double depth, double height) {
    return block_around(vec3(0, 0, height / 2), vec3(width, depth, height));
}

static inline Vec3 block_size(Block block) {
    return vec3_sub(block.high, block.low);
}

static inline Vec3 block_center(Block block) {
    return vec3_scale(0.5, vec3_add(block.low, block.high));
}

static inline double block_length(Block block, Vec3 side) {
    return fabs(vec3_dot(block_size(block), side));
}

// A point by its place between the middle (0) and the faces (-1 and 1) along each axis.
static inline Vec3 block_point(Block block, Vec3 at) {
    Vec3 size = block_size(block);
    return vec3_add_scaled(block_center(block), 0.5,
                           vec3(at.x * size.x, at.y * size.y, at.z * size.z));
}

// The layer between two heights above one face.
static inline Block block_layer(Block block, Vec3 side, double from, double to) {
    int axis = side_axis(side);
    double sign = AXIS(side, axis),
           face = sign > 0 ? AXIS(block.high, axis) : AXIS(block.low, axis);
    AXIS(block.low, axis) = smaller(face + sign * from, face + sign * to);
    AXIS(block.high, axis) = larger(face + sign * from, face + sign * to);
    return block;
}

// Moves one face outwards.
static inline Block block_extend(Block block, Vec3 side, double by) {
    return block_layer(block, side, -block_length(block, side), by);
}

// Moves the face on that side, and the one opposite.
static inline Block block_widen(Block block, Vec3 side, double by) {
    return block_extend(block_extend(block, side, by), opposite(side), by);
}

static inline Block block_grow(Block block, double by) {
    return (Block){vec3_sub(block.low, vec3(by, by, by)), vec3_add(block.high, vec3(by, by, by))};
}

// Moves the four faces around that side.
static inline Block block_spread(Block block, Vec3 side, double by) {
    return block_widen(block_grow(block, by), side, -by);
}

// The part between two shares of its length, counted towards `side`.
static inline Block block_slice(Block block, Vec3 side, double from, double to) {
    double length = block_length(block, side);
    return block_layer(block, side, (from - 1) * length, (to - 1) * length);
}

static inline double block_least_across(Block block, Vec3 side) {
    Vec3 size = block_size(block);
    return smaller(AXIS(size, (side_axis(side) + 1) % 3), AXIS(size, (side_axis(side) + 2) % 3));
}
