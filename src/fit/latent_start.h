// The start of a latent body in a window: its frame, its modes and their rates, all of which are
// estimated. The guesses of the last two are the x of its first deformations.
#pragma once

#include "fit/window.h"
#include "model/latent/latent_state.h"

// Returns their count. `brief` is a time in which a mode might well cross its range.
int list_mode_freedoms(const LatentBody *latent, int body, double brief, Freedom *freedoms);

// Moves the window's guess to what the body's points and markers show.
void guess_latent_start(Worker *worker, const SoftBody *soft, Window *window);

// The simulation's modes and their rates, as the window's guess.
void take_latent_shape(const Simulation *simulation, const SoftBody *soft, Window *window);

// `moved` is its guessed frame with the offset. *next is the first freedom that is not yet used.
// False: out of memory.
bool place_latent_start(Worker *worker, const Estimate *estimate, const Window *window,
                        const Trial *trial, const SoftBody *soft, const Frame *moved, int *next);
