// A step looks at many gaps and limits that then play no part. Finding them costs about as much as
// pushing one lane.
#include "base/arena.h"
#include "math/tape.h"

// A slot is kept, though not read, when it shares a link with one that is.
enum { KEPT = 1, READ = 3 };

typedef struct {
    Slot first;
    int *marks; // [slot after `first`]; in the end, its new number
} Marks;

static inline void mark(Marks marks, Slot slot, int width, int flag) {
    for (int k = 0; slot >= marks.first && k < width; k++)
        marks.marks[slot - marks.first + k] |= flag;
}

static inline Slot renumbered(Marks marks, Slot slot) {
    return slot < marks.first ? slot : marks.marks[slot - marks.first];
}

// Moves the links that matter to the end of the list, and returns the first of them.
static size_t keep_read_links(Tape *tape, size_t first, Marks marks) {
    size_t kept = tape->end.links;
    for (size_t k = kept; k-- > first;) {
        Link link = tape->links[k];
        bool is_read = link.out < marks.first;
        for (int i = 0; !is_read && i < link.rows; i++)
            is_read = marks.marks[link.out - marks.first + i] == READ;
        if (!is_read)
            continue;
        mark(marks, link.out, link.rows, KEPT);
        mark(marks, link.in, link.columns, READ);
        tape->links[--kept] = link;
    }
    return kept;
}

void tape_prune(Tape *tape, TapeMark from, const Wanted *wanted, int count) {
    int slots = tape->end.slots - from.slots;
    if (!slots || !ARRAY_RESERVE(tape->marks, tape->mark_capacity, slots))
        return;
    Marks marks = {from.slots, memset(tape->marks, 0, (size_t)slots * sizeof(int))};
    for (int k = 0; k < count; k++)
        mark(marks, *wanted[k].slot, wanted[k].width, READ);
    size_t first = keep_read_links(tape, from.links, marks), end = tape->end.links;
    tape->end.slots = from.slots;
    tape->end.links = from.links;
    for (int k = 0; k < slots; k++)
        marks.marks[k] = marks.marks[k] ? tape->end.slots++ : 0;
    for (size_t k = first; k < end; k++) {
        Link *link = &tape->links[tape->end.links++];
        *link = tape->links[k];
        link->out = renumbered(marks, link->out);
        link->in = renumbered(marks, link->in);
    }
    for (int k = 0; k < count; k++)
        *wanted[k].slot = renumbered(marks, *wanted[k].slot);
}
