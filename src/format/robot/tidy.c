// A scene's moving bodies all have mass and inertia, and its names are distinct and have no dots.
// Robot files promise none of that.
#include <string.h>

#include "format/robot/robot.h"

// Of the mass and inertia that a massless link carries: too little to see, but enough to solve
// with.
static const double TRACE = 1e-5;
static const double LEAST_MOMENT = 1e-14; // kg m^2; MuJoCo refuses much less

void robot_find_clusters(Robot *robot) {
    for (int k = 0; k < robot->link_count; k++) {
        RobotLink *link = &robot->links[k];
        link->cluster = link->joint.kind != JOIN_FIXED ? k
                        : link->parent == WORLD        ? WORLD
                                                       : robot->links[link->parent].cluster;
    }
}

// Its name stays, as a marker's.
static void merge_into_parent(Robot *robot, int index) {
    RobotLink *link = &robot->links[index], *host = &robot->links[link->parent];
    Place place = link->place;
    link->host = link->parent;
    if (link->inertial.mass > 0) {
        host->inertial = inertial_moved(place, link->inertial);
        robot_lose(robot,
                   "these links give their mass to a parent that had none, and become markers",
                   link->name);
    }
    for (RobotLink *child = link + 1; child < robot->links + robot->link_count; child++)
        if (child->parent == index) {
            child->parent = link->host;
            child->place = place_within(place, child->place);
            child->base = place_within(place, child->base);
        }
    for (Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++)
        if (geom->link == index) {
            geom->link = link->host;
            geom->place = place_within(place, geom->place);
        }
    for (Site *site = robot->sites; site < robot->sites + robot->site_count; site++)
        if (site->link == index)
            *site = (Site){site->name, link->host, place_point(place, site->at)};
    for (Tie *tie = robot->ties; tie < robot->ties + robot->tie_count; tie++)
        for (int end = 0; end < 2; end++)
            if (tie->links[end] == index) {
                tie->links[end] = link->host;
                tie->at[end] = place_point(place, tie->at[end]);
            }
    robot_add_site(robot, link->element, (Site){link->name, link->host, place.position});
}

static double mean_moment(const Inertial *inertial) {
    return (inertial->inertia.at[0][0] + inertial->inertia.at[1][1] + inertial->inertia.at[2][2]) /
           3;
}

// About the link's own origin, or of a ball of 2 cm if that is more.
static double swung_moment(const Inertial *inertial) {
    return larger(mean_moment(inertial), 0) +
           inertial->mass * larger(vec3_dot(inertial->center, inertial->center), 1e-4);
}

// From the leaves up, so that each link knows one that it carries.
static void mend_masses(Robot *robot) {
    for (int k = robot->link_count - 1; k >= 0; k--) {
        RobotLink *link = &robot->links[k];
        if (link->host != k || (link->cluster == WORLD && !(link->inertial.mass > 0)))
            continue;
        if (link->inertial.mass > 0) {
            double moment = mean_moment(&link->inertial);
            double least = TRACE * (moment > 0 ? moment : swung_moment(&link->inertial));
            if (inertia_mend(&link->inertial.inertia, least, MEND_BY_RAISING) &&
                link->cluster != WORLD)
                robot_lose(robot,
                           "inertias that no body can have are raised to the nearest that one can",
                           link->name);
            continue;
        }
        const RobotLink *carried = link + 1, *end = robot->links + robot->link_count;
        while (carried < end && (carried->parent != k || carried->host == k))
            carried++;
        double mass = 1, moment = 1e-3, share = TRACE;
        if (carried < end) {
            mass = carried->inertial.mass;
            moment = swung_moment(&carried->inertial);
            share = carried->is_trace ? 1 : TRACE;
        }
        link->inertial = inertial_scaled(
            share,
            (Inertial){.mass = mass, .inertia = mat3_diagonal(vec3(moment, moment, moment))});
        inertia_mend(&link->inertial.inertia, LEAST_MOMENT, MEND_NOT);
        link->is_trace = true;
        robot_lose(robot,
                   link->is_helper
                       ? "joints that share a body get links of 1/100,000 of its mass between them"
                       : "moving links with no mass get 1/100,000 of what they carry",
                   link->name);
    }
}

// Only a fixed body may have a plane, or a mesh that encloses nothing.
static void drop_unfit_geoms(Robot *robot) {
    int kept = 0;
    for (const Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++)
        if (robot->links[geom->link].cluster == WORLD ||
            !(geom->kind->unbounded || (geom->mesh && !(geom->mesh->moments.volume > 0))))
            robot->geoms[kept++] = *geom;
        else
            robot_lose(robot, "shapes with no volume are left out of these moving links",
                       robot->links[geom->link].name);
    robot->geom_count = kept;
}

