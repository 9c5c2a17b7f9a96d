// MJCF's geoms, whose sizes are halves, and the meshes that they name.
#include <string.h>
#include <unistd.h>

#include "format/robot/mjcf.h"
#include "format/scene/paths.h"
#include "math/turns.h"

// A mesh with no name has its file's, without folders or extension.
static bool is_mesh_named(const XmlNode *mesh, const char *name) {
    const char *file = xml_text(mesh, "file");
    if (xml_text(mesh, "name") || !file)
        return xml_says(mesh, "name", name);
    const char *stem = basename(file), *dot = strrchr(stem, '.');
    return dot && strlen(name) == (size_t)(dot - stem) && strncmp(stem, name, strlen(name)) == 0;
}

static XmlNode *find_mesh(Mjcf *mjcf, const XmlNode *geom, const char *name) {
    XML_EACH(assets, mjcf->root, "asset")
    XML_EACH(mesh, assets, "mesh")
    if (is_mesh_named(mesh, name))
        return mesh;
    xml_fail(mjcf->xml, geom,
             "there is no mesh \"%.80s\" under <asset>; add it, or correct the name", name);
    return NULL;
}

// As seen from the main file: in the compiler's folder, or else beside the file that names it.
static const char *mesh_file(Mjcf *mjcf, const XmlNode *mesh, const char *file) {
    Robot *robot = mjcf->robot;
    Arena *arena = &mjcf->xml->arena;
    const char *folder = xml_text(&mjcf->compiler, "meshdir");
    folder = folder ? folder : xml_text(&mjcf->compiler, "assetdir");
    file = xml_says(&mjcf->compiler, "strippath", "true") ? basename(file) : file;
    const char *usual = *file == '/' || !folder || !*folder
                            ? file
                            : robot_format(robot, "%s%s%s", folder,
                                           folder[strlen(folder) - 1] == '/' ? "" : "/", file);
    const char *path = path_beside(arena, robot->path, usual);
    const char *beside = path_beside(arena, mesh->path, file);
    if (path && beside && access(path, F_OK) != 0 && access(beside, F_OK) == 0)
        beside = path_moved(arena, mesh->path, file, robot->path);
    else
        beside = NULL;
    return beside ? beside : usual;
}

static bool read_mesh(Mjcf *mjcf, const char *name, Geom *geom) {
    Robot *robot = mjcf->robot;
    XmlNode *mesh = find_mesh(mjcf, geom->element, name);
    const char *file = xml_text(mesh, "file");
    if (!file) {
        robot_lose(robot, "meshes that are not in files of their own are left out", name);
        return false;
    }
    double scale[3] = {1, 1, 1}, turn[4] = {1, 0, 0, 0};
    styled_numbers(mjcf, mjcf_style(mjcf, mesh, mjcf->main), "scale", 3, 3, scale);
    xml_numbers(mjcf->xml, mesh, "refquat", 4, 4, turn);
    Place reference = {vec3_scale(scale[0], robot_vector(robot, mesh, "refpos", vec3(0, 0, 0))),
                       quat_normalize((Quat){turn[0], vec3(turn[1], turn[2], turn[3])})};
    geom->place =
        place_within(geom->place, isnan(reference.turn.w) ? NO_PLACE : place_inverse(reference));
    if (!robot_load_mesh(robot, geom, mesh_file(mjcf, mesh, file),
                         vec3(scale[0], scale[1], scale[2])))
        return false;
    if (!geom->mesh->convex)
        robot_lose(robot, "concave meshes collide and weigh as they are, and not as MuJoCo's hulls",
                   name);
    return true;
}

// It weighs as it should, but collides as a sphere, or as a capsule along its longest axis.
static Inertial read_ellipsoid(Robot *robot, Vec3 half, Geom *geom) {
    Vec3 spread = vec3(half.x * half.x / 5, half.y * half.y / 5, half.z * half.z / 5);
    Inertial unit = {.mass = 1,
                     .inertia = mat3_diagonal(
                         vec3(spread.y + spread.z, spread.x + spread.z, spread.x + spread.y))};
    Inertial solid =
        inertial_moved(geom->place, inertial_scaled(4 * M_PI / 3 * half.x * half.y * half.z, unit));
    int longest = half.z >= half.x && half.z >= half.y ? 2 : half.y >= half.x;
    double radius = smaller(half.x, smaller(half.y, half.z));
    geom->size = vec3(radius, 2 * (AXIS(half, longest) - radius), 0);
    geom->kind = geom->size.y > 0 ? &SHAPE_CAPSULE : &SHAPE_SPHERE;
    geom->place.turn = quat_multiply(geom->place.turn, quat_from_z(vec3_axis(longest)));
    if (geom->size.y > 0 && (geom->type || geom->affinity))
        robot_lose(robot, "ellipsoids collide as capsules on these bodies",
                   robot->links[geom->link].name);
    return solid;
}

