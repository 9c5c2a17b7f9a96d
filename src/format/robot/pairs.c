// A robot file says which shapes touch, and a scene which bodies do.
#include <string.h>

#include "base/lists.h"
#include "format/robot/robot.h"
#include "geometry/collide.h"

// In place of a friction, where the file has none.
static const double USUAL = -1;

typedef struct {
    Robot *robot;
    Lists geoms;    // of each link
    bool *excluded; // [link][link], by the file's own links
    double *listed; // [link][link]: the friction of a pair that the file lists, or NaN
} Pairing;

static size_t cell(const Robot *robot, int a, int b) {
    return (size_t)(a < b ? a : b) * (size_t)robot->link_count + (size_t)(a < b ? b : a);
}

// The cluster that a cluster is jointed to, past any helpers.
static int cluster_above(const Robot *robot, int cluster) {
    int link = robot->links[cluster].parent;
    while (link != WORLD && robot->links[link].is_helper)
        link = robot->links[link].parent;
    return link == WORLD ? WORLD : robot->links[link].cluster;
}

static bool is_parent(const Robot *robot, int parent, int child) {
    int below = robot->links[child].cluster;
    return below != WORLD && robot->links[below].joint.kind != JOIN_FREE &&
           cluster_above(robot, below) == robot->links[parent].cluster;
}

// Whether joints lead from one to the other.
static bool are_joined(const Robot *robot, int a, int b) {
    while (a != b) {
        int *later = a > b ? &a : &b;
        if (robot->links[*later].joint.kind == JOIN_FREE || robot->links[*later].parent == WORLD)
            return false;
        *later = robot->links[*later].parent;
    }
    return true;
}

static bool overlap(const Robot *robot, const Geom *a, const Geom *b) {
    Shape first = geom_shape(a, robot->links[a->link].world),
          second = geom_shape(b, robot->links[b->link].world);
    if (vec3_length(vec3_sub(first.pose.position.value, second.pose.position.value)) >
        a->kind->outer_radius(&first) + b->kind->outer_radius(&second))
        return false;
    Manifold manifold;
    collide(NULL, &first, &second, 1e-6, &manifold);
    return manifold.count > 0;
}

// The geom of higher priority decides, or else the larger friction.
static double geom_friction(const Geom *a, const Geom *b) {
    if (a->priority != b->priority)
        a = b = a->priority > b->priority ? a : b;
    return a->frictionless && b->frictionless ? 0
           : isnan(a->friction)               ? USUAL
                                              : larger(a->friction, b->friction);
}

// NaN where they do not touch.
static double link_friction(Pairing *pairing, int a, int b) {
    Robot *robot = pairing->robot;
    if (!isnan(pairing->listed[cell(robot, a, b)]))
        return pairing->listed[cell(robot, a, b)];
    // MuJoCo lets a link touch a parent that cannot move. Other readers of URDF do not.
    bool adjacent = is_parent(robot, a, b) || is_parent(robot, b, a);
    bool grounded = robot->links[a].cluster == WORLD || robot->links[b].cluster == WORLD;
    if (robot->links[a].cluster == robot->links[b].cluster ||
        (adjacent && (grounded ? robot->format->spares_overlaps : !robot->touches_parents)))
        return NAN;
    bool spares_overlaps = (adjacent || robot->format->spares_overlaps) && are_joined(robot, a, b);
    const Lists *geoms = &pairing->geoms;
    double friction = NAN;
    bool mixed = false, spared = false;
    for (int i = geoms->starts[a]; i < geoms->starts[a + 1]; i++)
        for (int j = geoms->starts[b]; j < geoms->starts[b + 1]; j++) {
            const Geom *first = &robot->geoms[geoms->items[i]],
                       *second = &robot->geoms[geoms->items[j]];
            bool touches = ((first->type & second->affinity) || (second->type & first->affinity)) &&
                           !pairing->excluded[cell(robot, first->first_link, second->first_link)];
            if (touches && spares_overlaps && overlap(robot, first, second)) {
                robot_lose(
                    robot, "links that start overlapping do not collide",
                    robot_format(robot, "%s with %s", robot->links[a].name, robot->links[b].name));
                return NAN;
            }
            mixed |= touches && !isnan(friction) && friction != geom_friction(first, second);
            spared |= !touches;
            friction = touches ? fmax(friction, geom_friction(first, second)) : friction;
        }
    if (!isnan(friction) && (mixed || spared))
        robot_lose(robot, "all geoms of a body touch alike, with the largest friction, between",
                   robot_format(robot, "%s and %s", robot->links[a].name, robot->links[b].name));
    return friction;
}

static bool start_pairing(Pairing *pairing) {
    Robot *robot = pairing->robot;
    Arena *arena = &robot->xml.arena;
    size_t cells = (size_t)robot->link_count * (size_t)robot->link_count;
    int *owners = ARENA_TAKE(arena, int, robot->geom_count);
    pairing->excluded = ARENA_NEW(arena, bool, cells);
    pairing->listed = ARENA_TAKE(arena, double, cells);
    for (int k = 0; owners && k < robot->geom_count; k++)
        owners[k] = robot->geoms[k].link;
    if (!owners || !pairing->excluded || !pairing->listed ||
        !lists_of_groups(arena, robot->link_count, owners, robot->geom_count, 1, &pairing->geoms))
        return xml_checked(&robot->xml, NULL), false;
    for (size_t k = 0; k < cells; k++)
        pairing->listed[k] = NAN;
    for (int k = 0; k < robot->pair_count; k++) {
        const int *links = robot->pairs[k].links;
        if (isnan(robot->pairs[k].friction))
            pairing->excluded[cell(robot, links[0], links[1])] = true;
        else
            pairing->listed[cell(robot, robot->links[links[0]].host, robot->links[links[1]].host)] =
                robot->pairs[k].friction;
    }
    robot->pair_count = 0;
    return true;
}

static bool has_shape(const Pairing *pairing, int link) {
    return pairing->geoms.starts[link] < pairing->geoms.starts[link + 1];
}

// The scene's own friction is that of the first pair that touches.
void robot_settle_pairs(Robot *robot) {
    Pairing pairing = {.robot = robot};
    if (!start_pairing(&pairing))
        return;
    double usual = NAN;
    for (int a = 0; robot->collides && a < robot->link_count; a++)
        for (int b = a + 1; has_shape(&pairing, a) && b < robot->link_count; b++) {
            RobotLink *first = &robot->links[a], *second = &robot->links[b];
            if (!has_shape(&pairing, b) || (first->cluster == WORLD && second->cluster == WORLD))
                continue;
            double friction = link_friction(&pairing, a, b);
            bool jointed = second->parent == a && second->joint.kind != JOIN_FREE;
            if (jointed && !isnan(friction) && first->cluster == WORLD)
                second->joins_world = true;
            else if (jointed && !isnan(friction))
                robot_lose(robot, "these links cannot collide with their parents", second->name);
            if (jointed && !second->joins_world)
                continue;
            usual = isnan(usual) ? friction : usual;
            if (!(friction == usual))
                robot_add_pair(robot, a, b, friction);
        }
    if (isnan(usual) && robot->geom_count)
        usual = geom_friction(robot->geoms, robot->geoms);
    robot->friction = usual == USUAL ? NAN : usual;
}
