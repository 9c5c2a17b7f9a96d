// Writes a scene again with some of its values changed.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/output_file.h"
#include "format/scene/paths.h"
#include "format/scene/scene_file.h"
#include "format/scene/stored_scene.h"
#include "format/scene/weight_file.h"
#include "format/scene/write_ensemble.h"
#include "format/yaml/editor.h"
#include "model/abstract.h"

typedef struct {
    Context *context;
    const StoredScene *stored;
    Editor editor;
    double *values; // [number], changes applied
} Writer;

// One number under `values:`. The components of a {fit: [...]} have consecutive ids.
typedef struct {
    NumberId first; // the id of component 0
    int component;
    const char *group;
    int order; // of two for the same place, the later holds
    double value;
} GroupEntry;

enum { LONGEST_VECTOR = 6 };

// Groups sort as people count: 2 before 10.
static int compare_entries(const void *a, const void *b) {
    const GroupEntry *first = a, *second = b;
    if (first->first != second->first)
        return first->first - second->first;
    int order = strverscmp(first->group, second->group);
    return order ? order : first->order - second->order;
}

// Rounding may carry a value just past a bound, which the reader would refuse.
static double within_bounds(const Number *number, double value) {
    return fmin(fmax(value, number->min), number->max);
}

// Sets `values:` of one {fit: ...} from its entries, sorted by group.
static bool write_group_values(Writer *writer, const GroupEntry *entries, int count) {
    Editor *editor = &writer->editor;
    const Node *fit = writer->stored->origins[entries->first].node, *guess = node_get(fit, "fit");
    const char **groups = ARENA_TAKE(&editor->arena, const char *, count);
    const char **texts = ARENA_TAKE(&editor->arena, const char *, count);
    if (!groups || !texts)
        return FAIL_MEMORY(writer->context);
    int group_count = 0, width = guess->kind == NODE_LIST ? guess->count : 1;
    for (int i = 0; i < count; group_count++) {
        double values[LONGEST_VECTOR];
        memcpy(values, &writer->values[entries->first], (size_t)width * sizeof *values);
        groups[group_count] = entries[i].group;
        for (; i < count && strcmp(entries[i].group, groups[group_count]) == 0; i++)
            values[entries[i].component] = entries[i].value;
        texts[group_count] = guess->kind == NODE_LIST ? editor_numbers(editor, values, width)
                                                      : editor_number(editor, values[0]);
    }
    editor_set(editor, fit, "values", editor_map(editor, groups, texts, group_count));
    return true;
}

static void add_entry(const Writer *writer, NumberId id, const char *group, double value,
                      GroupEntry *entries, int *count) {
    int component = writer->stored->origins[id].component;
    entries[*count] = (GroupEntry){id - component, component, group, *count,
                                   within_bounds(&writer->stored->scene.numbers[id], value)};
    ++*count;
}

// Groups that were written and are not changed keep their values.
static bool write_groups(Writer *writer, const SceneChanges *changes) {
    const Scene *scene = &writer->stored->scene;
    int most = changes->number_count, count = 0;
    for (NumberId id = 1; id < scene->number_count; id++)
        most += scene->numbers[id].group_value_count;
    GroupEntry *entries = ARENA_TAKE(&writer->editor.arena, GroupEntry, most);
    if (!entries)
        return FAIL_MEMORY(writer->context);
    for (NumberId id = 1; id < scene->number_count; id++)
        for (int i = 0; i < scene->numbers[id].group_value_count; i++) {
            const GroupValue *old = &scene->numbers[id].group_values[i];
            add_entry(writer, id, old->group, old->value, entries, &count);
        }
    int first_new = count;
    for (int i = 0; i < changes->number_count; i++) {
        const NumberChange *change = &changes->numbers[i];
        if (change->group)
            add_entry(writer, change->number, change->group, change->value, entries, &count);
    }
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    for (int start = 0, end = 0; start < count; start = end) {
        bool changed = false;
        for (; end < count && entries[end].first == entries[start].first; end++)
            changed |= entries[end].order >= first_new;
        if (changed && !write_group_values(writer, entries + start, end - start))
            return false;
    }
    return true;
}

static bool write_number(Writer *writer, const NumberChange *change) {
    const Number *number = &writer->stored->scene.numbers[change->number];
    const NumberOrigin *origin = &writer->stored->origins[change->number];
    if (!isfinite(change->value))
        return FAIL_RUN(writer->context, "the new value of %s is not finite", number->name);
    if (!origin->node || (change->group && !number->per))
        return FAIL_INPUT(writer->context, "%s: %s cannot be changed; write it in the scene%s",
                          writer->stored->scene.path, number->name,
                          change->group ? " with `per`" : "");
    double value = within_bounds(number, change->value);
    if (change->group || value == number->value)
        return true;
    writer->values[change->number] = value;
    const Node *node =
        number->free ? node_item(node_get(origin->node, "fit"), origin->component) : origin->node;
    editor_replace(&writer->editor, node, editor_number(&writer->editor, value));
    return true;
}

