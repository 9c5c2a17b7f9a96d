#include "format/recording/grid.h"

#include <csv.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "format/recording/encoding.h"

enum { READ_SIZE = 1 << 16, MOST_FILE_BYTES = 2000000000 };
enum { SAMPLE_BYTES = 1 << 16, SAMPLE_LINES = 200, FEWEST_SAMPLE_LINES = 20 };

static bool read_stream(Context *context, FILE *stream, FileBytes *file) {
    struct stat status;
    size_t capacity = 0, stated = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    while (stated <= MOST_FILE_BYTES && file->size <= MOST_FILE_BYTES) {
        if (feof(stream))
            return true;
        if (!ARRAY_RESERVE(file->bytes, capacity, file->size + READ_SIZE))
            return FAIL_MEMORY(context);
        file->size += fread(file->bytes + file->size, 1, READ_SIZE, stream);
        if (ferror(stream))
            return FAIL_INPUT(context, "%s cannot be read (%s); give a CSV or npz file", file->path,
                              strerror(errno));
    }
    return FAIL_INPUT(context, "%s is larger than 2 GB; split it by trajectory", file->path);
}

static bool decode_utf16(Context *context, FileBytes *file) {
    size_t capacity = file->size / 2 * 3;
    char *text = malloc(capacity);
    if (!text)
        return FAIL_MEMORY(context);
    bool converted = encoding_convert("UTF-16", file->bytes, file->size, "UTF-8", text, &capacity);
    free(file->bytes);
    file->bytes = text;
    file->size = capacity;
    return converted ||
           FAIL_INPUT(context, "%s is damaged UTF-16 text; save it again as UTF-8", file->path);
}

bool file_bytes_read(Context *context, const char *path, FileBytes *file) {
    *file = (FileBytes){.path = path};
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FAIL_INPUT(context, "%s cannot be opened (%s); check the path", path,
                          strerror(errno));
    bool read = read_stream(context, stream, file);
    fclose(stream);
    if (read && file->size >= 2 &&
        (memcmp(file->bytes, "\xff\xfe", 2) == 0 || memcmp(file->bytes, "\xfe\xff", 2) == 0))
        return decode_utf16(context, file);
    return read;
}

size_t grid_sample_size(const FileBytes *file) {
    size_t size = 0;
    for (int lines = 0; size < file->size && lines < SAMPLE_LINES; size++) {
        bool ends_line = file->bytes[size] == '\n' || file->bytes[size] == '\r';
        lines += file->bytes[size] == '\n';
        if (ends_line && size > SAMPLE_BYTES && (lines > FEWEST_SAMPLE_LINES || lines == 0))
            break;
    }
    return size;
}

typedef struct {
    Grid *grid;
    size_t row_capacity, cell_count, cell_capacity;
    char *end;       // of the text so far
    GridRow row;     // the one being read; its `cells` are set last, as that array moves
    int line;        // reached so far
    bool after_cr;   // so that a line feed ends no further line
    bool skip_empty; // unquoted empty cells lie within a run of spaces
    bool failed;
} GridBuilder;

static size_t padding_size(const char *text, size_t size, bool at_end) {
    if (size >= 1 && strchr(" \t\r\n", text[at_end ? size - 1 : 0]))
        return 1;
    bool no_break_space = size >= 2 && memcmp(text + (at_end ? size - 2 : 0), "\xc2\xa0", 2) == 0;
    return no_break_space ? 2 : 0;
}

static void add_cell(void *bytes, size_t size, void *state) {
    GridBuilder *builder = state;
    if (builder->failed || (!bytes && builder->skip_empty))
        return;
    if (!ARRAY_RESERVE(builder->grid->cells, builder->cell_capacity, builder->cell_count + 1)) {
        builder->failed = true;
        return;
    }
    const char *text = bytes ? bytes : "";
    for (const char *at = text; (at = memchr(at, '\n', size - (size_t)(at - text))); at++)
        builder->line++;
    for (size_t padding; (padding = padding_size(text, size, false)); size -= padding)
        text += padding;
    for (size_t padding; (padding = padding_size(text, size, true));)
        size -= padding;

    builder->grid->cells[builder->cell_count++] = memcpy(builder->end, text, size);
    builder->end[size] = '\0';
    builder->end += size + 1;
    builder->after_cr = false;
    builder->row.count++;
    if (size)
        builder->row.filled = builder->row.count;
}

static void end_row(int terminator, void *state) {
    GridBuilder *builder = state;
    Grid *grid = builder->grid;
    if (builder->row.count) {
        if (ARRAY_RESERVE(grid->rows, builder->row_capacity, grid->row_count + 1))
            grid->rows[grid->row_count++] = builder->row;
        else
            builder->failed = true;
    }
    builder->line += !(terminator == '\n' && builder->after_cr);
    builder->after_cr = terminator == '\r';
    builder->row = (GridRow){.line = builder->line};
}

bool grid_parse(const char *bytes, size_t size, char delimiter, Grid *grid) {
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        bytes += 3;
        size -= 3;
    }
    *grid = (Grid){.text = malloc(size + 2)}; // a cell's terminator takes its separator's place
    struct csv_parser parser;
    if (!grid->text || csv_init(&parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL) != 0)
        return false;
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, READ_SIZE);
    GridBuilder builder = {
        .grid = grid, .end = grid->text, .row.line = 1, .line = 1, .skip_empty = delimiter == ' '};
    bool parsed = csv_parse(&parser, bytes, size, add_cell, end_row, &builder) == size;
    csv_set_opts(&parser, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI);
    if (parsed && csv_fini(&parser, add_cell, end_row, &builder) != 0)
        grid->open_quote_line = builder.line;
    csv_free(&parser);
    if (!parsed || builder.failed)
        return false;

    const char **cells = grid->cells;
    for (size_t i = 0; i < grid->row_count; cells += grid->rows[i++].count)
        grid->rows[i].cells = cells;
    return true;
}

void grid_free(Grid *grid) {
    free(grid->rows);
    free(grid->text);
    free(grid->cells);
    *grid = (Grid){0};
}
