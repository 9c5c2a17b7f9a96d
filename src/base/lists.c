#include "base/lists.h"

bool lists_of_groups(Arena *arena, int owner_count, const int *members, int group_count, int size,
                     Lists *lists) {
    ptrdiff_t total = (ptrdiff_t)group_count * size;
    *lists = (Lists){ARENA_NEW(arena, int, owner_count + 2), ARENA_TAKE(arena, int, total)};
    if (!lists->starts || !lists->items)
        return false;
    for (ptrdiff_t k = 0; k < total; k++)
        lists->starts[members[k] + 2]++;
    for (int owner = 0; owner < owner_count; owner++)
        lists->starts[owner + 2] += lists->starts[owner + 1];
    for (ptrdiff_t k = 0; k < total; k++)
        lists->items[lists->starts[members[k] + 1]++] = (int)(k / size);
    return true;
}
