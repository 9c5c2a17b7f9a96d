// DeepLabCut, and the trackers that write its layout. `individuals` is there for several animals,
// and triangulated files have z in place of the likelihood:
//   scorer      NET  NET  NET
//   individuals rat  rat  rat
//   bodyparts   nose nose nose
//   coords      x    y    likelihood
#include "format/recording/capture/capture.h"

// Under this, DeepLabCut's own plots leave a point out.
static const double USUAL_CUTOFF = 0.6;

static bool recognise(const GridRow *first, const GridRow *row) {
    return cell_is(row, 0, "coords") && row->filled > 2 && row_above_with(first, row, "bodyparts");
}

// `cell` is the likelihood of the point in the `count` cells before it.
static bool weigh_points(Capture *capture, int cell, int count, size_t *doubtful) {
    const double *likelihoods = capture_numbers(capture, cell);
    double cutoff = capture->rules->least_likelihood;
    for (size_t row = 0; likelihoods && row < capture->sheet->row_count; row++) {
        *doubtful += isnan(cutoff) && likelihoods[row] < USUAL_CUTOFF;
        if (likelihoods[row] < cutoff)
            capture_hide(capture, row, cell - count, count);
    }
    return likelihoods;
}

static bool read_deeplabcut(Capture *capture) {
    Sheet *sheet = capture->sheet;
    const GridRow *coords = capture->header;
    const GridRow *parts = row_above_with(capture->first, coords, "bodyparts");
    const GridRow *animals = row_above_with(capture->first, coords, "individuals");
    if (!capture_take_rows(capture, capture->header + 1, capture->end, coords->filled))
        return false;
    bool numbered = !isnan(header_number(sheet->rows, 0)); // labelled frames name their images
    if (!capture_add_time(capture, numbered ? 0 : -1, -1, NAN))
        return false;
    sheet->provenance.in_pixels = true;
    size_t doubtful = 0;
    for (int cell = 1, x = 1; cell < coords->filled; cell++) {
        const char *owner = grid_cell(parts, cell);
        if (!*owner)
            continue;
        if (animals && !cell_is(animals, cell, "single")) // points that belong to no animal
            owner = arena_format(&sheet->arena, "%s:%s", grid_cell(animals, cell), owner);
        if (!owner)
            return FAIL_MEMORY(capture->context);
        x = cell_is(coords, cell, "x") ? cell : x;
        sheet->provenance.in_pixels &= !cell_is(coords, cell, "z");
        if (!capture_add(capture, owner, coords->cells[cell], NULL, cell) ||
            (cell_is(coords, cell, "likelihood") &&
             !weigh_points(capture, cell, cell - x, &doubtful)))
            return false;
    }
    if (doubtful)
        context_warn(capture->context,
                     "%s: %zu points have a likelihood under %g, and are kept; `recording: "
                     "{likelihood: %g}` in the scene leaves them out",
                     sheet->path, doubtful, USUAL_CUTOFF, USUAL_CUTOFF);
    return true;
}

const CaptureLayout LAYOUT_DEEPLABCUT = {"DeepLabCut", recognise, read_deeplabcut};
