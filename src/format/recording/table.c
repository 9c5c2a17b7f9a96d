// `recording.table`: a CSV file with a row for each trajectory.
#include <stdlib.h>
#include <string.h>

#include "format/recording/sheet.h"
#include "format/recording/units.h"

// NULL: out of memory.
static Table *allocate_table(Arena *arena, const Sheet *sheet) {
    Table *table = ARENA_NEW(arena, Table, 1);
    if (!table)
        return NULL;
    size_t cells = sheet->row_count * (size_t)sheet->column_count;
    table->path = arena_format(arena, "%s", sheet->path);
    table->column_count = sheet->column_count;
    table->names = ARENA_TAKE(arena, const char *, sheet->column_count);
    table->labels = ARENA_TAKE(arena, const char *, sheet->row_count);
    table->cells = ARENA_TAKE(arena, const char *, cells);
    table->numbers = ARENA_TAKE(arena, double, cells);
    table->lines = ARENA_TAKE(arena, int, sheet->row_count);
    table->by_label = ARENA_TAKE(arena, int, sheet->row_count);
    bool allocated = table->path && table->names && table->labels && table->cells &&
                     table->numbers && table->lines && table->by_label;
    return allocated ? table : NULL;
}

// 0 when the header has no unit that can be converted.
static double unit_factor(const SheetColumn *column) {
    return column->unit ? unit_parse(column->unit).factor : 0;
}

static bool read_names(Context *context, Arena *arena, Sheet *sheet, Table *table) {
    for (int i = 0; i < sheet->column_count; i++) {
        SheetColumn *column = &sheet->columns[i], *only;
        const char *name = unit_factor(column) ? column->name : column->header;
        if (*name && !sheet_find(context, sheet, name, MATCH_EXACT, &only))
            return false;
        if (!(table->names[i] = arena_format(arena, "%s", name)))
            return FAIL_MEMORY(context);
    }
    return true;
}

static bool read_row(Context *context, Arena *arena, const Sheet *sheet, size_t row,
                     const SheetColumn *labels, Table *table) {
    size_t first = (size_t)table->row_count * (size_t)table->column_count;
    for (int i = 0; i < sheet->column_count; i++) {
        const SheetColumn *column = &sheet->columns[i];
        double *number = &table->numbers[first + (size_t)i];
        CellKind kind = sheet_number(sheet, column, row, number);
        if (kind == CELL_AMBIGUOUS)
            return sheet_fail_cell(context, sheet, column, row);
        if (unit_factor(column))
            unit_convert(unit_factor(column), number, 1);
        char spelling[NUMBER_TEXT_SIZE];
        const char *text = grid_cell(&sheet->rows[row], i);
        bool missing = column != labels && kind == CELL_MISSING;
        table->cells[first + (size_t)i] =
            arena_format(arena, "%s", missing ? "" : cell_label(text, sheet->mark, spelling));
        if (!table->cells[first + (size_t)i])
            return FAIL_MEMORY(context);
    }
    const char *label = table->cells[first + (size_t)labels->cell];
    int line = sheet->rows[row].line;
    if (!*label)
        return FAIL_INPUT(context,
                          "%s:%d: this row has no trajectory; give its label, or remove it",
                          table->path, line);
    table->by_label[table->row_count] = table->row_count;
    table->labels[table->row_count] = label;
    table->lines[table->row_count++] = line;
    return true;
}

static int compare_rows(const void *a, const void *b, void *labels) {
    int first = *(const int *)a, second = *(const int *)b;
    int order = strcmp(((const char **)labels)[first], ((const char **)labels)[second]);
    return order ? order : first - second;
}

static bool sort_rows(Context *context, Table *table) {
    qsort_r(table->by_label, (size_t)table->row_count, sizeof(int), compare_rows, table->labels);
    for (int i = 1; i < table->row_count; i++) {
        int twin = table->by_label[i - 1], row = table->by_label[i];
        if (strcmp(table->labels[twin], table->labels[row]) == 0)
            return FAIL_INPUT(
                context, "%s:%d: trajectory \"%.80s\" already has a row, on line %d; keep one",
                table->path, table->lines[row], table->labels[row], table->lines[twin]);
    }
    return true;
}

static bool fill_table(Context *context, Arena *arena, Sheet *sheet, Table **table) {
    SheetColumn *labels;
    if (!sheet_find(context, sheet, "trajectory", MATCH_ANY_CASE, &labels))
        return false;
    if (!labels)
        return FAIL_INPUT(context,
                          "%s: there is no `trajectory` column among: %s. Add one, with the labels "
                          "that the recording uses",
                          sheet_header_place(sheet).text, sheet_headers(sheet).text);
    if (!(*table = allocate_table(arena, sheet)))
        return FAIL_MEMORY(context);
    bool filled = read_names(context, arena, sheet, *table);
    for (size_t row = 0; filled && row < sheet->row_count; row++)
        filled = !sheet->rows[row].filled || read_row(context, arena, sheet, row, labels, *table);
    return filled && sort_rows(context, *table);
}

const Table *table_read(Context *context, Arena *arena, const char *path,
                        const RecordingRules *rules) {
    TextRules text = text_rules(rules);
    FileBytes file;
    Sheet sheet = {0};
    Table *table = NULL;
    bool read = file_bytes_read(context, path, &file) &&
                sheet_from_plain_text(context, &file, &text, &sheet) &&
                fill_table(context, arena, &sheet, &table);
    free(file.bytes);
    sheet_free(&sheet);
    return read ? table : NULL;
}