static void write_start(Writer *writer, const StartChange *change) {
    static const struct {
        const char *key;
        int count[2]; // in 2D and in 3D
    } FIELDS[] = {[START_POSITION] = {"position", {2, 3}},
                  [START_ORIENTATION] = {"orientation", {1, 4}},
                  [START_VELOCITY] = {"velocity", {2, 3}},
                  [START_SPIN] = {"spin", {1, 3}}};
    static const char *const JOINT_KEYS[] = {[START_POSITION] = "offset",
                                             [START_ORIENTATION] = "angle",
                                             [START_VELOCITY] = "rate",
                                             [START_SPIN] = "rate"};
    Editor *editor = &writer->editor;
    const Scene *scene = &writer->stored->scene;
    if (scene->bodies[change->body].is_dial) {
        editor_set(
            editor,
            node_get(editor->document->root, "joints")->items[change->body - scene->joints->dial],
            JOINT_KEYS[change->field], editor_number(editor, change->values[0]));
        return;
    }
    const Node *body = node_get(editor->document->root, "bodies")->items[change->body];
    int count = FIELDS[change->field].count[scene->dimensions - 2];
    editor_set(editor, body, FIELDS[change->field].key,
               count == 1 ? editor_number(editor, change->values[0])
                          : editor_numbers(editor, change->values, count));
}

// An abstract body's `position` and `velocity` each list all of its coordinates.
static void write_coordinates(Writer *writer, const SceneChanges *changes, int owner, bool rates) {
    const Scene *scene = &writer->stored->scene;
    const Learned *abstract = scene->bodies[owner].abstract;
    double values[MOST_COORDINATES];
    bool changed = false;
    for (int k = 0; k < abstract->body_count; k++) {
        const SceneBody *own = &scene->bodies[abstract->bodies[k]];
        NumberId place = own->spins ? own->placement.turn[0] : own->placement.position[0];
        values[k] = writer->values[!rates ? place : own->spins ? own->spin[2] : own->velocity[0]];
        for (int i = 0; i < changes->start_count; i++) {
            const StartChange *change = &changes->starts[i];
            if (change->body == abstract->bodies[k] && rates == (change->field >= START_VELOCITY)) {
                values[k] = change->values[0];
                changed = true;
            }
        }
    }
    Editor *editor = &writer->editor;
    if (changed)
        editor_set(editor, node_get(editor->document->root, "bodies")->items[owner],
                   rates ? "velocity" : "position",
                   editor_numbers(editor, values, abstract->body_count));
}

static void write_starts(Writer *writer, const SceneChanges *changes) {
    const Scene *scene = &writer->stored->scene;
    for (int i = 0; i < changes->start_count; i++)
        if (!scene->bodies[changes->starts[i].body].is_coordinate)
            write_start(writer, &changes->starts[i]);
    for (int b = 0; b < scene->body_count; b++)
        for (int rates = 0;
             scene->bodies[b].abstract && !scene->bodies[b].is_coordinate && rates < 2; rates++)
            write_coordinates(writer, changes, b, rates);
}

// Makes a path that the scene names hold from `new_file`.
static bool move_path(Writer *writer, const Node *node, const char *new_file) {
    Editor *editor = &writer->editor;
    if (!node)
        return true;
    const char *moved = path_moved(&editor->arena, editor->document->path, node->text, new_file);
    if (!moved)
        return FAIL_INPUT(writer->context,
                          "%s: cannot name \"%s\" from there: %s; check the folders", new_file,
                          node->text, strerror(errno));
    if (strcmp(moved, node->text) != 0)
        editor_replace(editor, node, editor_string(editor, moved));
    return true;
}

// Every file that the scene names, but for its weights.
static bool move_paths(Writer *writer, const char *new_file) {
    const Node *root = writer->stored->document.root;
    const Node *bodies = node_get(root, "bodies"), *materials = node_get(root, "materials");
    for (int b = 0; b < bodies->count; b++) {
        const Node *shape = node_get(bodies->items[b], "shape");
        const Node *kinematics = node_get(bodies->items[b], "kinematics");
        if ((kinematics && strcmp(kinematics->text, "builtin") != 0 &&
             !move_path(writer, kinematics, new_file)) ||
            !move_path(writer, node_get(bodies->items[b], "pose"), new_file))
            return false;
        for (int p = 0; p < node_item_count(shape); p++)
            if (!move_path(writer, node_get(node_item(shape, p), "mesh"), new_file) ||
                !move_path(writer, node_get(node_item(shape, p), "points"), new_file))
                return false;
    }
    for (int m = 0; materials && m < materials->count; m++)
        if (!move_path(writer, node_get(materials->items[m], "from"), new_file))
            return false;
    return move_path(writer, node_get(node_get(root, "recording"), "table"), new_file);
}

