// Pieces that many kinds of object share.
#pragma once

#include "kinematics/generator/assembly.h"

double draw_wall(Assembly *a);
// A block of that height at most 1 wide, standing on the origin.
Block draw_body(Assembly *a, double least_depth, double least_height, double most_height);

// A knob, a bar or a loop at a point of a surface, if the style has handles.
void add_handle(Assembly *a, Vec3 at, Vec3 outwards, Vec3 along, double length);
// The same at a point of a block's face, as block_point names it.
void add_handle_on(Assembly *a, Block block, Vec3 outwards, Vec3 offset, Vec3 along);
// Barrels along a hinge's line, if the style shows hinges.
void add_hinges(Assembly *a, Vec3 middle, Vec3 axis, double length);
void add_legs(Assembly *a, Block body, double height);
// Studs and plates on any faces, each fixed to the part that it sits on.
void add_trimmings(Assembly *a);
// A box, a cylinder or a capsule between two points of a plane with this normal.
typedef enum { ROD_SQUARE, ROD_ROUND, ROD_CAPSULE } RodKind;
void add_rod(Assembly *a, RodKind kind, Vec3 normal, Station from, Vec3 to);

// Begins a part that fills `slab` and swings towards `outwards` about its edge on the side `hinge`.
// It gets hinges and a handle; the caller adds the slab itself.
int begin_cover(Assembly *a, int parent, Block slab, Vec3 outwards, Vec3 hinge, double widest);
// The side of a slab's longer edge, usually.
Vec3 draw_hinge_side(Assembly *a, Block slab, Vec3 outwards);
