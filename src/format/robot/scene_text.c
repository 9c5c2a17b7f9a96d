// Writes a robot as the YAML of a scene, laid out for a person to edit.
#include <stdlib.h>
#include <string.h>

#include "format/robot/robot.h"
#include "format/yaml/editor.h"

// Each entry of a block is a mapping, with a key on each line.
typedef struct {
    Robot *robot;
    FILE *stream;
    const char *block; // the one that is open
} Printer;

static void end_entry(Printer *printer) {
    fputc('\n', printer->stream);
}

static void begin_entry(Printer *printer, const char *block, const char *name) {
    if (!printer->block || strcmp(printer->block, block) != 0)
        fprintf(printer->stream, "%s:\n", printer->block = block);
    fputs("  ", printer->stream);
    yaml_print_string(printer->stream, name);
    fputc(':', printer->stream);
}

static void print_key(Printer *printer, const char *key) {
    fprintf(printer->stream, "\n    %s: ", key);
}

// One number stands alone, and more in brackets.
static void print_numbers(Printer *printer, const double *values, int count) {
    Xml *xml = &printer->robot->xml;
    ArenaMark mark = arena_mark(&xml->arena);
    const char *text = numbers_text(&xml->arena, values, count, ", ");
    if (xml_checked(xml, (void *)text))
        fprintf(printer->stream, count > 1 ? "[%s]" : "%s", text);
    arena_release(&xml->arena, mark);
}

static void print_vector(Printer *printer, Vec3 vector) {
    print_numbers(printer, (double[]){vector.x, vector.y, vector.z}, 3);
}

static void print_turn(Printer *printer, Quat q) {
    print_numbers(printer, (double[]){q.w, q.v.x, q.v.y, q.v.z}, 4);
}

static void print_unless_zero(Printer *printer, const char *key, double value) {
    if (!value)
        return;
    print_key(printer, key);
    print_numbers(printer, &value, 1);
}

static void print_orientation(Printer *printer, Place place) {
    if (!place_is_turned(place))
        return;
    print_key(printer, "orientation");
    print_turn(printer, place.turn);
}

static void print_name(const Printer *printer, int link) {
    yaml_print_string(printer->stream, link == WORLD ? "world" : printer->robot->links[link].name);
}

static void print_two_names(const Printer *printer, const int links[2]) {
    for (int end = 0; end < 2; end++) {
        fputs(end ? ", " : "[", printer->stream);
        print_name(printer, links[end]);
    }
    fputc(']', printer->stream);
}

static void print_geom(Printer *printer, const Geom *geom) {
    FILE *stream = printer->stream;
    fprintf(stream, "\n      - {%s: ", geom->kind->name);
    if (geom->mesh) {
        yaml_print_string(stream, geom->file);
        fputs(", scale: ", stream);
    }
    Vec3 size = geom->kind->unbounded ? vec3_axis(2) : geom->size;
    print_numbers(printer, (double[]){size.x, size.y, size.z},
                  geom->mesh ? 1 : geom->kind->size_count[1]);
    if (vec3_length(geom->place.position) > 0) {
        fputs(", position: ", stream);
        print_vector(printer, geom->place.position);
    }
    if (place_is_turned(geom->place)) {
        fputs(", orientation: ", stream);
        print_turn(printer, geom->place.turn);
    }
    fputc('}', stream);
}

// A body with no position is placed by its joint.
static void print_body(Printer *printer, int index) {
    const Robot *robot = printer->robot;
    const RobotLink *link = &robot->links[index];
    bool fixed = link->cluster == WORLD, free_body = link->joint.kind == JOIN_FREE, shaped = false;
    begin_entry(printer, "bodies", link->name);
    if (fixed) {
        print_key(printer, "fixed");
        fputs("true", printer->stream);
    }
    if (free_body || (fixed && vec3_length(link->world.position) > 0)) {
        print_key(printer, "position");
        print_vector(printer, link->world.position);
    }
    if (fixed || free_body || link->joint.kind == JOIN_BALL)
        print_orientation(printer, link->world);
    if (link->inertial.mass > 0) {
        double entries[6];
        inertia_entries(&link->inertial.inertia, entries);
        print_unless_zero(printer, "mass", link->inertial.mass);
        print_key(printer, "center");
        print_vector(printer, link->inertial.center);
        print_key(printer, "inertia");
        print_numbers(
            printer, entries,
            fabs(entries[3]) + fabs(entries[4]) + fabs(entries[5]) > 1e-15 * entries[0] ? 6 : 3);
    }
    for (const Geom *geom = robot->geoms; geom < robot->geoms + robot->geom_count; geom++)
        if (geom->link == index) {
            fputs(shaped ? "" : "\n    shape:", printer->stream);
            print_geom(printer, geom);
            shaped = true;
        }
    end_entry(printer);
}

static void begin_tie(Printer *printer, const char *block, const char *kind, const Tie *tie) {
    begin_entry(printer, block, tie->name);
    print_key(printer, "kind");
    fputs(kind, printer->stream);
    print_key(printer, "between");
    print_two_names(printer, tie->links);
    print_key(printer, "at");
    for (int end = 0; end < 2; end++) {
        fputs(end ? ", " : "[", printer->stream);
        print_vector(printer, tie->at[end]);
    }
    fputc(']', printer->stream);
}

