#include "format/robot/robot.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "format/mesh/mesh_file.h"
#include "format/scene/paths.h"

Robot *robot_create(Context *context, const char *path) {
    Robot *robot = malloc(sizeof *robot);
    if (!robot)
        return (void)FAIL_MEMORY(context), NULL;
    *robot = (Robot){.xml.context = context,
                     .path = path,
                     .gravity.z = -9.81,
                     .friction = NAN,
                     .collides = true,
                     .radians_per_unit = 1};
    Arena *arena = &robot->xml.arena;
    robot->links = ARENA_TAKE(arena, RobotLink, MOST_LINKS);
    robot->geoms = ARENA_TAKE(arena, Geom, MOST_ITEMS);
    robot->sites = ARENA_TAKE(arena, Site, MOST_ITEMS);
    robot->ties = ARENA_TAKE(arena, Tie, MOST_ITEMS);
    if (robot->links && robot->geoms && robot->sites && robot->ties)
        return robot;
    robot_free(robot);
    return (void)FAIL_MEMORY(context), NULL;
}

void robot_free(Robot *robot) {
    if (!robot)
        return;
    arena_free(&robot->xml.arena);
    free(robot->pairs);
    free(robot);
}

static bool has_room(Robot *robot, const XmlNode *element, int count, int most, const char *items) {
    return !robot->xml.failed &&
           (count < most || xml_fail(&robot->xml, element,
                                     "a robot file may have %d %s; split the model", most, items));
}

RobotLink *robot_add_link(Robot *robot, XmlNode *element, const char *name, int parent,
                          Place place) {
    if (!has_room(robot, element, robot->link_count, MOST_LINKS, "links"))
        return NULL;
    RobotLink *link = &robot->links[robot->link_count];
    *link = (RobotLink){.name = name,
                        .parent = parent,
                        .place = place,
                        .element = element,
                        .base = NO_PLACE,
                        .host = robot->link_count++,
                        .world = place_within(robot_world_place(robot, parent), place)};
    return link;
}

Geom *robot_add_geom(Robot *robot, const Geom *geom) {
    if (!has_room(robot, geom->element, robot->geom_count, MOST_ITEMS, "shapes"))
        return NULL;
    Geom *added = &robot->geoms[robot->geom_count++];
    *added = *geom;
    added->first_link = geom->link;
    return added;
}

void robot_add_site(Robot *robot, const XmlNode *element, Site site) {
    if (has_room(robot, element, robot->site_count, MOST_ITEMS, "markers"))
        robot->sites[robot->site_count++] = site;
}

void robot_add_tie(Robot *robot, const XmlNode *element, Tie tie) {
    if (has_room(robot, element, robot->tie_count, MOST_ITEMS, "tendons and equalities"))
        robot->ties[robot->tie_count++] = tie;
}

void robot_add_pair(Robot *robot, int a, int b, double friction) {
    if (ARRAY_RESERVE(robot->pairs, robot->pair_capacity, robot->pair_count + 1))
        robot->pairs[robot->pair_count++] = (LinkPair){{a, b}, friction};
    else
        xml_checked(&robot->xml, NULL);
}

int robot_find_link(const Robot *robot, const char *name) {
    int link = robot->link_count - 1;
    while (link >= 0 && strcmp(robot->links[link].name, name) != 0)
        link--;
    return link;
}

Place robot_world_place(const Robot *robot, int link) {
    return link == WORLD ? NO_PLACE : robot->links[link].world;
}

const char *robot_format(Robot *robot, const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    bool made = vasprintf(&text, format, values) >= 0;
    va_end(values);
    const char *kept =
        xml_checked(&robot->xml, made ? arena_format(&robot->xml.arena, "%s", text) : NULL);
    if (made)
        free(text);
    return kept ? kept : "";
}

void robot_lose(Robot *robot, const char *what, const char *name) {
    Loss *loss = robot->losses;
    while (loss < robot->losses + robot->loss_count && strcmp(loss->what, what) != 0)
        loss++;
    if (loss == robot->losses + MOST_LOSSES)
        return;
    robot->loss_count += loss == robot->losses + robot->loss_count;
    loss->what = what;
    name = name ? name : "(unnamed)";
    size_t length = strlen(name);
    for (const char *at = loss->names.text; *name && (at = strstr(at, name)); at++)
        if ((at == loss->names.text || at[-1] == ' ') && (!at[length] || at[length] == ','))
            return;
    phrase_list(&loss->names, name);
}

void robot_warn(const Robot *robot) {
    for (const Loss *loss = robot->losses; loss < robot->losses + robot->loss_count; loss++)
        context_warn(robot->xml.context, "%s: %s%s%s", robot->path, loss->what,
                     *loss->names.text ? ": " : "", loss->names.text);
}

bool robot_load_mesh(Robot *robot, Geom *geom, const char *file, Vec3 scale) {
    geom->kind = &SHAPE_MESH;
    geom->file = file;
    geom->size = vec3(scale.x, 0, 0);
    if (!(scale.x > 0 && fabs(scale.y - scale.x) + fabs(scale.z - scale.x) < 1e-6 * scale.x)) {
        robot_lose(robot, "meshes that are mirrored or scaled unevenly are left out", file);
        return false;
    }
    for (int k = 0; k < robot->geom_count && !geom->mesh; k++)
        if (robot->geoms[k].mesh && strcmp(robot->geoms[k].file, file) == 0)
            geom->mesh = robot->geoms[k].mesh;
    Context own = {0};
    const char *path = path_beside(&robot->xml.arena, robot->path, file);
    if (!geom->mesh && xml_checked(&robot->xml, (void *)path))
        geom->mesh = mesh_read(&own, &robot->xml.arena, path, is_gltf_path(file));
    if (own.status == STATUS_FAILED)
        xml_checked(&robot->xml, NULL);
    if (geom->mesh && geom->mesh->surface.triangle_count)
        return true;
    robot_lose(robot,
               path && access(path, F_OK) != 0
                   ? "collision meshes that are missing are left out"
                   : "meshes that cannot be read are left out; `show` of each says why, and OBJ, "
                     "STL, PLY and glTF are read",
               file);
    return false;
}

Vec3 robot_vector(Robot *robot, const XmlNode *element, const char *name, Vec3 otherwise) {
    double values[3] = {otherwise.x, otherwise.y, otherwise.z};
    xml_numbers(&robot->xml, element, name, 3, 3, values);
    return vec3(values[0], values[1], values[2]);
}

Vec3 robot_direction(Robot *robot, const XmlNode *element, Vec3 vector) {
    if (!(vec3_length(vector) > 1e-12))
        xml_fail(&robot->xml, element, "a direction here is zero; give it a length");
    return direction_or(vector, vec3_axis(2));
}

void robot_set_vector(Robot *robot, XmlNode *element, const char *name, Vec3 vector) {
    xml_set_numbers(&robot->xml, element, name, (double[]){vector.x, vector.y, vector.z}, 3);
}
