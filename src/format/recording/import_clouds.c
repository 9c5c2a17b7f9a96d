// Fills a recording's clouds from a sheet: those of the scene, or without one, all of them.
#include <math.h>

#include "format/recording/import.h"

bool import_list_clouds(Import *import) {
    static const struct {
        const char *ending;
        Quantity quantity;
    } KINDS[] = {
        {"points", QUANTITY_LENGTH}, {"velocities", QUANTITY_SPEED}, {"forces", QUANTITY_FORCE}};
    enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };
    const Scene *scene = import->scene;
    Arena *arena = &import->sheet->arena;
    if (!scene)
        return true;
    import->clouds = ARENA_TAKE(arena, CloudSignal, KIND_COUNT * scene->body_count);
    if (!import->clouds)
        return FAIL_MEMORY(import->context);
    for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count; body++)
        for (int k = 0; body->point_count && k < KIND_COUNT; k++) {
            const char *name = arena_format(arena, "%s.%s", body->name, KINDS[k].ending);
            if (!name)
                return FAIL_MEMORY(import->context);
            import->clouds[import->cloud_count++] = (CloudSignal){name, body, KINDS[k].quantity};
        }
    return true;
}

// NULL on failure.
static Vec3 *add_cloud(Import *import, const Source *source, Quantity quantity) {
    Vec3 *values =
        recording_add_cloud(import->recording, source->name, NULL, (int)source->from->point_count);
    bool read = values ? import_read_source(import, source, quantity, (double *)values)
                       : FAIL_MEMORY(import->context);
    return read ? values : NULL;
}

static bool check_count(Import *import, const SceneBody *body, const SheetColumn *column) {
    return !column || column->point_count == (size_t)body->point_count ||
           FAIL_INPUT(import->context,
                      "%s: the array \"%.80s\" has %zu points, but %s (%s:%d) has %d; give the "
                      "body the recording's points at rest, in the same order: shape: {points: "
                      "FILE.npy, radius: R}",
                      import->sheet->path, column->header, column->point_count, body->name,
                      import->scene->path, body->line, body->point_count);
}

static bool add_scene_cloud(Import *import, const CloudSignal *signal, const Source *source) {
    if (!check_count(import, signal->body, source->from) ||
        !check_count(import, signal->body, source->minus))
        return false;
    Vec3 *values = add_cloud(import, source, signal->quantity);
    if (!values)
        return false;
    double up = import->rules->y_up - import->rules->y_down; // y along z, or against it
    size_t partial = 0;
    for (size_t k = 0; k < import->sheet->row_count * source->from->point_count; k++) {
        Vec3 v = values[k];
        int gaps = !!isnan(v.x) + !!isnan(v.y) + !!isnan(v.z);
        partial += gaps == 1 || gaps == 2;
        values[k] = gaps ? vec3(NAN, NAN, NAN) : up ? vec3(v.x, 0 - up * v.z, 0 + up * v.y) : v;
    }
    if (partial)
        context_warn(import->context,
                     "%s: %zu vectors of %s are not used, as they have NaN in only some of their "
                     "three axes",
                     import->sheet->path, partial, source->from->header);
    return true;
}

static bool add_scene_clouds(Import *import) {
    Source *sources = ARENA_TAKE(&import->sheet->arena, Source, import->cloud_count);
    if (!sources)
        return FAIL_MEMORY(import->context);
    // Exact names are all taken before any is matched in another case.
    for (int i = 0; i < import->cloud_count; i++)
        if (!import_find_cloud(import, import->clouds[i].name, MATCH_EXACT, &sources[i]))
            return false;
    for (int i = 0; i < import->cloud_count; i++) {
        Source *source = &sources[i];
        if ((!source->from && !sheet_find_cloud(import->context, import->sheet, source->name,
                                                MATCH_ANY_CASE, &source->from)) ||
            (source->from && !add_scene_cloud(import, &import->clouds[i], source)))
            return false;
    }
    return true;
}

// Something that is named as a cloud, and is no column, must be one.
static bool is_cloud(const SheetColumn *column) {
    if (name_is_cloud(column->name))
        return column->fault != NULL;
    return column->point_count && !name_is_state(column->name) && !name_is_input(column->name);
}

static bool add_every_cloud(Import *import) {
    Sheet *sheet = import->sheet;
    for (SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        if (column->used || !*column->name || !is_cloud(column))
            continue;
        bool keeps_unit = column->unit && !unit_parse(column->unit).factor;
        Source source = {.name = keeps_unit ? column->header : column->name};
        if (!sheet_find_cloud(import->context, sheet, source.name, MATCH_EXACT, &source.from) ||
            !add_cloud(import, &source, QUANTITY_NONE))
            return false;
    }
    return true;
}

bool import_clouds(Import *import) {
    return import->scene ? add_scene_clouds(import) : add_every_cloud(import);
}