static void print_joint(Printer *printer, int index) {
    static const char *const KINDS[] = {[JOIN_FIXED] = "weld",
                                        [JOIN_HINGE] = "hinge",
                                        [JOIN_SLIDER] = "slider",
                                        [JOIN_BALL] = "ball"};
    const RobotLink *link = &printer->robot->links[index];
    const LinkJoint *joint = &link->joint;
    Place zero = link_place_at(link, 0);
    if (link->joins_world)
        zero = place_within(robot_world_place(printer->robot, link->parent), zero);
    begin_tie(printer, "joints", KINDS[joint->kind],
              &(Tie){.name = joint->name,
                     .links = {link->joins_world ? WORLD : link->parent, index},
                     .at = {place_point(zero, joint->anchor), joint->anchor}});
    if (joint->kind != JOIN_BALL)
        print_orientation(printer, zero);
    if (joint->kind == JOIN_HINGE || joint->kind == JOIN_SLIDER) {
        print_key(printer, "axis");
        print_vector(printer, quat_apply(zero.turn, joint->axis));
        print_unless_zero(printer, joint->kind == JOIN_HINGE ? "angle" : "offset", joint->start);
        if (joint->limited) {
            print_key(printer, "limits");
            print_numbers(printer, joint->limits, 2);
        }
        print_unless_zero(printer, "damping", joint->damping);
        print_unless_zero(printer, "friction", joint->friction);
        print_unless_zero(printer, "armature", joint->armature);
    }
    end_entry(printer);
}

static void print_tie(Printer *printer, const Tie *tie) {
    static const char *const KINDS[] = {
        [TIE_BALL] = "ball", [TIE_WELD] = "weld", [TIE_ROD] = "rod", [TIE_SPRING] = "spring"};
    const Robot *robot = printer->robot;
    begin_tie(printer, tie->kind == TIE_SPRING ? "forces" : "joints", KINDS[tie->kind], tie);
    if (tie->kind == TIE_WELD)
        print_orientation(printer,
                          place_within(place_inverse(robot_world_place(robot, tie->links[0])),
                                       robot_world_place(robot, tie->links[1])));
    if (tie->kind == TIE_ROD) {
        print_key(printer, "limits");
        print_numbers(printer, (double[]){larger(tie->limits[0], 0), tie->limits[1]}, 2);
    }
    if (tie->kind == TIE_SPRING) {
        print_key(printer, "stiffness");
        print_numbers(printer, &tie->stiffness, 1);
        print_unless_zero(printer, "length", tie->length);
        print_unless_zero(printer, "damping", tie->damping);
    }
    end_entry(printer);
}

static void print_contact(Printer *printer) {
    const Robot *robot = printer->robot;
    FILE *stream = printer->stream;
    if (robot->collides && isnan(robot->friction) && !robot->pair_count)
        return;
    fputs(robot->collides ? "contact:" : "contact:\n  collide: false", stream);
    if (!isnan(robot->friction)) {
        fputs("\n  friction: ", stream);
        print_numbers(printer, &robot->friction, 1);
    }
    for (int k = 0; k < robot->pair_count; k++) {
        const LinkPair *pair = &robot->pairs[k];
        fputs(k ? "\n    - {between: " : "\n  pairs:\n    - {between: ", stream);
        print_two_names(printer, pair->links);
        fputs(isnan(pair->friction) ? ", collide: false" : ", friction: ", stream);
        if (!isnan(pair->friction))
            print_numbers(printer, &pair->friction, 1);
        fputc('}', stream);
    }
    fputc('\n', stream);
}

static void print_scene(Printer *printer) {
    const Robot *robot = printer->robot;
    Vec3 gravity = robot->gravity;
    fputs("gravity: ", printer->stream);
    if (gravity.x || gravity.y || gravity.z > 0)
        print_vector(printer, gravity);
    else
        print_numbers(printer, (double[]){0 - gravity.z}, 1);
    fputc('\n', printer->stream);
    for (int k = 0; k < robot->link_count; k++)
        if (robot->links[k].host == k)
            print_body(printer, k);
    for (int k = 0; k < robot->link_count; k++)
        if (robot->links[k].host == k && robot->links[k].cluster != WORLD &&
            robot->links[k].joint.kind != JOIN_FREE)
            print_joint(printer, k);
    for (int springs = 0; springs < 2; springs++)
        for (int k = 0; k < robot->tie_count; k++)
            if ((robot->ties[k].kind == TIE_SPRING) == springs)
                print_tie(printer, &robot->ties[k]);
    for (const Site *site = robot->sites; site < robot->sites + robot->site_count; site++) {
        begin_entry(printer, "markers", site->name);
        print_key(printer, "body");
        print_name(printer, site->link);
        print_key(printer, "at");
        print_vector(printer, site->at);
        end_entry(printer);
    }
    print_contact(printer);
}

char *robot_scene_text(Robot *robot) {
    char *text = NULL;
    size_t size;
    Printer printer = {.robot = robot,
                       .stream = xml_checked(&robot->xml, open_memstream(&text, &size))};
    if (!printer.stream)
        return NULL;
    print_scene(&printer);
    if (xml_checked(&robot->xml, fclose(printer.stream) == 0 ? text : NULL) && !robot->xml.failed)
        return text;
    free(text);
    return NULL;
}
