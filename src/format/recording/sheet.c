#include "format/recording/sheet.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/recording/units.h"

enum { ROWS_WORTH_THREADS = 20000 };

TextRules text_rules(const RecordingRules *rules) {
    return (TextRules){!rules || !rules->decimal_mark ? MARK_UNKNOWN
                       : rules->decimal_mark == ','   ? MARK_ONLY_COMMA
                                                      : MARK_ONLY_POINT,
                       rules && rules->has_likelihood ? rules->least_likelihood : NAN};
}

static int compare_names(const void *a, const void *b) {
    const SheetName *first = a, *second = b;
    int order = strcasecmp(first->text, second->text);
    return order ? order : (first->column > second->column) - (first->column < second->column);
}

bool sheet_check_size(Context *context, const Sheet *sheet, double width) {
    return (sheet->column_count <= MOST_SHEET_COLUMNS &&
            (double)sheet->row_count * width <= MOST_SHEET_CELLS) ||
           FAIL_INPUT(context,
                      "%s has %zu rows of %.0f columns, and the limits are %d columns and %d "
                      "cells; split it",
                      sheet->path, sheet->row_count, width, MOST_SHEET_COLUMNS, MOST_SHEET_CELLS);
}

bool sheet_finish(Context *context, Sheet *sheet) {
    double width = 0;
    for (int i = 0; i < sheet->column_count; i++)
        width += (double)sheet_width(&sheet->columns[i]);
    if (!sheet_check_size(context, sheet, width))
        return false;
    sheet->names = ARENA_TAKE(&sheet->arena, SheetName, (1 + MOST_ALIASES) * sheet->column_count);
    if (!sheet->names)
        return FAIL_MEMORY(context);
    for (SheetColumn *column = sheet->columns; column < sheet->columns + sheet->column_count;
         column++) {
        sheet->names[sheet->name_count++] = (SheetName){column->name, column};
        for (int k = 0; k < MOST_ALIASES; k++)
            if (column->aliases[k])
                sheet->names[sheet->name_count++] = (SheetName){column->aliases[k], column};
    }
    qsort(sheet->names, (size_t)sheet->name_count, sizeof *sheet->names, compare_names);
    return true;
}

void sheet_free(Sheet *sheet) {
    grid_free(&sheet->grid);
    arena_free(&sheet->arena);
}

