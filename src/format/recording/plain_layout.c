// The layout of an ordinary CSV file: perhaps a title, then a header, perhaps a row of units, and
// data. It finds the separator and the header.
#include <string.h>

#include "format/recording/sheet.h"
#include "format/recording/units.h"

enum { MOST_HEADER_ROWS = 200, ROWS_AHEAD = 5 };

// In order of preference: a comma may also be a decimal mark, and a space part of a name.
static const char DELIMITERS[] = "\t;,| ";

static bool is_value(const char *text) {
    double number;
    Clock clock;
    CellKind kind = cell_number(text, MARK_UNKNOWN, &number);
    return kind == CELL_NUMBER || kind == CELL_AMBIGUOUS || cell_clock(text, &clock);
}

static int count_values(const GridRow *row) {
    int count = 0;
    for (int i = 0; i < row->filled; i++)
        count += is_value(row->cells[i]);
    return count;
}

static bool same_cells(const GridRow *a, const GridRow *b) {
    bool same = a->filled == b->filled;
    for (int i = 0; same && i < a->filled; i++)
        same = strcmp(a->cells[i], b->cells[i]) == 0;
    return same;
}

// A comment, unless it is a label such as #3 or a spreadsheet's #N/A in a row of the usual width.
static bool is_comment(const GridRow *row, int width) {
    const char *first = row->cells[0];
    return *first == '#' && (row->count != width || strchr(" #", first[1]));
}

// A unit in a cell of its own, with or without brackets; NULL when memory runs out.
static const char *bare_unit(Arena *arena, const char *text) {
    int length = (int)strlen(text);
    bool bracketed = length >= 2 && strchr("([", *text);
    return bracketed ? arena_format(arena, "%.*s", length - 2, text + 1) : text;
}

static bool is_unit_row(Arena *arena, const GridRow *row) {
    int units = 0, others = 0;
    for (int i = 0; i < row->filled; i++) {
        const char *unit = bare_unit(arena, row->cells[i]);
        bool known = unit && unit_parse(unit).quantity != QUANTITY_NONE;
        units += known;
        others += !known && *row->cells[i] && strcmp(row->cells[i], "-") != 0;
    }
    return (units > others || !others) && count_values(row) == 0;
}

// Reads a row as a header. NumPy writes it behind "# ". False: out of memory.
static bool read_header(Arena *arena, const GridRow *row, char delimiter, SheetColumn **columns,
                        int *count) {
    *columns = ARENA_NEW(arena, SheetColumn, row->count);
    *count = 0;
    if (!*columns)
        return false;
    for (int i = 0; i < row->count; i++) {
        const char *header = cell_unguarded(row->cells[i]);
        if (i == 0)
            header += strspn(header, "#% ");
        if (delimiter == ' ' && !*header && *row->cells[i])
            continue;
        if (delimiter == ' ' && *count && *header && strchr("([", *header))
            header = arena_format(arena, "%s %s", (*columns)[--*count].header, header);
        SheetColumn *column = &(*columns)[*count];
        *column = (SheetColumn){.header = header, .cell = (*count)++};
        if (!header || !header_split(arena, header, &column->name, &column->unit))
            return false;
    }
    return true;
}

static bool is_known_name(const char *name) {
    return !strchr(name, ' ') && (name_is_time(name) || strcasecmp(name, "trajectory") == 0 ||
                                  name_is_state(name) || name_is_input(name));
}

typedef struct {
    size_t row;
    int width;
    int evidence; // one each for: it could be a header, it has a known name, the data are as wide
} Header;

static bool data_have_width(const Grid *grid, size_t header, int names, int width) {
    size_t rows = 0;
    for (size_t i = header + 1; i < grid->row_count && rows < ROWS_AHEAD; i++) {
        const GridRow *row = &grid->rows[i];
        if (!row->filled || is_comment(row, width))
            continue;
        if (row->count < names || row->filled > width)
            return false;
        rows++;
    }
    return rows > 0;
}

static Header judge_header(Arena *arena, const Grid *grid, size_t index, char delimiter) {
    const GridRow *row = &grid->rows[index];
    Header header = {.row = index};
    SheetColumn *columns;
    int values = count_values(row), named = 0, last_named = 0;
    if (2 * values >= row->filled || !read_header(arena, row, delimiter, &columns, &header.width))
        return header;
    bool known = false;
    for (int i = 0; i < header.width; i++) {
        known |= is_known_name(columns[i].name);
        named += *columns[i].header != '\0';
        last_named = *columns[i].header ? i + 1 : last_named;
    }
    bool fits =
        data_have_width(grid, index, last_named, header.width) && (named > 1 || header.width == 1);
    if (known || (values == 0 && !is_unit_row(arena, row)))
        header.evidence = 1 + known + fits;
    return header;
}