// Sets the geom's kind, unless it has to be left out, and returns its solid at a density of 1.
static Inertial read_shape(Mjcf *mjcf, Styled styled, double length, Geom *geom) {
    static const struct {
        const char *type;
        const ShapeKind *kind;
        int size_count;
    } TYPES[] = {{"sphere", &SHAPE_SPHERE, 1},
                 {"capsule", &SHAPE_CAPSULE, 2},
                 {"cylinder", &SHAPE_CYLINDER, 2},
                 {"box", &SHAPE_BOX, 3},
                 {"ellipsoid", NULL, 3},
                 {"plane", &SHAPE_PLANE, 0},
                 {NULL, NULL, 0}};
    const char *type = styled_text(styled, "type", "sphere"),
               *mesh = styled_text(styled, "mesh", NULL);
    int k = 0;
    while (TYPES[k].type && strcmp(TYPES[k].type, type) != 0)
        k++;
    if (mesh && strcmp(type, "mesh") != 0)
        robot_lose(mjcf->robot, "geoms of another type that name a mesh take its own shape", mesh);
    if (mesh && !read_mesh(mjcf, mesh, geom))
        geom->kind = NULL;
    if (mesh)
        return geom->kind ? geom_inertial(geom) : (Inertial){0};
    if (strcmp(type, "hfield") == 0 || strcmp(type, "sdf") == 0)
        robot_lose(mjcf->robot, "geoms of these types are left out", type);
    else if (!TYPES[k].type)
        xml_fail(mjcf->xml, geom->element,
                 "\"%.80s\" is no type of geom, or names no mesh; write "
                 "sphere, capsule, cylinder, box, ellipsoid, plane, or mesh with mesh=\"...\"",
                 type);
    if (!TYPES[k].type)
        return (Inertial){0};
    double half[3] = {0, 0, 0};
    int count = TYPES[k].size_count;
    styled_numbers(mjcf, styled, "size", 1, 3, half);
    if (length > 0 && count > 1) {
        half[1] = half[0];
        half[count - 1] = length / 2;
    }
    for (int axis = 0; axis < count; axis++) {
        AXIS(geom->size, axis) = half[axis] * (axis == 0 && count < 3 ? 1 : 2);
        if (!(half[axis] > 0))
            return xml_fail(mjcf->xml, geom->element,
                            "a %s needs %d positive numbers in `size`; add them", type, count),
                   (Inertial){0};
    }
    geom->kind = TYPES[k].kind;
    return geom->kind ? geom_inertial(geom)
                      : read_ellipsoid(mjcf->robot, vec3(half[0], half[1], half[2]), geom);
}

static bool is_paired(const Mjcf *mjcf, const char *name) {
    XML_EACH(contact, name ? mjcf->root : NULL, "contact")
    XML_EACH(pair, contact, "pair")
    if (xml_says(pair, "geom1", name) || xml_says(pair, "geom2", name))
        return true;
    return false;
}

static int read_integer(Mjcf *mjcf, Styled styled, const char *name, int otherwise) {
    return (int)clamp(styled_number(mjcf, styled, name, otherwise), INT32_MIN, INT32_MAX);
}

// Whether the compiler takes the body's mass from this geom.
static bool weighs(Mjcf *mjcf, Styled styled, const RobotLink *link) {
    double groups[2] = {0, 5}, group = read_integer(mjcf, styled, "group", 0);
    xml_numbers(mjcf->xml, &mjcf->compiler, "inertiagrouprange", 2, 2, groups);
    return !xml_says(&mjcf->compiler, "inertiafromgeom", "false") &&
           (xml_says(&mjcf->compiler, "inertiafromgeom", "true") ||
            !xml_child(link->element, "inertial")) &&
           group >= groups[0] && group <= groups[1] &&
           styled_number(mjcf, styled, "mass", styled_number(mjcf, styled, "density", 1)) != 0;
}

static void note_contact(Mjcf *mjcf, Styled styled, const RobotLink *link) {
    static const char *const SOFTNESS[] = {"solref", "solimp", "solmix", "margin", "gap", NULL};
    for (const char *const *name = SOFTNESS; *name; name++)
        if (styled_holder(styled, *name))
            robot_lose(mjcf->robot, "contact is rigid here, so these settings are not carried over",
                       *name);
    if (read_integer(mjcf, styled, "condim", 3) > 3)
        robot_lose(mjcf->robot, "friction against spinning and rolling is lost", link->name);
}

Inertial mjcf_read_geom(Mjcf *mjcf, Styled styled, int link, Place frame) {
    Robot *robot = mjcf->robot;
    const RobotLink *owner = &robot->links[link];
    double length = 0, friction[3] = {1};
    styled_numbers(mjcf, styled, "friction", 1, 3, friction);
    Geom geom = {.name = xml_text(styled.element, "name"),
                 .link = link,
                 .place = place_within(frame, mjcf_place(mjcf, styled, &length)),
                 .type = (unsigned)read_integer(mjcf, styled, "contype", 1),
                 .affinity = (unsigned)read_integer(mjcf, styled, "conaffinity", 1),
                 .friction = larger(friction[0], 0),
                 .frictionless = read_integer(mjcf, styled, "condim", 3) == 1,
                 .priority = read_integer(mjcf, styled, "priority", 0),
                 .element = styled.element};
    bool collides = geom.type || geom.affinity || is_paired(mjcf, geom.name);
    bool has_mass = weighs(mjcf, styled, owner);
    if (!collides)
        robot_lose(robot, "geoms that collide with nothing count only for their mass", owner->name);
    if (mjcf->xml->failed || (!collides && !has_mass))
        return (Inertial){0};
    Inertial solid = read_shape(mjcf, styled, length, &geom);
    if (collides && geom.kind) {
        robot_add_geom(robot, &geom);
        note_contact(mjcf, styled, owner);
    }
    double mass = styled_number(mjcf, styled, "mass",
                                solid.mass * styled_number(mjcf, styled, "density", 1000));
    if (mass < 0)
        xml_fail(mjcf->xml, geom.element, "the mass or density is negative; correct it");
    if (has_mass && !geom.kind)
        robot_lose(robot, "the mass of these bodies lacks that of a geom that was left out",
                   owner->name);
    if (has_mass && strcmp(styled_text(styled, "shellinertia", ""), "true") == 0)
        robot_lose(robot, "shells weigh as solids on these bodies", owner->name);
    return has_mass && solid.mass > 0 ? inertial_scaled(mass / solid.mass, solid) : (Inertial){0};
}
