#include "contact/contact.h"

#include <limits.h>

#include "base/sort.h"

STAGE Shape shape_at(const Shape *own, Pose pose) {
    return (Shape){own->kind, own->size, pose, own->planar, own->mesh, own->rounding};
}

Shape place_part(Tape *tape, const Part *part, const Frame *frame) {
    const Shape *own = &part->shape;
    if (part->centered)
        return shape_at(own, frame->pose);
    return shape_at(own, (Pose){pose_apply(tape, &frame->pose, own->pose.position),
                                rotation_compose(tape, frame->pose.rotation, own->pose.rotation)});
}

double part_clearance(const Part *a, const Shape *placed_a, const Part *b, const Shape *placed_b) {
    Vec3 span = vec3_sub(placed_a->pose.position.value, placed_b->pose.position.value);
    if (placed_b->kind->unbounded)
        return vec3_dot(span, quat_apply(placed_b->pose.rotation.value, placed_b->size.value)) -
               a->outer_radius;
    if (placed_a->kind->unbounded)
        return -vec3_dot(span, quat_apply(placed_a->pose.rotation.value, placed_a->size.value)) -
               b->outer_radius;
    return vec3_length(span) - a->outer_radius - b->outer_radius;
}

int compare_keys(const ContactKey *p, const ContactKey *q) {
    if (p->a != q->a)
        return p->a - q->a;
    if (p->b != q->b)
        return p->b - q->b;
    if (p->parts != q->parts)
        return p->parts - q->parts;
    return (p->feature > q->feature) - (p->feature < q->feature);
}

// The first of `count` items, each starting `stride` bytes on, whose key is not below `key`.
static int lower_bound(const ContactKey *keys, size_t stride, int count, ContactKey key) {
    int low = 0;
    while (low < count) {
        int middle = (low + count) / 2;
        if (compare_keys((const ContactKey *)((const char *)keys + stride * (size_t)middle), &key) <
            0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static bool add_manifold(const Manifold *manifold, const BodyPair *pair, int parts, double size,
                         Contacts *contacts) {
    if (!ARRAY_RESERVE(contacts->items, contacts->capacity, contacts->count + manifold->count))
        return false;
    Contact *first = &contacts->items[contacts->count];
    for (int k = 0; k < manifold->count; k++) {
        const Touch *touch = &manifold->touches[k];
        Contact *place = &first[k];
        for (; place > first && place[-1].key.feature > touch->feature; place--)
            *place = place[-1];
        place->touch = *touch;
        place->key = (ContactKey){pair->a, pair->b, parts, touch->feature};
        place->rule = pair->rule;
        place->size = size;
    }
    contacts->count += manifold->count;
    return true;
}

static bool gather_pair(Tape *tape, const Model *model, const Frame *frames, const BodyPair *pair,
                        double margin, Contacts *contacts) {
    const Body *a = &model->bodies[pair->a], *b = &model->bodies[pair->b];
    for (int i = 0; i < a->part_count; i++)
        for (int j = 0; j < b->part_count; j++) {
            const Part *part_a = &a->parts[i], *part_b = &b->parts[j];
            double size = smaller(part_a->inner_radius, part_b->inner_radius);
            Shape placed_a = place_part(NULL, part_a, &frames[pair->a]);
            Shape placed_b = place_part(NULL, part_b, &frames[pair->b]);
            if (isinf(size) || part_clearance(part_a, &placed_a, part_b, &placed_b) > margin * size)
                continue;
            TapeMark unused = tape_mark(tape);
            if (tape) {
                placed_a = place_part(tape, part_a, &frames[pair->a]);
                placed_b = place_part(tape, part_b, &frames[pair->b]);
            }
            Manifold manifold;
            collide(tape, &placed_a, &placed_b, margin * size, &manifold);
            if (!manifold.count)
                tape_rewind(tape, unused);
            else if (!add_manifold(&manifold, pair, i * b->part_count + j, size, contacts))
                return false;
        }
    return true;
}

bool gather_contacts(Tape *tape, const Model *model, const Frame *frames, const Island *island,
                     double margin, Contacts *contacts) {
    contacts->count = 0;
    for (int k = 0; k < island->pair_count; k++)
        if (!gather_pair(tape, model, frames, &island->pairs[k], margin, contacts))
            return false;
    return true;
}

const Contact *find_contact(const Contacts *contacts, ContactKey key) {
    if (!contacts->count)
        return NULL;
    int k = lower_bound(&contacts->items->key, sizeof(Contact), contacts->count, key);
    bool found = k < contacts->count && compare_keys(&contacts->items[k].key, &key) == 0;
    return found ? &contacts->items[k] : NULL;
}

static const Memory *memory_from(const Memories *memories, ContactKey key) {
    if (!memories->count)
        return NULL;
    int k = lower_bound(&memories->items->key, sizeof(Memory), memories->count, key);
    return k < memories->count ? &memories->items[k] : NULL;
}

const Memory *find_memory(const Memories *memories, ContactKey key) {
    const Memory *memory = memory_from(memories, key);
    return memory && compare_keys(&memory->key, &key) == 0 ? memory : NULL;
}

const Memory *pair_memories(const Memories *memories, const BodyPair *pair, int *count) {
    const Memory *first = memory_from(memories, (ContactKey){pair->a, pair->b, 0, INT_MIN});
    *count = 0;
    while (first && first + *count < memories->items + memories->count &&
           first[*count].key.a == pair->a && first[*count].key.b == pair->b)
        ++*count;
    return first;
}

bool remembers_parts(const Memories *memories, ContactKey key) {
    key.feature = INT_MIN;
    const Memory *memory = memory_from(memories, key);
    return memory && memory->key.a == key.a && memory->key.b == key.b &&
           memory->key.parts == key.parts;
}

bool append_memories(Memories *memories, const Memory *items, int count) {
    if (!ARRAY_RESERVE(memories->items, memories->capacity, memories->count + count))
        return false;
    for (int k = 0; k < count; k++)
        memories->items[memories->count++] = items[k];
    return true;
}

_Static_assert(sizeof(Memory) <= SORT_LARGEST_ITEM, "memories are sorted in place");

static int compare_memories(const void *p, const void *q) {
    return compare_keys(&((const Memory *)p)->key, &((const Memory *)q)->key);
}

void order_memories(Memories *memories) {
    for (int k = 1; k < memories->count; k++)
        if (compare_memories(&memories->items[k - 1], &memories->items[k]) > 0) {
            sort_in_place(memories->items, (size_t)memories->count, sizeof(Memory),
                          compare_memories);
            return;
        }
}
