// Applies the scene's `columns`, `ignore`, `units` and `angles` to the columns of a sheet.
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "format/recording/import.h"

static bool is_ignored(const RecordingRules *rules, const SheetColumn *column) {
    for (int i = 0; i < rules->ignore_count; i++)
        if (fnmatch(rules->ignore[i], column->name, FNM_CASEFOLD) == 0 ||
            fnmatch(rules->ignore[i], column->header, FNM_CASEFOLD) == 0 ||
            strcasecmp(rules->ignore[i], column->header) == 0)
            return true;
    return false;
}

const char *import_suggest_column(const Import *import, const char *name) {
    Suggestion suggestion = {.word = name};
    for (int i = 0; i < import->signals.count; i++)
        for (int axis = 0; axis < import->signals.items[i].width; axis++)
            suggestion_offer(&suggestion, import->signals.items[i].columns[axis]);
    for (int i = 0; i < import->cloud_count; i++)
        suggestion_offer(&suggestion, import->clouds[i].name);
    return suggestion.name;
}

Phrase import_list_columns(const Import *import) {
    Phrase list = {""};
    // Positions come first, so that a list that is cut short still names many bodies.
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < import->cloud_count; i++)
            if ((import->clouds[i].quantity == QUANTITY_LENGTH) == (pass == 0))
                phrase_list(&list, import->clouds[i].name);
        for (int i = 0; i < import->signals.count; i++) {
            const Signal *signal = &import->signals.items[i];
            for (int axis = 0; axis < signal->width; axis++)
                if ((signal->kind == SIGNAL_POSITION) == (pass == 0))
                    phrase_list(&list, signal->columns[axis]);
        }
    }
    return list;
}

static bool is_time_or_label(const char *name) {
    return strcmp(name, "t") == 0 || strcmp(name, "trajectory") == 0;
}

static bool check_rule_name(Import *import, const ColumnRule *rule) {
    if (is_time_or_label(rule->name))
        return true;
    const Signal *end = import->signals.items + import->signals.count;
    for (const Signal *signal = import->signals.items; signal < end; signal++)
        for (int axis = 0; axis < signal->width; axis++)
            if (strcmp(signal->columns[axis], rule->name) == 0)
                return true;
    for (int i = 0; i < import->cloud_count; i++)
        if (strcmp(import->clouds[i].name, rule->name) == 0)
            return true;
    const char *nearest = import_suggest_column(import, rule->name);
    return FAIL_INPUT(import->context,
                      "%s:%d: \"%s\" in recording.columns is not a column of this scene; %s %s%s",
                      import->scene->path, rule->line, rule->name,
                      nearest ? "did you mean" : "use t, trajectory or one of",
                      nearest ? nearest : import_list_columns(import).text, nearest ? "?" : "");
}

static bool add_rule(Import *import, ColumnRule rule, bool optional) {
    SheetColumn *from;
    if (!sheet_find_any(import->context, import->sheet, rule.from, MATCH_RULE, &from))
        return false;
    // A renamed column loses its old name; the two sides of a difference keep theirs.
    if (from && !rule.minus)
        from->hidden = true;
    if (from || !optional)
        import->column_rules[import->column_rule_count++] = rule;
    return true;
}

// `cube: device02` stands for cube.x: device02.x, and so on for each column that the file has.
static bool expand_rule(Import *import, const ColumnRule *rule, bool *is_owner) {
    Arena *arena = &import->sheet->arena;
    int before = import->column_rule_count;
    const Signal *end = import->signals.items + import->signals.count;
    for (const Signal *signal = import->signals.items; signal < end; signal++)
        for (int axis = 0; axis < signal->width && strcmp(signal->owner, rule->name) == 0; axis++) {
            const char *ending = strrchr(signal->columns[axis], '.');
            ColumnRule own = *rule;
            own.name = signal->columns[axis];
            own.from = arena_format(arena, "%s%s", rule->from, ending);
            *is_owner = true;
            if (rule->minus || rule->scale != 1 || rule->offset != 0)
                return FAIL_INPUT(import->context,
                                  "%s:%d: `minus`, `scale` and `offset` go with one column, such "
                                  "as %s; for all of %s, give only the file's name for it",
                                  import->scene->path, rule->line, own.name, rule->name);
            if (!(own.from ? add_rule(import, own, true) : FAIL_MEMORY(import->context)))
                return false;
        }
    if (*is_owner && import->column_rule_count == before)
        context_warn(import->context, "%s has no column such as \"%s.x\", which %s:%d maps to %s",
                     import->sheet->path, rule->from, import->scene->path, rule->line, rule->name);
    return true;
}

bool import_prepare_sources(Import *import) {
    const RecordingRules *rules = import->rules;
    Sheet *sheet = import->sheet;
    for (SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        column->hidden = is_ignored(rules, column);
        column->used |= column->hidden;
    }
    import->column_rules =
        ARENA_TAKE(&sheet->arena, ColumnRule, rules->column_count + 4 * import->signals.count);
    if (!import->column_rules)
        return FAIL_MEMORY(import->context);
    // Rules for one column come last, and so win.
    for (int whole = 1; whole >= 0; whole--)
        for (int k = 0; k < rules->column_count; k++) {
            const ColumnRule *rule = &rules->columns[k];
            bool is_owner = false;
            if (whole != !strchr(rule->name, '.'))
                continue;
            if ((whole && !is_time_or_label(rule->name) && !expand_rule(import, rule, &is_owner)) ||
                (!is_owner && (!check_rule_name(import, rule) || !add_rule(import, *rule, false))))
                return false;
        }
    return true;
}

