// Varied objects in plausible poses, made from a seed: what the built-in model learns from.
#pragma once

#include "kinematics/poses.h"

typedef enum {
    CATEGORY_CASE,     // boxes and chests with hinged lids
    CATEGORY_POT,      // round vessels with hinged lids
    CATEGORY_BOOK,     // books, laptops and hinges
    CATEGORY_CABINET,  // doors, among drawers at times
    CATEGORY_DRAWER,   // drawers, desks and sleeves
    CATEGORY_FLAP,     // flaps, doors and gates on frames
    CATEGORY_TONGS,    // two arms joined at one end
    CATEGORY_SCISSORS, // two arms that cross
    CATEGORY_KNIFE,    // blades that fold or swivel out
    CATEGORY_LEVER,    // levers, seesaws and pendulums
    CATEGORY_WHEEL,    // wheels, knobs and fans
    CATEGORY_SLIDER,   // pistons, rails and sliding panels
    CATEGORY_ASSEMBLY, // blocks on blocks
    CATEGORY_CHAIN,    // chains and arms
    CATEGORY_BAR,      // this and the rest are soft
    CATEGORY_PLATE,
    CATEGORY_BRANCHED, // L, T, U and cross shapes, and curved rods
    CATEGORY_BLOB,
    CATEGORY_ANIMAL,
    CATEGORY_COUNT
} Category;

#define ALL_CATEGORIES ((1U << CATEGORY_COUNT) - 1)
#define JOINTED_CATEGORIES ((1U << CATEGORY_BAR) - 1)
#define SOFT_CATEGORIES (ALL_CATEGORIES & ~JOINTED_CATEGORIES)

extern const char *const CATEGORY_NAMES[CATEGORY_COUNT];

// Object `index` of the seed's series, in `frames` poses, of which the first is its rest shape.
// `categories` has a bit for each Category allowed, or is 0 for all; `category` may be NULL.
// A jointed object's base stays still; a soft one has its rigid motion removed.
bool generate_object(Context *context, Arena *arena, uint64_t seed, int index, int frames,
                     unsigned categories, Poses *poses, int *category);
