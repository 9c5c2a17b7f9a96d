// Writes a scene again with some of its values changed.
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "format/output_file.h"
#include "format/scene/named_files.h"
#include "format/scene/paths.h"
#include "format/scene/scene_file.h"
#include "format/scene/scene_pair.h"
#include "format/scene/stored_scene.h"
#include "format/scene/write_ensemble.h"
#include "format/yaml/editor.h"
#include "model/abstract.h"

typedef struct {
    Context *context;
    const StoredScene *stored;
    const char *path; // to write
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

// Makes a path that the scene names hold from its new place.
static bool move_path(const Node *node, void *state) {
    Writer *writer = state;
    Editor *editor = &writer->editor;
    const char *moved =
        path_moved(&editor->arena, editor->document->path, node->text, writer->path);
    if (!moved && errno == ENOMEM)
        return FAIL_MEMORY(writer->context);
    if (!moved)
        return FAIL_INPUT(writer->context,
                          "%s: cannot name \"%s\" from there: %s; check the folders", writer->path,
                          node->text, strerror(errno));
    if (strcmp(moved, node->text) != 0)
        editor_replace(editor, node, editor_string(editor, moved));
    return true;
}

// Returns the text; NULL on failure. With no `weights`, the scene keeps naming its old ones.
static const char *write_files(Writer *writer, const double *weights) {
    Editor *editor = &writer->editor;
    const Node *old = named_weight_file(editor->document->root);
    if (!named_files_visit(editor->document->root, move_path, writer))
        return NULL;
    if (weights)
        return scene_pair_write(writer->context, editor, &writer->stored->scene, weights,
                                writer->path);
    const char *text =
        !old || move_path(old, writer) ? editor_finish(writer->context, editor) : NULL;
    return text && output_write(writer->context, writer->path, text, strlen(text)) ? text : NULL;
}

// The file is written either way: hours of fitting should not be lost to one value.
static void warn_unless_readable(Context *context, const char *text, const char *path) {
    Context quiet = {0};
    Scene *scene = context->on_warning ? scene_parse(&quiet, text, path) : NULL;
    if (quiet.status == STATUS_BAD_INPUT)
        context_warn(context, "the written scene needs an edit before use: %s", quiet.message);
    scene_free(scene);
}

static bool write_changes(Writer *writer, const SceneChanges *changes) {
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
    const char *text = write_groups(writer, changes) ? write_files(writer, changes->weights) : NULL;
    if (text)
        warn_unless_readable(writer->context, text, writer->path);
    return text;
}

bool scene_write_changed(Context *context, const Scene *scene, const SceneChanges *changes,
                         const char *path) {
    Writer writer = {.context = context, .stored = (const StoredScene *)scene, .path = path};
    if (!output_check(context, path) || !scene_check_output(context, scene, path) ||
        !editor_open(context, &writer.editor, &writer.stored->document))
        return false;
    bool written = write_changes(&writer, changes);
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
