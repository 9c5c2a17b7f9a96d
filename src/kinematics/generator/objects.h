// A builder for each Category.
#pragma once

#include "kinematics/generator/assembly.h"

// covers.c
void build_case(Assembly *a);
void build_pot(Assembly *a);
void build_book(Assembly *a);
void build_flap(Assembly *a);

// furniture.c
void build_cabinet(Assembly *a);
void build_drawer(Assembly *a);

// tools.c
void build_tongs(Assembly *a);
void build_scissors(Assembly *a);
void build_knife(Assembly *a);

// mechanisms.c
void build_lever(Assembly *a);
void build_wheel(Assembly *a);
void build_slider(Assembly *a);
void build_assembly(Assembly *a);
void build_chain(Assembly *a);

// soft_shapes.c: each gives limbs as well as a surface.
void build_bar(Assembly *a);
void build_plate(Assembly *a);
void build_branched(Assembly *a);
void build_blob(Assembly *a);
void build_animal(Assembly *a);

// skin.c: one smooth surface around all the limbs, which must be capsules.
void add_skin(Assembly *a);

// elastic.c: fills [frames][point] with shapes of the limbs' solid. False: out of memory.
bool pose_elastic(Assembly *a, int frames, Vec3 *points);
