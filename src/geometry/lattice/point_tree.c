#include "geometry/lattice/point_tree.h"

#include "base/random.h"

typedef struct {
    const PointTree *tree;
    int from, most;
    double within;
    NearPoints found;
} Query;

static int widest_axis(const PointTree *tree, int low, int high) {
    Vec3 least = tree->points[tree->order[low]], most = least;
    for (int i = low; i < high; i++)
        for (int k = 0; k < 3; k++) {
            AXIS(least, k) = smaller(AXIS(least, k), AXIS(tree->points[tree->order[i]], k));
            AXIS(most, k) = larger(AXIS(most, k), AXIS(tree->points[tree->order[i]], k));
        }
    Vec3 spread = vec3_sub(most, least);
    int axis = spread.y > spread.x;
    return spread.z > AXIS(spread, axis) ? 2 : axis;
}

// Hoare's selection, between `low` and `last` inclusive.
static void select_middle(PointTree *tree, int low, int last, int middle, int axis) {
    int *order = tree->order;
    Random random = {(uint64_t)middle};
    while (low < last) {
        double pivot = AXIS(tree->points[order[low + random_below(&random, last - low + 1)]], axis);
        int i = low, j = last;
        while (i <= j) {
            while (AXIS(tree->points[order[i]], axis) < pivot)
                i++;
            while (AXIS(tree->points[order[j]], axis) > pivot)
                j--;
            if (i <= j) {
                int point = order[i];
                order[i++] = order[j], order[j--] = point;
            }
        }
        low = j < middle ? i : low;
        last = middle < i ? j : last;
    }
}

static void split(PointTree *tree, int low, int high) {
    if (low >= high)
        return;
    int middle = low + (high - low) / 2, axis = widest_axis(tree, low, high);
    select_middle(tree, low, high - 1, middle, axis);
    tree->axes[middle] = (unsigned char)axis;
    split(tree, low, middle);
    split(tree, middle + 1, high);
}

bool point_tree_build(Arena *arena, const Vec3 *points, int count, PointTree *tree) {
    *tree = (PointTree){.points = points,
                        .count = count,
                        .order = ARENA_TAKE(arena, int, count),
                        .axes = ARENA_TAKE(arena, unsigned char, count),
                        .common_groups = ARENA_TAKE(arena, int, count)};
    if (!tree->order || !tree->axes || !tree->common_groups)
        return false;
    for (int i = 0; i < count; i++)
        tree->order[i] = i;
    split(tree, 0, count);
    return true;
}

static int find_common_group(PointTree *tree, int low, int high) {
    int middle = low + (high - low) / 2, group = tree->groups[tree->order[middle]];
    int below = low < middle ? find_common_group(tree, low, middle) : group;
    int above = middle + 1 < high ? find_common_group(tree, middle + 1, high) : group;
    return tree->common_groups[middle] = below == group && above == group ? group : -1;
}

void point_tree_group(PointTree *tree, const int *groups) {
    tree->groups = groups;
    find_common_group(tree, 0, tree->count);
}

static void consider(Query *query, int point, double distance) {
    NearPoints *found = &query->found;
    int k = found->count < query->most ? found->count++ : found->count - 1;
    for (; k > 0 && found->distances[k - 1] > distance; k--)
        found->points[k] = found->points[k - 1], found->distances[k] = found->distances[k - 1];
    found->points[k] = point, found->distances[k] = distance;
    if (found->count == query->most)
        query->within = found->distances[found->count - 1];
}

static void search(Query *query, int low, int high) {
    const PointTree *tree = query->tree;
    const int *groups = tree->groups;
    int middle = low + (high - low) / 2;
    if (low >= high || (groups && tree->common_groups[middle] == groups[query->from]))
        return;
    int point = tree->order[middle];
    Vec3 offset = vec3_sub(tree->points[point], tree->points[query->from]);
    double ahead = AXIS(offset, tree->axes[middle]);
    search(query, ahead > 0 ? low : middle + 1, ahead > 0 ? middle : high);
    if (!(fabs(ahead) < query->within))
        return;
    bool foreign = groups ? groups[point] != groups[query->from] : point != query->from;
    if (foreign && vec3_length(offset) < query->within)
        consider(query, point, vec3_length(offset));
    search(query, ahead > 0 ? middle + 1 : low, ahead > 0 ? high : middle);
}

NearPoints points_near(const PointTree *tree, int point, int most, double within) {
    Query query = {.tree = tree, .from = point, .most = most, .within = within};
    search(&query, 0, tree->count);
    return query.found;
}
