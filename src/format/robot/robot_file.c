#include "format/robot/robot_file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "format/output_file.h"
#include "format/robot/robot.h"
#include "format/scene/paths.h"
#include "format/scene/scene_file.h"

static const RobotFormat *const ROBOT_FORMATS[] = {&FORMAT_URDF, &FORMAT_MJCF, NULL};

static bool is_named(const char *path, const char *pattern) {
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool is_robot_path(const char *path) {
    return is_named(path, "*.@(urdf|xml|mjcf|xacro)");
}

static const RobotFormat *format_named(const char *path) {
    return is_named(path, "*.urdf") ? &FORMAT_URDF : &FORMAT_MJCF;
}

static bool read_robot(Robot *robot) {
    XmlNode *root = xml_read(&robot->xml, robot->path, FORMAT_MJCF.root_tag);
    if (!root)
        return false;
    for (const RobotFormat *const *format = ROBOT_FORMATS; *format; format++)
        robot->format = xml_is(root, (*format)->root_tag) ? *format : robot->format;
    if (!robot->format)
        return xml_fail(&robot->xml, root,
                        "<%.80s> is the root of neither URDF nor MJCF; give a file "
                        "that starts with <robot> or <mujoco>",
                        root->tag);
    robot->format->read(robot, root);
    if (!robot->link_count)
        return xml_fail(&robot->xml, root, "this %s has no bodies; give the file that has them",
                        robot->format->name);
    if (!robot->xml.failed)
        robot_tidy(robot);
    if (!robot->xml.failed)
        robot_settle_pairs(robot);
    return !robot->xml.failed;
}

Scene *robot_file_read(Context *context, const char *path) {
    Robot *robot = robot_create(context, path);
    char *text = robot && read_robot(robot) ? robot_scene_text(robot) : NULL;
    if (text)
        robot_warn(robot);
    Scene *scene = text ? scene_parse(context, text, path) : NULL;
    free(text);
    robot_free(robot);
    return scene;
}

// Refuses to replace a file that was read, such as one that another includes.
static bool check_output(Xml *xml, const char *path) {
    for (const XmlFile *file = xml->files; file; file = file->next)
        if (is_same_file(file->path, path))
            return FAIL_INPUT(xml->context,
                              "the output would replace the input %s; give it another name",
                              file->path);
    return true;
}

static bool spares_source(Context *context, const Scene *scene, const char *path) {
    Context quiet = {0};
    Xml xml = {.context = &quiet};
    if (is_robot_path(scene->path))
        xml_read(&xml, scene->path, FORMAT_MJCF.root_tag);
    xml.context = context;
    bool spared = check_output(&xml, path);
    arena_free(&xml.arena);
    return spared;
}

static bool write_new(Robot *robot) {
    const char *name = basename(robot->path);
    robot->name = robot_format(robot, "%.*s", (int)strcspn(name, "."), name);
    robot->format->write(robot, xml_add(&robot->xml, &robot->xml.top, robot->format->root_tag));
    return xml_write(&robot->xml, robot->path);
}

static bool names_files(const XmlNode *element) {
    bool found = xml_text(element, "file") ||
                 (xml_text(element, "filename") && !strstr(xml_text(element, "filename"), "://"));
    XML_EACH(child, element, NULL)
    found = found || names_files(child);
    return found;
}

static bool write_updated(Robot *changed, const char *original) {
    const char *path = changed->path;
    Robot *robot = robot_create(changed->xml.context, original);
    bool written = robot && read_robot(robot) && check_output(&robot->xml, path) &&
                   (robot->format == changed->format ||
                    (robot->format == &FORMAT_URDF && is_named(path, "*.xml")) ||
                    FAIL_INPUT(changed->xml.context,
                               "%s is %s, and so is its updated copy; give %s the same extension",
                               original, robot->format->name, path));
    if (written) {
        memset(robot->losses, 0, sizeof robot->losses); // what a scene lacks stays in the file
        robot->loss_count = 0;
        robot_update(robot, changed);
        robot->path = path;
        const char *moved = path_moved(&robot->xml.arena, original, "file", path);
        if (moved && strcmp(moved, "file") != 0 && names_files(&robot->xml.top))
            robot_lose(robot, "it names other files as the original does, so keep it beside",
                       original);
        written = xml_write(&robot->xml, path);
    }
    if (written)
        robot_warn(robot);
    robot_free(robot);
    return written;
}

bool robot_file_write(Context *context, const Scene *scene, const char *original,
                      const char *path) {
    if (!output_check(context, path) || !spares_source(context, scene, path))
        return false;
    Robot *robot = robot_create(context, path);
    if (!robot)
        return false;
    robot->format = format_named(path);
    robot_from_scene(robot, scene);
    if (!robot->link_count)
        xml_fail(&robot->xml, NULL, "%s has no rigid body, and %s holds only those", scene->path,
                 robot->format->name);
    bool written =
        !robot->xml.failed && (original ? write_updated(robot, original) : write_new(robot));
    if (written)
        robot_warn(robot);
    robot_free(robot);
    return written;
}
