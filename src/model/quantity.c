#include "model/quantity.h"

#include <string.h>

static const struct {
    const char *word, *alias;
} ENDINGS[] = {[SIGNAL_POSITION] = {"position", NULL},
               [SIGNAL_ORIENTATION] = {"orientation", NULL},
               [SIGNAL_ANGLE] = {"angle", "orientation"},
               [SIGNAL_VELOCITY] = {"velocity", NULL},
               [SIGNAL_SPIN] = {"spin", NULL},
               [SIGNAL_RATE] = {"rate", "spin"},
               [SIGNAL_FORCE] = {"force", NULL},
               [SIGNAL_TORQUE] = {"torque", NULL}};

const char *quantity_name(Arena *arena, const Signal *signal) {
    if (signal->is_scalar)
        return signal->columns[0];
    return arena_format(arena, "%s.%s", signal->owner, ENDINGS[signal->kind].word);
}

const Signal *quantity_find(const Signals *signals, const char *name) {
    for (int s = 0; s < signals->count; s++) {
        const Signal *signal = &signals->items[s];
        size_t length = strlen(signal->owner);
        if (strncmp(name, signal->owner, length) != 0 || name[length] != '.')
            continue;
        const char *ending = name + length + 1, *alias = ENDINGS[signal->kind].alias;
        if (signal->is_scalar ? strcmp(name, signal->columns[0]) == 0
                              : strcmp(ending, ENDINGS[signal->kind].word) == 0 ||
                                    (alias && strcmp(ending, alias) == 0))
            return signal;
    }
    return NULL;
}

const Signal *quantity_of_column(const Signals *signals, const char *name, int *column) {
    for (int s = 0; s < signals->count; s++)
        for (int c = 0; c < signals->items[s].width; c++)
            if (strcmp(signals->items[s].columns[c], name) == 0) {
                *column = c;
                return &signals->items[s];
            }
    return NULL;
}