typedef struct {
    const char **names;
    int count;
} Taken;

static bool is_taken(const Taken *taken, const char *name) {
    for (int k = 0; k < taken->count; k++)
        if (strcmp(taken->names[k], name) == 0)
            return true;
    return strcmp(name, "world") == 0;
}

static void claim_name(Robot *robot, Taken *taken, const char **name, const char *role,
                       bool quiet) {
    char *own = xml_checked(&robot->xml, arena_format(&robot->xml.arena, "%.200s", *name));
    for (char *dot = own; dot && (dot = strchr(dot, '.'));)
        *dot = '_';
    const char *free_name = own ? own : "";
    if (is_taken(taken, free_name))
        free_name = robot_format(robot, "%s_%s", free_name, role);
    while (is_taken(taken, free_name) && !robot->xml.failed)
        free_name = robot_format(robot, "%s%d", free_name, taken->count);
    if (!quiet && strcmp(free_name, *name) != 0)
        robot_lose(robot, "names that are taken, or have a dot, are changed",
                   robot_format(robot, "%s to %s", *name, free_name));
    *name = taken->names[taken->count++] = free_name;
}

// Joints that have columns choose first, since recordings of robots name those.
static void settle_names(Robot *robot) {
    Taken taken = {ARENA_TAKE(&robot->xml.arena, const char *,
                              2 * robot->link_count + robot->site_count + robot->tie_count),
                   0};
    if (!xml_checked(&robot->xml, taken.names))
        return;
    RobotLink *end = robot->links + robot->link_count;
    for (RobotLink *link = robot->links; link < end; link++)
        if (link->joint.kind == JOIN_HINGE || link->joint.kind == JOIN_SLIDER)
            claim_name(robot, &taken, &link->joint.name, "joint", false);
    for (int scenery = 0; scenery < 2; scenery++)
        for (RobotLink *link = robot->links; link < end; link++)
            if (link->host == link - robot->links && link->is_scenery == scenery)
                claim_name(robot, &taken, &link->name, "link", !link->element);
    for (int k = 0; k < robot->site_count; k++)
        claim_name(robot, &taken, &robot->sites[k].name, "marker", false);
    for (RobotLink *link = robot->links; link < end; link++) {
        bool welded = link->joint.kind == JOIN_FIXED && link->cluster != WORLD &&
                      link->host == link - robot->links;
        if (welded && !link->joint.name)
            link->joint.name = robot_format(robot, "%s_weld", link->name);
        if (welded || link->joint.kind == JOIN_BALL)
            claim_name(robot, &taken, &link->joint.name, "joint", false);
    }
    for (int k = 0; k < robot->tie_count; k++)
        claim_name(robot, &taken, &robot->ties[k].name, "tie", true);
}

static void drop_idle_ties(Robot *robot) {
    int kept = 0;
    for (const Tie *tie = robot->ties; tie < robot->ties + robot->tie_count; tie++) {
        int clusters[2];
        for (int end = 0; end < 2; end++)
            clusters[end] =
                tie->links[end] == WORLD ? WORLD : robot->links[tie->links[end]].cluster;
        if (clusters[0] != clusters[1])
            robot->ties[kept++] = *tie;
    }
    robot->tie_count = kept;
}

static void start_within_limits(Robot *robot) {
    for (RobotLink *link = robot->links; link < robot->links + robot->link_count; link++) {
        LinkJoint *joint = &link->joint;
        joint->reference = joint->start;
        if (joint->limited && (joint->kind == JOIN_HINGE || joint->kind == JOIN_SLIDER) &&
            (joint->start < joint->limits[0] || joint->start > joint->limits[1])) {
            double start = clamp(joint->start, joint->limits[0], joint->limits[1]);
            link->place = link_place_at(link, start);
            joint->start = start;
            robot_lose(robot, "joints that would start beyond a limit start at it", joint->name);
        }
        link->world = place_within(robot_world_place(robot, link->parent), link->place);
    }
}

void robot_tidy(Robot *robot) {
    start_within_limits(robot);
    robot_find_clusters(robot);
    for (int k = 0; k < robot->link_count; k++) {
        const RobotLink *link = &robot->links[k];
        if (link->joint.kind == JOIN_FIXED && link->cluster != WORLD &&
            !(link->inertial.mass > 0 && robot->links[link->parent].inertial.mass > 0))
            merge_into_parent(robot, k);
    }
    mend_masses(robot);
    drop_unfit_geoms(robot);
    drop_idle_ties(robot);
    settle_names(robot);
}