// The first place in `names` that is not before `name`.
static int lower_bound(const Sheet *sheet, const char *name) {
    int low = 0, high = sheet->name_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (strcasecmp(sheet->names[middle].text, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Higher is better, and 0 is no match.
static int match_rank(const SheetName *entry, const char *name, Match match) {
    const SheetColumn *column = entry->column;
    if (column->hidden && match != MATCH_RULE)
        return 0;
    if (strcmp(column->header, name) == 0 || strcmp(column->name, name) == 0)
        return 4;
    if (match == MATCH_EXACT || (match == MATCH_ANY_CASE && column->taken))
        return 0;
    if (strcasecmp(column->header, name) == 0 || strcasecmp(column->name, name) == 0)
        return 3;
    return entry->text == column->name ? 0 : 1 + (strcmp(entry->text, name) == 0);
}

bool sheet_find_any(Context *context, Sheet *sheet, const char *name, Match match,
                    SheetColumn **column) {
    const char *bare_name, *unit;
    if (!header_split(&sheet->arena, name, &bare_name, &unit))
        return FAIL_MEMORY(context);
    SheetColumn *best = NULL, *rival = NULL;
    int best_rank = 0;
    for (int i = lower_bound(sheet, bare_name);
         i < sheet->name_count && strcasecmp(sheet->names[i].text, bare_name) == 0; i++) {
        int rank = match_rank(&sheet->names[i], name, match);
        if (rank > best_rank) {
            best = sheet->names[i].column;
            best_rank = rank;
            rival = NULL;
        } else if (rank && rank == best_rank && sheet->names[i].column != best) {
            rival = sheet->names[i].column;
        }
    }
    *column = best;
    if (rival && best_rank <= 2)
        return FAIL_INPUT(context,
                          "%s: %.80s could be \"%.80s\" or \"%.80s\"; use the whole name in the "
                          "scene, or list the other under recording.ignore",
                          sheet_header_place(sheet).text, name, best->header, rival->header);
    if (rival)
        return FAIL_INPUT(context,
                          "%s: duplicate column: \"%.80s\" (column %d) and \"%.80s\" (column %d) "
                          "both name %.80s; rename or remove one",
                          sheet_header_place(sheet).text, best->header,
                          (int)(best - sheet->columns) + 1, rival->header,
                          (int)(rival - sheet->columns) + 1, name);
    if (best)
        best->used = best->taken = true;
    return true;
}

bool sheet_find(Context *context, Sheet *sheet, const char *name, Match match,
                SheetColumn **column) {
    return sheet_find_any(context, sheet, name, match, column) &&
           (!*column || !(*column)->fault || FAIL_INPUT(context, "%s", (*column)->fault));
}

bool sheet_find_cloud(Context *context, Sheet *sheet, const char *name, Match match,
                      SheetColumn **column) {
    if (!sheet_find_any(context, sheet, name, match, column))
        return false;
    if (!*column || (*column)->point_count)
        return true;
    if ((*column)->cloud_fault)
        return FAIL_INPUT(context, "%s", (*column)->cloud_fault);
    return FAIL_INPUT(context,
                      "%s: the column \"%.80s\" cannot hold a body's points; save them in an npz, "
                      "with the shape (T, N, 3)",
                      sheet_header_place(sheet).text, (*column)->header);
}

static size_t array_entry(const SheetColumn *column, size_t row) {
    return row / column->repeat % column->period;
}

const char *sheet_text(const Sheet *sheet, const SheetColumn *column, size_t row,
                       char buffer[NUMBER_TEXT_SIZE]) {
    if (sheet->rows && !column->values)
        return grid_cell(&sheet->rows[row], column->cell);
    if (column->texts)
        return column->texts[array_entry(column, row)];
    text_from_number(column->values ? column->values[array_entry(column, row)] : NAN, buffer);
    return buffer;
}

CellKind sheet_number(const Sheet *sheet, const SheetColumn *column, size_t row, double *value) {
    char buffer[NUMBER_TEXT_SIZE];
    if (!column->values)
        return cell_number(sheet_text(sheet, column, row, buffer), sheet->mark, value);
    *value = column->values[array_entry(column, row)];
    return isnan(*value) ? CELL_MISSING : isinf(*value) ? CELL_INFINITE : CELL_NUMBER;
}

// pandas and spreadsheets write a column of flags as words.
static bool read_flag(const Sheet *sheet, const SheetColumn *column, size_t row, double *value) {
    char buffer[NUMBER_TEXT_SIZE];
    const char *text = sheet_text(sheet, column, row, buffer);
    *value = strcasecmp(text, "true") == 0;
    return *value || strcasecmp(text, "false") == 0;
}

static bool read_cloud(Context *context, const Sheet *sheet, const SheetColumn *column,
                       double *values) {
    size_t width = sheet_width(column);
    for (size_t row = 0; row < sheet->row_count; row++) {
        const double *entry = column->values + array_entry(column, row) * width;
        for (size_t k = 0; k < width; k++) {
            if (isinf(entry[k]))
                return FAIL_INPUT(context,
                                  "%s: point %zu of the array \"%.80s\" is infinite; write finite "
                                  "numbers, or NaN if it was not measured",
                                  sheet_place(sheet, row).text, k / 3, column->header);
            values[row * width + k] = entry[k];
        }
    }
    return true;
}

bool sheet_numbers(Context *context, const Sheet *sheet, const SheetColumn *column,
                   double *values) {
    if (column->point_count)
        return read_cloud(context, sheet, column, values);
    bool flags = strcasecmp(column->name, "predicted") == 0;
    size_t first_bad = sheet->row_count;
#pragma omp parallel for if (sheet->row_count >= ROWS_WORTH_THREADS)                               \
    num_threads(context_threads(context)) reduction(min                                            \
                                                    : first_bad)
    for (size_t row = 0; row < sheet->row_count; row++) {
        CellKind kind = sheet_number(sheet, column, row, &values[row]);
        bool good = kind == CELL_NUMBER || kind == CELL_MISSING ||
                    (flags && read_flag(sheet, column, row, &values[row]));
        if (!good && row < first_bad)
            first_bad = row;
    }
    return first_bad == sheet->row_count || sheet_fail_cell(context, sheet, column, first_bad);
}

Phrase sheet_place(const Sheet *sheet, size_t row) {
    Phrase place;
    size_t length = sheet->axis_length;
    if (sheet->rows)
        snprintf(place.text, sizeof place.text, "%s:%d", sheet->path, sheet->rows[row].line);
    else if (length)
        snprintf(place.text, sizeof place.text, "%s, index [%zu, %zu]", sheet->path, row / length,
                 row % length);
    else
        snprintf(place.text, sizeof place.text, "%s, index %zu", sheet->path, row);
    return place;
}

Phrase sheet_header_place(const Sheet *sheet) {
    Phrase place;
    if (sheet->header_line)
        snprintf(place.text, sizeof place.text, "%s:%d", sheet->path, sheet->header_line);
    else
        snprintf(place.text, sizeof place.text, "%s", sheet->path);
    return place;
}

void phrase_list(Phrase *list, const char *item) {
    static const char ELLIPSIS[] = ", ...";
    size_t length = strlen(list->text), room = sizeof list->text - length;
    if (length >= strlen(ELLIPSIS) && strcmp(list->text + length - strlen(ELLIPSIS), ELLIPSIS) == 0)
        return;
    int added = snprintf(list->text + length, room, "%s%.100s", length ? ", " : "", item);
    if ((size_t)added + sizeof ELLIPSIS > room)
        memcpy(list->text + length, ELLIPSIS, sizeof ELLIPSIS);
}

Phrase sheet_headers(const Sheet *sheet) {
    Phrase list = {""};
    for (int i = 0; i < sheet->column_count; i++)
        if (*sheet->columns[i].header)
            phrase_list(&list, sheet->columns[i].header);
    return list;
}

bool sheet_fail_cell(Context *context, const Sheet *sheet, const SheetColumn *column, size_t row) {
    char buffer[NUMBER_TEXT_SIZE];
    double value;
    CellKind kind = sheet_number(sheet, column, row, &value);
    const char *problem =
        kind == CELL_AMBIGUOUS
            ? "is ambiguous: its mark could be a decimal mark or separate thousands; say which "
              "is the decimal mark in the scene, with `recording: {decimal: comma}` or "
              "`decimal: point`"
        : kind == CELL_INFINITE
            ? "is infinite; write a finite number, or leave it empty or NaN if it was not measured"
            : "is not a number; correct it, or leave it empty or NaN if it was not measured";
    return FAIL_INPUT(context, "%s: \"%.80s\" in column %.80s %s", sheet_place(sheet, row).text,
                      sheet_text(sheet, column, row, buffer), column->header, problem);
}