void import_note_provenance(Import *import) {
    const Provenance *provenance = &import->sheet->provenance;
    const RecordingRules *rules = import->rules;
    const char *path = import->sheet->path;
    if (!import->scene) {
        import->recording->provenance = *provenance;
        import->recording->provenance.unmapped = true;
        return;
    }
    bool scaled = rules->metres_per_unit;
    for (int i = 0; i < rules->column_count; i++)
        scaled |= rules->columns[i].scale != 1;
    if (import->mapped && provenance->in_pixels && !scaled)
        context_warn(
            import->context,
            "%s is in pixels, with y down, and they are taken as metres; write `recording: "
            "{units: METRES_PER_PIXEL, up: -y}` in the scene",
            path);
    if (import->mapped && provenance->usually_y_up && !rules->has_up &&
        import->scene->dimensions == 3 && import->scene->gravity_is_number)
        context_warn(import->context,
                     "%s: %s files usually have y up, and the scene has z; write `recording: {up: "
                     "y}` in the scene, or `up: z` if that is right",
                     path, provenance->format);
}

typedef bool Finder(Context *, Sheet *, const char *, Match, SheetColumn **);

static bool follow_rule(Import *import, Finder *find, const ColumnRule *rule, Source *source) {
    Context *context = import->context;
    Source found = {.name = rule->name, .rule = rule};
    if (!find(context, import->sheet, rule->from, MATCH_RULE, &found.from) ||
        (rule->minus && !find(context, import->sheet, rule->minus, MATCH_RULE, &found.minus)))
        return false;
    if (found.from && (found.minus || !rule->minus))
        *source = found;
    else
        context_warn(context, "%s has no column \"%s\", which %s:%d maps to %s",
                     import->sheet->path, found.from ? rule->minus : rule->from,
                     import->scene->path, rule->line, rule->name);
    return true;
}

static bool find_source(Import *import, Finder *find, const char *name, Match match,
                        Source *source) {
    *source = (Source){.name = name};
    for (int i = 0; i < import->column_rule_count; i++)
        if (strcmp(import->column_rules[i].name, name) == 0 &&
            !follow_rule(import, find, &import->column_rules[i], source))
            return false;
    return source->from || find(import->context, import->sheet, name, match, &source->from);
}

bool import_find_source(Import *import, const char *name, Match match, Source *source) {
    return find_source(import, sheet_find, name, match, source);
}

bool import_find_cloud(Import *import, const char *name, Match match, Source *source) {
    return find_source(import, sheet_find_cloud, name, match, source);
}

// What the scene says of columns that have no unit of their own; 0 when it says nothing.
static double scene_factor(const RecordingRules *rules, Quantity quantity) {
    if (quantity == QUANTITY_LENGTH || quantity == QUANTITY_SPEED)
        return rules->metres_per_unit;
    return (quantity == QUANTITY_ANGLE || quantity == QUANTITY_SPIN) && rules->degrees ? M_PI / 180
                                                                                       : 0;
}

static bool find_factor(Import *import, const Source *source, const SheetColumn *column,
                        Quantity quantity, double *factor) {
    Unit unit = column->unit ? unit_parse(column->unit) : (Unit){0};
    bool scaled = source->rule && source->rule->scale != 1;
    if (unit.quantity != QUANTITY_NONE &&
        (unit.quantity == quantity || quantity == QUANTITY_NONE || scaled)) {
        *factor = unit.factor;
        if (scaled && fabs(source->rule->scale / unit.factor - 1) < 1e-3)
            context_warn(import->context,
                         "%s: \"%s\" is converted to SI by its header and again by the scale on "
                         "%s:%d; remove the scale if that is not meant",
                         sheet_header_place(import->sheet).text, column->header,
                         import->scene->path, source->rule->line);
        return true;
    }
    *factor = scene_factor(import->rules, quantity);
    bool explained = unit.quantity == QUANTITY_NONE && (*factor || scaled || unit.factor);
    if (!*factor)
        *factor = 1;
    return !column->unit || explained || quantity == QUANTITY_NONE ||
           FAIL_INPUT(import->context,
                      "%s: the unit \"%.40s\" of column \"%.80s\" is not one known for %s; correct "
                      "it, or give the factor to SI in the scene: recording: {columns: {%s: {from: "
                      "\"%.80s\", scale: FACTOR}}}",
                      sheet_header_place(import->sheet).text, column->unit, column->header,
                      source->name, source->name, column->header);
}

static bool read_in_si(Import *import, const Source *source, const SheetColumn *column,
                       Quantity quantity, double *values) {
    double factor;
    if (!find_factor(import, source, column, quantity, &factor) ||
        !sheet_numbers(import->context, import->sheet, column, values))
        return false;
    unit_convert(factor, values, import->sheet->row_count * sheet_width(column));
    return true;
}

bool import_read_source(Import *import, const Source *source, Quantity quantity, double *values) {
    Sheet *sheet = import->sheet;
    size_t width = sheet_width(source->from), count = sheet->row_count * width;
    if (!read_in_si(import, source, source->from, quantity, values))
        return false;
    if (source->minus) {
        ArenaMark mark = arena_mark(&sheet->arena);
        double *minus = ARENA_TAKE(&sheet->arena, double, count);
        if (!minus)
            return FAIL_MEMORY(import->context);
        if (!read_in_si(import, source, source->minus, quantity, minus))
            return false;
        for (size_t k = 0; k < count; k++)
            values[k] -= minus[k];
        arena_release(&sheet->arena, mark);
    }
    for (size_t k = 0; k < count; k++) {
        if (source->rule)
            values[k] = source->rule->scale * values[k] + source->rule->offset;
        if (isinf(values[k]))
            return FAIL_INPUT(import->context,
                              "%s: %s is too large once it is converted; check its unit and scale",
                              sheet_place(sheet, k / width).text, source->name);
    }
    return true;
}