// Names new weights in the scene, and sets *file to where they go; or keeps naming the old ones.
static bool name_weights(Writer *writer, const double *weights, const char *path,
                         const char **file) {
    Editor *editor = &writer->editor;
    const Node *old = node_get(editor->document->root, "weights");
    if (!weights)
        return move_path(writer, old && old->kind == NODE_MAP ? node_get(old, "file") : old, path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.'), *end = dot && dot > name ? dot : name + strlen(name);
    *file = arena_format(&editor->arena, "%.*s.weights.npz", (int)(end - path), path);
    if (!*file)
        return FAIL_MEMORY(writer->context);
    char id[WEIGHT_ID_SIZE];
    weight_file_id(&writer->stored->scene, weights, id);
    const char *const keys[] = {"file", "id"};
    const char *const values[] = {editor_string(editor, *file + (name - path)), id};
    editor_set(editor, editor->document->root, "weights", editor_map(editor, keys, values, 2));
    return true;
}

// The scene's text is on the disk before the old weights are replaced, so a full disk loses
// nothing.
static bool write_files(const Writer *writer, const char *path, const char *text,
                        const char *weight_path, const double *weights) {
    OutputFile file;
    if (!output_open(writer->context, &file, path))
        return false;
    bool stored = fputs(text, file.stream) >= 0 && fflush(file.stream) == 0;
    if (stored && weights &&
        !weight_file_write(writer->context, &writer->stored->scene, weights, weight_path)) {
        output_abandon(&file);
        return false;
    }
    return output_commit(writer->context, &file);
}

// The file is written either way: hours of fitting should not be lost to one value.
static void warn_unless_readable(Context *context, const char *text, const char *path) {
    Context quiet = {0};
    Scene *scene = scene_parse(&quiet, text, path);
    if (!scene)
        context_warn(context, "the written scene needs an edit before use: %s", quiet.message);
    scene_free(scene);
}

static bool write_changes(Writer *writer, const SceneChanges *changes, const char *path) {
    const Scene *scene = &writer->stored->scene;
    writer->values = ARENA_TAKE(&writer->editor.arena, double, scene->number_count);
    if (!writer->values)
        return FAIL_MEMORY(writer->context);
    for (NumberId id = 0; id < scene->number_count; id++)
        writer->values[id] = scene->numbers[id].value;
    for (int i = 0; i < changes->number_count; i++)
        if (!write_number(writer, &changes->numbers[i]))
            return false;
    write_starts(writer, changes);
    if (changes->variants)
        write_variants(&writer->editor, scene, changes->variants);
    if (changes->scatter)
        write_uncertainty(&writer->editor, scene, changes->scatter,
                          changes->variants ? changes->variants : &scene->variants);
    const char *weight_path = NULL;
    if (!write_groups(writer, changes) || !move_paths(writer, path) ||
        !name_weights(writer, changes->weights, path, &weight_path))
        return false;
    const char *text = editor_finish(writer->context, &writer->editor);
    if (!text || !write_files(writer, path, text, weight_path, changes->weights))
        return false;
    warn_unless_readable(writer->context, text, path);
    return true;
}

bool scene_write_changed(Context *context, const Scene *scene, const SceneChanges *changes,
                         const char *path) {
    Writer writer = {.context = context, .stored = (const StoredScene *)scene};
    if (!output_check(context, path) ||
        !editor_open(context, &writer.editor, &writer.stored->document))
        return false;
    bool written = write_changes(&writer, changes, path);
    editor_close(&writer.editor);
    return written;
}

typedef struct {
    double sum;
    int count;
} Mean;

// A number with groups takes the mean of those determined as its guess for groups not yet seen.
static int list_fitted(const Scene *scene, const Fit *fit, Mean *means, NumberChange *numbers) {
    int count = 0;
    for (int i = 0; i < fit->value_count; i++) {
        const FittedValue *fitted = &fit->values[i];
        numbers[count++] = (NumberChange){fitted->number, fitted->group, fitted->value};
        if (fitted->group && fitted->determined) {
            means[fitted->number].sum += fitted->value;
            means[fitted->number].count++;
        }
    }
    for (NumberId id = 1; id < scene->number_count; id++)
        if (means[id].count)
            numbers[count++] = (NumberChange){id, NULL, means[id].sum / means[id].count};
    return count;
}

bool scene_write_fitted(Context *context, const Scene *scene, const Fit *fit, const char *path) {
    Arena arena = {0};
    Mean *means = ARENA_NEW(&arena, Mean, scene->number_count);
    NumberChange *numbers = ARENA_TAKE(&arena, NumberChange, 2 * fit->value_count);
    bool written = (means && numbers) || FAIL_MEMORY(context);
    if (written) {
        SceneChanges changes = {.numbers = numbers,
                                .number_count = list_fitted(scene, fit, means, numbers),
                                .weights = fit->weights,
                                .variants = fit->variants,
                                .scatter = fit->scatter};
        written = scene_write_changed(context, scene, &changes, path);
    }
    arena_free(&arena);
    return written;
}
