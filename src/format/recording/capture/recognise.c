// Chooses the layout of a text file.
#include <string.h>

#include "format/recording/capture/capture.h"

enum { MOST_HEADER_ROWS = 200 };

static const CaptureLayout *const CAPTURE_LAYOUTS[] = {&LAYOUT_VICON,
                                                       &LAYOUT_QUALISYS,
                                                       &LAYOUT_MOTIVE,
                                                       &LAYOUT_DEEPLABCUT,
                                                       &LAYOUT_TRC,
                                                       &LAYOUT_TRACKER,
                                                       NULL};

// A spreadsheet may have saved the export again, with any of these.
static const char DELIMITERS[] = "\t;,";

static const CaptureLayout *find_layout(const Grid *grid, size_t *header) {
    for (*header = 0; *header < grid->row_count && *header < MOST_HEADER_ROWS; ++*header)
        for (const CaptureLayout *const *layout = CAPTURE_LAYOUTS; *layout; layout++)
            if ((*layout)->recognise(grid->rows, &grid->rows[*header]))
                return *layout;
    return NULL;
}

bool sheet_from_text(Context *context, const FileBytes *file, const TextRules *rules,
                     Sheet *sheet) {
    const CaptureLayout *layout = NULL;
    Capture capture = {.context = context, .sheet = sheet, .rules = rules};
    size_t size = grid_sample_size(file), header = 0;
    for (const char *delimiter = DELIMITERS; *delimiter && !layout; delimiter++) {
        if (!memchr(file->bytes, *delimiter, size))
            continue;
        Grid sample;
        bool parsed = grid_parse(file->bytes, size, capture.delimiter = *delimiter, &sample);
        layout = parsed ? find_layout(&sample, &header) : NULL;
        grid_free(&sample);
        if (!parsed)
            return FAIL_MEMORY(context);
    }
    if (!layout)
        return sheet_from_plain_text(context, file, rules, sheet);
    if (!sheet_parse(context, file, capture.delimiter, sheet))
        return false;
    capture.first = sheet->grid.rows;
    capture.header = capture.first + header;
    capture.end = capture.first + sheet->grid.row_count;
    sheet->header_line = capture.header->line;
    sheet->provenance.format = layout->name;
    bool read = layout->read(&capture);
    capture_free(&capture);
    return read && sheet_finish(context, sheet);
}