// The best row before the data begin; of equals, the last.
static Header find_header(Arena *arena, const Grid *grid, char delimiter) {
    Header best = {0};
    int rows_of_values = 0;
    for (size_t i = 0; i < grid->row_count && i < MOST_HEADER_ROWS; i++) {
        ArenaMark mark = arena_mark(arena);
        Header header = judge_header(arena, grid, i, delimiter);
        arena_release(arena, mark);
        if (best.evidence && same_cells(&grid->rows[i], &grid->rows[best.row]))
            continue;
        if (header.evidence > best.evidence ||
            (header.evidence && header.evidence == best.evidence && !rows_of_values)) {
            best = header;
            rows_of_values = 0;
        } else {
            rows_of_values += count_values(&grid->rows[i]) > 0;
        }
        if (best.evidence == 3 && rows_of_values)
            break;
    }
    return best;
}

// How well a delimiter explains the start of a file: by the values that it finds under a header.
static long judge_delimiter(Arena *arena, const Grid *sample, char delimiter) {
    Header header = find_header(arena, sample, delimiter);
    long values = 0;
    for (size_t i = header.row + 1; i < sample->row_count; i++)
        if (sample->rows[i].filled <= header.width)
            values += count_values(&sample->rows[i]);
    bool splits = header.evidence && header.width > 1;
    // Words in a text cell are not columns, so spaces must also give every row the same width.
    bool plausible = splits && (delimiter != ' ' || header.evidence > 1);
    return plausible ? (values + 1) * header.evidence * header.evidence : values > 0;
}

static bool choose_delimiter(Arena *arena, const FileBytes *file, char *delimiter) {
    size_t size = grid_sample_size(file);
    long best = 0;
    *delimiter = ',';
    for (const char *candidate = DELIMITERS; *candidate; candidate++) {
        if (*candidate != ',' && !memchr(file->bytes, *candidate, size))
            continue;
        Grid sample;
        bool parsed = grid_parse(file->bytes, size, *candidate, &sample);
        long merit = parsed ? judge_delimiter(arena, &sample, *candidate) : 0;
        grid_free(&sample);
        if (!parsed)
            return false;
        if (merit > best) {
            best = merit;
            *delimiter = *candidate;
        }
    }
    return true;
}

// Moves the rows of data together. Empty rows among them stay: without a time column, each is a
// frame in which nothing was measured.
static bool collect_rows(Context *context, Sheet *sheet, size_t header, char delimiter,
                         const TextRules *rules) {
    GridRow *rows = sheet->grid.rows + header + 1;
    size_t count = 0;
    int named = sheet->column_count, first_short_line = 0;
    while (named && !*sheet->columns[named - 1].header)
        named--;
    for (GridRow *row = rows; row < sheet->grid.rows + sheet->grid.row_count; row++) {
        if (is_comment(row, sheet->column_count) || same_cells(row, &sheet->grid.rows[header]) ||
            (!count && !row->filled))
            continue;
        if (!sheet_fit_row(context, sheet, row, sheet->column_count, delimiter, rules))
            return false;
        if (!count && is_unit_row(&sheet->arena, row)) {
            for (int i = 0; i < row->filled; i++)
                if (*row->cells[i])
                    sheet->columns[i].unit = bare_unit(&sheet->arena, row->cells[i]);
            continue;
        }
        if (row->filled && row->count < named && !first_short_line)
            first_short_line = row->line;
        rows[count++] = *row;
        if (row->filled)
            sheet->row_count = count;
    }
    sheet->rows = rows;
    if (first_short_line)
        context_warn(context,
                     "%s:%d: this row has fewer cells than the header; the last columns of such "
                     "rows count as not measured",
                     sheet->path, first_short_line);
    return sheet_settle_rows(context, sheet, delimiter, rules);
}

bool sheet_read_table(Context *context, size_t header, char delimiter, const TextRules *rules,
                      Sheet *sheet) {
    sheet->header_line = sheet->grid.rows[header].line;
    if (!read_header(&sheet->arena, &sheet->grid.rows[header], delimiter, &sheet->columns,
                     &sheet->column_count))
        return FAIL_MEMORY(context);
    return collect_rows(context, sheet, header, delimiter, rules);
}

bool sheet_from_plain_text(Context *context, const FileBytes *file, const TextRules *rules,
                           Sheet *sheet) {
    char delimiter = ',';
    if (!memchr(file->bytes, '\0', file->size) &&
        !choose_delimiter(&sheet->arena, file, &delimiter))
        return FAIL_MEMORY(context);
    if (!sheet_parse(context, file, delimiter, sheet))
        return false;
    Header header = find_header(&sheet->arena, &sheet->grid, delimiter);
    if (!header.evidence)
        return FAIL_INPUT(context,
                          "%s:%d: there is no header; add a line that names the columns, such as "
                          "t,ball.x,ball.y,ball.z",
                          sheet->path, sheet->grid.rows[0].line);
    return sheet_read_table(context, header.row, delimiter, rules, sheet) &&
           sheet_finish(context, sheet);
}
