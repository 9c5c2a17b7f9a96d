// A list of numbers for each of many owners, such as each node's neighbours.
#pragma once

#include "base/arena.h"

typedef struct {
    int *starts; // [owner + 1], in `items`
    int *items;
} Lists;

// Each owner lists the groups that it is in; `members` is [group][size]. False: out of memory.
bool lists_of_groups(Arena *arena, int owner_count, const int *members, int group_count, int size,
                     Lists *lists);
