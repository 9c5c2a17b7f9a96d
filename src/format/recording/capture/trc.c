// Track Row Column files, of Cortex, OpenSim, Motive and others:
//   PathFileType 4 (X/Y/Z) NAME
//   DataRate CameraRate NumFrames NumMarkers Units ...
//   150      150        184       2          mm
//   Frame#   Time  hip       knee
//                  X1 Y1 Z1  X2 Y2 Z2
// The counts are not trusted: Cortex leaves its virtual markers out of them.
#include "format/recording/capture/capture.h"

static bool recognise(const GridRow *first, const GridRow *row) {
    return cell_starts_with(row, 0, "Frame") && cell_starts_with(row, 1, "Time") &&
           row_above_with(first, row, "DataRate");
}

static bool read_trc(Capture *capture) {
    const GridRow *names = capture->header;
    const GridRow *keys = row_above_with(capture->first, names, "DataRate");
    const GridRow *values = row_below(keys, names);
    const char *unit = grid_cell(values, find_cell(keys, "Units"));
    GridRow *data = capture->header + 1;
    while (data < capture->end && !*data->cells[0])
        data++;
    int markers = 0;
    for (int k = 2; k < names->filled; k++)
        markers += *names->cells[k] != '\0';
    // Names stand over their X, or in some writers' files side by side.
    bool spaced = names->filled > 2 + markers || markers < 2;
    if (!capture_take_rows(capture, data, capture->end,
                           spaced ? names->filled + 2 : 2 + 3 * markers) ||
        !capture_add_time(capture, 0, 1, header_number(values, find_cell(keys, "DataRate"))))
        return false;
    size_t zeros = 0;
    for (int k = 2; k < names->filled; k++) {
        int cell = spaced ? k : 2 + 3 * (k - 2);
        if (!*names->cells[k])
            continue;
        zeros += capture_hide_zeros(capture, cell);
        for (int axis = 0; axis < 3; axis++)
            if (!capture_add(capture, names->cells[k], AXIS_ENDINGS[axis], unit, cell + axis))
                return false;
    }
    if (zeros)
        context_warn(capture->context, "%s: %zu positions are exactly 0, 0, 0, and count as gaps",
                     capture->sheet->path, zeros);
    capture->sheet->provenance.usually_y_up = true;
    return true;
}

const CaptureLayout LAYOUT_TRC = {"TRC", recognise, read_trc};
