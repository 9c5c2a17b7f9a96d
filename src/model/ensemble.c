#include "model/ensemble.h"

static void *copy_of(Arena *arena, const void *items, int count, size_t size) {
    return arena_copy(arena, items, count, count, size);
}

bool variants_copy(Arena *arena, const Variants *from, Variants *to) {
    *to = *from;
    to->numbers = copy_of(arena, from->numbers, from->number_count, sizeof(NumberId));
    to->values = copy_of(arena, from->values, from->count * from->number_count, sizeof(double));
    to->shares = copy_of(arena, from->shares, from->count, sizeof(double));
    return to->numbers && to->values && to->shares;
}

bool scatter_copy(Arena *arena, const Scatter *from, Scatter *to) {
    int count = from->number_count;
    *to = *from;
    to->numbers = copy_of(arena, from->numbers, count, sizeof(NumberId));
    to->loadings = copy_of(arena, from->loadings, count * count, sizeof(double));
    to->margins = copy_of(arena, from->margins, from->margin_count, sizeof(Margin));
    for (int k = 0; to->margins && k < to->margin_count; k++)
        if (!(to->margins[k].column = arena_format(arena, "%s", from->margins[k].column)))
            return false;
    return to->numbers && to->loadings && to->margins;
}
