// What every layout of text does with its rows: cutting them into cells, and settling whether a
// comma separates cells, marks decimals or groups thousands.
#include <string.h>

#include "format/recording/sheet.h"

static const char DIGITS[] = "0123456789";

bool sheet_parse(Context *context, const FileBytes *file, char delimiter, Sheet *sheet) {
    const char *path = sheet->path = file->path;
    if (memchr(file->bytes, '\0', file->size))
        return FAIL_INPUT(context, "%s is not a text file; save it as CSV in UTF-8", path);
    if (!grid_parse(file->bytes, file->size, delimiter, &sheet->grid))
        return FAIL_MEMORY(context);
    if (sheet->grid.open_quote_line)
        return FAIL_INPUT(context, "%s:%d: a quotation mark is never closed; close or remove it",
                          path, sheet->grid.open_quote_line);
    return sheet->grid.row_count ||
           FAIL_INPUT(context, "%s is empty; it needs a header and rows of data", path);
}

// Whether the comma after this cell could be within a number.
static bool may_join(const GridRow *row, int cell, DecimalMark mark) {
    const char *whole = row->cells[cell], *rest = row->cells[cell + 1];
    whole += *whole == '-' || *whole == '+';
    size_t before = strspn(whole, DIGITS), after = strspn(rest, DIGITS);
    double number;
    if (!before || whole[before] || !after || !text_to_number(rest, &number))
        return false;
    return mark == MARK_ONLY_COMMA ? !strchr(rest, '.') : before <= 3 && after == 3;
}

// The most commas that could be within numbers, taken from one end. A number has one decimal comma,
// but may have several groups. `sum` tells one choice of as many from another.
static int count_joins(const GridRow *row, DecimalMark mark, int direction, long *sum) {
    int count = 0;
    for (int cell = direction > 0 ? 0 : row->filled - 2; cell >= 0 && cell + 1 < row->filled;
         cell += direction)
        if (may_join(row, cell, mark)) {
            count++;
            *sum += direction * cell;
            cell += mark == MARK_ONLY_COMMA ? direction : 0;
        }
    return count;
}

// Puts the numbers that commas split together again, if there is just one way to reach `width`.
// A cell's text follows the last one's, so the comma takes the place of that one's terminator.
static bool join_numbers(GridRow *row, int width, DecimalMark mark) {
    long difference = 0;
    int joins = count_joins(row, mark, 1, &difference), kept = 0;
    count_joins(row, mark, -1, &difference);
    if (difference || row->filled - joins > width || row->count - joins < width)
        return false;
    for (int cell = 0, open = 0; cell < row->count; cell++) {
        const char *text = row->cells[cell];
        bool continues = open;
        open = cell + 1 < row->filled && !(continues && mark == MARK_ONLY_COMMA) &&
               may_join(row, cell, mark);
        if (continues)
            ((char *)text)[-1] = ',';
        else
            row->cells[kept++] = text;
    }
    row->count -= joins;
    row->filled -= joins;
    return true;
}

bool sheet_fit_row(Context *context, const Sheet *sheet, GridRow *row, int width, char delimiter,
                   const TextRules *rules) {
    bool too_few = delimiter == ' ' && row->count < width;
    if ((row->filled <= width && !too_few) ||
        (delimiter == ',' && rules->mark && join_numbers(row, width, rules->mark)))
        return true;
    const char *remedy =
        too_few            ? "between spaces an empty cell cannot be seen, so write NaN in it"
        : delimiter != ',' ? "name every column, and quote text that holds the separator"
        : rules->mark      ? "even with `decimal` it is ambiguous which commas are within numbers; "
                             "save the file with semicolons or tabs, or name every column"
                           : "it is ambiguous whether 1,234 is one number or two. If a comma is "
                             "also the decimal mark, write `recording: {decimal: comma}` in the "
                             "scene, and if it groups thousands, `decimal: point`; otherwise name "
                             "every column";
    return FAIL_INPUT(context, "%s:%d: this row has %d cells, but the header on line %d has %d; %s",
                      sheet->path, row->line, row->filled, sheet->header_line, width, remedy);
}

static DecimalMark find_decimal_mark(const Sheet *sheet, char delimiter) {
    bool has_point = false;
    for (const GridRow *row = sheet->rows; row < sheet->rows + sheet->row_count; row++)
        for (int i = 0; i < row->filled; i++) {
            DecimalMark mark = cell_decimal_mark(row->cells[i]);
            if (mark != MARK_UNKNOWN)
                return mark;
            has_point |= strchr(row->cells[i], '.') != NULL;
        }
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    return delimiter == ';' && !has_point ? MARK_COMMA : MARK_UNKNOWN;
}

bool sheet_settle_rows(Context *context, Sheet *sheet, char delimiter, const TextRules *rules) {
    sheet->mark = rules->mark ? rules->mark : find_decimal_mark(sheet, delimiter);
    return sheet->row_count ||
           FAIL_INPUT(context, "%s:%d: no rows of data follow the header; export the file again",
                      sheet->path, sheet->header_line);
}
