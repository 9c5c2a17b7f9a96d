// A tree of bounding boxes, rebuilt on each call. Unlike a grid it does not mind mixed radii.
#include "geometry/broad_phase.h"
#include "geometry/bounds.h"

#include <limits.h>
#include <string.h>

enum { FEW_BALLS = 24, LEAF_BALLS = 6, MOST_SPATIAL_SPLITS = 48 };

// Nodes lie in depth-first order, so a search needs no stack.
typedef struct {
    Box bounds;
    int first, count; // a leaf's balls, in Tree.order; the count is 0 for other nodes
    int after;        // the next node that is not below this one
} Node;

typedef struct {
    const Ball *balls;
    int *order;
    Node *nodes;
    int node_count;
} Tree;

typedef struct {
    Arena *arena;
    IndexPair *pairs;
    int count, capacity;
} PairList;

static bool balls_overlap(const Ball *a, const Ball *b) {
    Vec3 offset = vec3_sub(a->center, b->center);
    double reach = a->radius + b->radius;
    return vec3_dot(offset, offset) <= reach * reach;
}

// A ball with a NaN in it changes nothing.
static void bounds_include(Box *bounds, Vec3 center, double radius) {
    for (int k = 0; k < 3; k++) {
        AXIS(bounds->low, k) = smaller(AXIS(center, k) - radius, AXIS(bounds->low, k));
        AXIS(bounds->high, k) = larger(AXIS(center, k) + radius, AXIS(bounds->high, k));
    }
}

static bool bounds_meet(const Box *a, const Box *b) {
    bool meet = true;
    for (int k = 0; k < 3; k++)
        meet &= (AXIS(a->low, k) <= AXIS(b->high, k)) & (AXIS(b->low, k) <= AXIS(a->high, k));
    return meet;
}

// Splits the centres across the middle of their longest spread. Returns how many come first.
static int partition(const Ball *balls, int *order, int count, const Box *centers) {
    Vec3 spread = vec3_sub(centers->high, centers->low);
    int axis = spread.y > spread.x, below = 0;
    axis = spread.z > AXIS(spread, axis) ? 2 : axis;
    double middle = AXIS(centers->low, axis) + AXIS(spread, axis) / 2;
    for (int i = 0; i < count; i++) {
        int ball = order[i];
        if (AXIS(balls[ball].center, axis) < middle) {
            order[i] = order[below];
            order[below++] = ball;
        }
    }
    return below;
}

static void build(Tree *tree, int first, int count, int depth) {
    Node *node = &tree->nodes[tree->node_count++];
    *node = (Node){.bounds = EMPTY_BOX, .first = first};
    Box centers = EMPTY_BOX;
    for (int i = first; i < first + count; i++) {
        const Ball *ball = &tree->balls[tree->order[i]];
        bounds_include(&node->bounds, ball->center, ball->radius);
        bounds_include(&centers, ball->center, 0);
    }
    if (count <= LEAF_BALLS) {
        node->count = count;
    } else {
        int below = partition(tree->balls, &tree->order[first], count, &centers);
        if (below == 0 || below == count || depth > MOST_SPATIAL_SPLITS)
            below = count / 2;
        build(tree, first, below, depth + 1);
        build(tree, first + below, count - below, depth + 1);
    }
    node->after = tree->node_count;
}

static bool append(PairList *list, int a, int b) {
    if (list->count == list->capacity) {
        if (list->capacity > INT_MAX / 2)
            return false;
        IndexPair *grown = ARENA_TAKE(list->arena, IndexPair, list->capacity *= 2);
        if (!grown)
            return false;
        list->pairs = memcpy(grown, list->pairs, (size_t)list->count * sizeof *grown);
    }
    list->pairs[list->count++] = (IndexPair){a, b};
    return true;
}

static bool append_earlier_neighbours(const Tree *tree, int b, PairList *list) {
    const Ball *ball = &tree->balls[b];
    Box bounds = EMPTY_BOX;
    bounds_include(&bounds, ball->center, ball->radius);
    for (int k = 0; k < tree->node_count;) {
        const Node *node = &tree->nodes[k];
        if (!bounds_meet(&node->bounds, &bounds)) {
            k = node->after;
            continue;
        }
        for (int i = node->first; i < node->first + node->count; i++) {
            int a = tree->order[i];
            if (a < b && balls_overlap(&tree->balls[a], ball) && !append(list, a, b))
                return false;
        }
        k++;
    }
    return true;
}

// A counting sort, which keeps the order of b.
static IndexPair *sorted_by_first(const PairList *list, int ball_count) {
    IndexPair *sorted = ARENA_TAKE(list->arena, IndexPair, list->count);
    int *starts = ARENA_NEW(list->arena, int, ball_count + 1);
    if (!sorted || !starts)
        return NULL;
    for (int k = 0; k < list->count; k++)
        starts[list->pairs[k].a + 1]++;
    for (int a = 0; a < ball_count; a++)
        starts[a + 1] += starts[a];
    for (int k = 0; k < list->count; k++)
        sorted[starts[list->pairs[k].a]++] = list->pairs[k];
    return sorted;
}

static int try_every_pair(Arena *arena, const Ball *balls, int count, IndexPair **pairs) {
    if (!(*pairs = ARENA_TAKE(arena, IndexPair, count * (count - 1) / 2)))
        return -1;
    int found = 0;
    for (int a = 0; a < count; a++)
        for (int b = a + 1; b < count; b++)
            if (balls_overlap(&balls[a], &balls[b]))
                (*pairs)[found++] = (IndexPair){a, b};
    return found;
}

int overlapping_balls(Arena *arena, const Ball *balls, int count, IndexPair **pairs) {
    if (count <= FEW_BALLS)
        return try_every_pair(arena, balls, count, pairs);
    Tree tree = {balls, ARENA_TAKE(arena, int, count), ARENA_TAKE(arena, Node, 2 * count), 0};
    PairList list = {arena, ARENA_TAKE(arena, IndexPair, 4 * count), 0, 4 * count};
    if (!tree.order || !tree.nodes || !list.pairs)
        return -1;
    for (int i = 0; i < count; i++)
        tree.order[i] = i;
    build(&tree, 0, count, 0);
    for (int b = 0; b < count; b++)
        if (!append_earlier_neighbours(&tree, b, &list))
            return -1;
    *pairs = sorted_by_first(&list, count);
    return *pairs ? list.count : -1;
}
