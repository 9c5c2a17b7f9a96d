// The start of a soft body in a window: a frame, which is estimated as a rigid body's is, and a
// deformation within that frame, which is taken from its measured points.
#pragma once

#include "fit/window.h"

// Whether this row measures the place and the velocity of every node in the run.
bool has_whole_soft_state(const Scene *scene, const Run *run, int row);

// Sets each cloud's `noise`. False: out of memory.
bool measure_cloud_noise(Arena *arena, Data *data);

// Sets the guess of each body whose points were measured. False: out of memory.
bool guess_soft_starts(Worker *worker, const Estimate *estimate, Window *window);

// The simulation's deformations, within the frames of the window's guess.
void take_deformations(const Simulation *simulation, Window *window);

// Puts a body, which is as written, into the window's start; `moved` is its guess with the offset.
void place_soft_start(Simulation *simulation, const SoftBody *soft, const Window *window,
                      const Frame *moved);
