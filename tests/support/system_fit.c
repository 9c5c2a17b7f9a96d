#include "support/system_fit.h"

#include "support/fitting.h"

Chunks draw_system(Arena *arena, const System *system, int count) {
    return (Chunks){draw_chunks(arena, system, count, 1),
                    draw_chunks(arena, system, CHECK_CHUNKS, 2), count};
}

static double check_error(Arena *arena, const System *system, const Chunks *chunks,
                          const Fitted *fitted) {
    enum { ROWS = CHECK_CHUNKS * CHUNK_ROWS };
    write_chunks(system, chunks->check, CHECK_CHUNKS, 1, 0, "check.csv");
    vv_recording *prediction = predict_file(fitted, "check.csv", INFINITY);
    double *cells = ARENA_TAKE(arena, double, ROWS * system->column_count);
    for (int c = 0; c < system->column_count; c++) {
        const double *column = vv_recording_column(prediction, system->columns[c]);
        for (int row = 0; row < ROWS; row++)
            cells[row * system->column_count + c] = column[row];
    }
    vv_recording_free(prediction);
    return chunk_error(system, cells, chunks->check, CHECK_CHUNKS);
}

SystemFit fit_system(Arena *arena, const System *system, const Chunks *chunks, double noise,
                     double seconds) {
    write_chunks(system, chunks->train, chunks->count, CHUNK_ROWS, noise, "train.csv");
    Fitted fitted = fit_within(
        seconds, arena_format(arena, SOURCE_FOLDER "/examples/systems/%s.yaml", system->scene),
        "train.csv");
    SystemFit result = {fitted.seconds, check_error(arena, system, chunks, &fitted),
                        .undetermined = ""};
    for (const Constant *constant = system->constants;
         constant < system->constants + system->constant_count; constant++) {
        vv_parameter found = fitted_parameter(&fitted, constant->name);
        double off =
            fabs(found.value - constant->value) / (constant->kind == RATIO ? constant->value : 1);
        if (!found.determined)
            result.undetermined = arena_format(arena, "%s %s", result.undetermined, constant->name);
        else if (!(off <= result.worst[constant->kind]))
            result.worst[constant->kind] = off;
    }
    fitted_free(&fitted);
    return result;
}
