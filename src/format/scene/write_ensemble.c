#include "format/scene/write_ensemble.h"

// Three digits say all that is known of a spread.
static double rounded(double value) {
    if (value == 0)
        return 0;
    double scale = pow(10, 2 - floor(log10(fabs(value))));
    return scale >= 1 ? round(value * scale) / scale : round(value);
}

static const char *rounded_row(Editor *editor, const double *values, int count) {
    double *row = ARENA_TAKE(&editor->arena, double, count);
    for (int k = 0; row && k < count; k++)
        row[k] = rounded(values[k]);
    return row ? editor_numbers(editor, row, count) : NULL;
}

// A mapping as it is gathered.
typedef struct {
    Editor *editor;
    const char **keys, **values;
    int count;
} Entries;

static Entries entries_create(Editor *editor, int most) {
    return (Entries){editor, ARENA_TAKE(&editor->arena, const char *, most),
                     ARENA_TAKE(&editor->arena, const char *, most), 0};
}

static void add_entry(Entries *entries, const char *key, const char *value) {
    if (!entries->keys || !entries->values || !value) {
        entries->editor->out_of_memory = true;
        return;
    }
    entries->keys[entries->count] = key;
    entries->values[entries->count++] = value;
}

static const char *entries_text(const Entries *entries) {
    return editor_map(entries->editor, entries->keys, entries->values, entries->count);
}

static const char *variant_text(Editor *editor, const Scene *scene, const Variants *variants,
                                int v) {
    Entries shifts = entries_create(editor, scene->body_count), entry = entries_create(editor, 2);
    for (int k = 0; k < variants->number_count; k += scene->dimensions)
        for (const SceneBody *body = scene->bodies; body < scene->bodies + scene->body_count;
             body++)
            if (body->shift[0] == variants->numbers[k])
                add_entry(&shifts, body->name,
                          editor_numbers(editor, &variants->values[v * variants->number_count + k],
                                         scene->dimensions));
    add_entry(&entry, "share", editor_number(editor, variants->shares[v]));
    add_entry(&entry, "shifts", entries_text(&shifts));
    return entries_text(&entry);
}

void write_variants(Editor *editor, const Scene *scene, const Variants *variants) {
    const char *text = "";
    for (int v = 0; text && v < variants->count; v++)
        text = arena_format(&editor->arena, "%s%s%s  %s", text, v ? "," : "", editor->line_break,
                            variant_text(editor, scene, variants, v));
    text = text ? arena_format(&editor->arena, "[%s]", text) : NULL;
    editor->out_of_memory |= !text;
    if (text && (variants->count || node_get(editor->document->root, "variants")))
        editor_set(editor, editor->document->root, "variants", text);
}

void write_uncertainty(Editor *editor, const Scene *scene, const Scatter *scatter,
                       const Variants *variants) {
    int count = scatter->number_count;
    Entries numbers = entries_create(editor, count);
    Entries margins = entries_create(editor, scatter->margin_count);
    for (int k = 0; k < count; k++)
        add_entry(&numbers, scene->numbers[scatter->numbers[k]].name,
                  rounded_row(editor, &scatter->loadings[k * count], k + 1));
    for (int k = 0; k < scatter->margin_count; k++)
        add_entry(&margins, scatter->margins[k].column,
                  editor_number(editor, rounded(scatter->margins[k].width)));
    const char *text = arena_format(
        &editor->arena, "{start: %s, impacts: %s, trust: %s,%s  numbers: %s,%s  margins: %s}",
        editor_number(editor, rounded(scatter->start)),
        editor_number(editor, rounded(scatter->impacts)), editor_number(editor, variants->trust),
        editor->line_break, entries_text(&numbers), editor->line_break, entries_text(&margins));
    editor->out_of_memory |= !text;
    if (text)
        editor_set(editor, editor->document->root, "uncertainty", text);
}
