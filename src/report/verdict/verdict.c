#include "report/verdict/verdict.h"

#include "fit/predict.h"
#include "report/page/page.h"
#include "report/verdict/episodes.h"

enum { BEFORE, AFTER };
enum { MEASURED_LAYER, FITTED_LAYER, LAYER_COUNT };

typedef struct {
    Context *context, quiet; // the fit has given its warnings already
    Arena arena;
    const Case *judged;
    Signals signals;
    Episodes episodes;
    double reach; // s
    Horizons horizons[2];
    Reel *reels;             // [recording]
    Recording **predictions; // [recording]: of its reel, by the fitted scene; or NULL
    json_t *rows, *failures; // each episode's errors; and why predictions are missing
} Hearing;

// A run that diverges is a finding of the report, and no failure of it.
static Recording *predict(Hearing *hearing, const Scene *scene, const Reel *reel,
                          const char *whose) {
    PredictOptions options = {.observe = hearing->episodes.observe};
    Recording *made = predict_recording(&hearing->quiet, scene, reel->measured, &options);
    if (!made) {
        const char *text = arena_format(&hearing->arena, "%s could not predict %s: %s", whose,
                                        file_name(reel->measured->path), hearing->quiet.message);
        json_push(&hearing->failures, text ? json_text(text) : NULL);
    }
    return made;
}

static void add_horizons(Hearing *hearing, const Reel *reel, const Recording *prediction,
                         int when) {
    double means[ERROR_KINDS];
    for (int k = 0; prediction && k < reel->measured->trajectory_count; k++)
        errors_add(hearing->judged->fitted, &hearing->signals, reel->measured, prediction, k,
                   hearing->reach, &hearing->horizons[when], means);
}

static void add_rows(Hearing *hearing, const Reel *reel, const Recording *prediction) {
    for (int k = 0; prediction && k < reel->measured->trajectory_count; k++) {
        double means[ERROR_KINDS];
        errors_add(hearing->judged->fitted, &hearing->signals, reel->measured, prediction, k,
                   hearing->reach, &(Horizons){0}, means);
        json_push(&hearing->rows, json_pack("{so so}", "label", json_text(reel->episodes[k]->label),
                                            "errors", json_finite_array(means, ERROR_KINDS)));
    }
}

// Held-out episodes are predicted by the scene as it stood before it had seen them.
static bool try_recording(Hearing *hearing, int index) {
    const Case *judged = hearing->judged;
    Reel *all = &hearing->reels[index], held = {0};
    bool has_held = hearing->episodes.any_held_out;
    bool done =
        reel_create(&hearing->arena, judged, &hearing->episodes, index, false, all) &&
        (!has_held || reel_create(&hearing->arena, judged, &hearing->episodes, index, true, &held));
    const Reel *tested = has_held ? &held : all;
    if (done && all->measured) {
        hearing->predictions[index] = predict(hearing, judged->fitted, all, "The fitted scene");
        add_rows(hearing, all, hearing->predictions[index]);
    }
    if (done && tested->measured) {
        Recording *before = predict(hearing, judged->guessed, tested, "The first guess");
        Recording *after = has_held ? predict(hearing, judged->held, tested, "The fit") : NULL;
        add_horizons(hearing, tested, before, BEFORE);
        add_horizons(hearing, tested, has_held ? after : hearing->predictions[index], AFTER);
        recording_free(before);
        recording_free(after);
    }
    recording_free(held.measured);
    return done || FAIL_MEMORY(hearing->context);
}

static json_t *describe_horizons(const Horizons *horizons) {
    json_t *kinds = json_array();
    for (int kind = 0; kind < ERROR_KINDS; kind++) {
        double means[HORIZON_BINS], sum = 0, count = 0;
        for (int bin = 0; bin < HORIZON_BINS; bin++) {
            double own = horizons->counts[kind][bin];
            means[bin] = own > 0 ? horizons->sums[kind][bin] / own : NAN;
            sum += horizons->sums[kind][bin];
            count += own;
        }
        json_push(&kinds, json_pack("{so so}", "curve", json_finite_array(means, HORIZON_BINS),
                                    "mean", json_finite(count > 0 ? sum / count : NAN)));
    }
    return kinds;
}

static json_t *describe_history(const History *history) {
    json_t *losses = json_array(), *histograms = json_array(), *correlations = json_array();
    for (const Milestone *own = history->milestones;
         own < history->milestones + history->milestone_count; own++)
        json_push(&losses,
                  json_finite_array((double[]){own->iteration, own->loss, own->window}, 3));
    for (const Histogram *own = history->histograms;
         own < history->histograms + history->histogram_count; own++)
        json_push(&histograms, json_pack("{so so}", "name", json_text(own->name), "counts",
                                         json_finite_array(own->counts, RESIDUAL_BINS)));
    for (int k = 0; k < history->correlated; k++)
        json_push(&correlations, json_finite_array(history->correlations[k], history->correlated));
    return json_pack("{so so so si so}", "losses", losses, "search",
                     json_finite_array(history->search_errors, history->search_rounds),
                     "histograms", histograms, "binsToADeviation", RESIDUAL_BINS_TO_A_DEVIATION,
                     "correlations", correlations);
}

// Scripts would sort an object's keys that look like numbers, so the names are listed too.
static json_t *describe_hearing(const Hearing *hearing, json_t *description) {
    const Case *judged = hearing->judged;
    const Episodes *episodes = &hearing->episodes;
    json_t *files = json_array(), *names = json_array();
    int held = 0;
    for (int k = 0; k < episodes->count; k++)
        held += episodes->items[k].stretch.held_out;
    for (int r = 0; r < judged->recording_count; r++)
        json_push(&files, json_text(file_name(judged->recordings[r]->path)));
    for (int k = 0; k < judged->fit->value_count; k++)
        json_push(&names, json_text(judged->fit->values[k].name));
    return json_pack("{sO so so so so s{si si si sf sf so so sO sO}}", "fit", description, "names",
                     names, "files", files, "history", describe_history(judged->fit->history),
                     "energies", describe_energies(judged), "trial", "count", episodes->count,
                     "total", episodes->total, "heldOut", held, "observe", episodes->observe,
                     "reach", hearing->reach, "before",
                     describe_horizons(&hearing->horizons[BEFORE]), "after",
                     describe_horizons(&hearing->horizons[AFTER]), "episodes", hearing->rows,
                     "failures", hearing->failures);
}

static char *make_page(Hearing *hearing, json_t *description) {
    const Case *judged = hearing->judged;
    const Overlay layers[LAYER_COUNT] = {
        {judged->recording_count == 1 ? file_name(judged->recordings[0]->path) : "measured", true},
        {"fitted prediction", false}};
    Clip *clips = ARENA_TAKE(&hearing->arena, Clip, LAYER_COUNT * hearing->episodes.count);
    Programme programme = {judged->fitted, layers, clips, LAYER_COUNT, 0, false};
    for (int layer = 0; clips && layer < LAYER_COUNT; layer++)
        for (int r = 0; r < judged->recording_count; r++) {
            const Reel *reel = &hearing->reels[r];
            const Recording *own = layer == FITTED_LAYER ? hearing->predictions[r] : reel->measured;
            for (int k = 0; own && k < own->trajectory_count; k++)
                clips[programme.clip_count++] =
                    (Clip){own, &own->trajectories[k], reel->episodes[k]->label, layer};
        }
    json_t *verdict = clips ? describe_hearing(hearing, description) : NULL;
    return verdict || FAIL_MEMORY(hearing->context)
               ? page_create(hearing->context, &programme, verdict)
               : NULL;
}

char *verdict_page(Context *context, const Case *judged, json_t *description) {
    Hearing hearing = {context,
                       {.threads = context->threads, .seed = context->seed, .stop = context->stop},
                       .judged = judged,
                       .rows = json_array(),
                       .failures = json_array()};
    hearing.reels = ARENA_NEW(&hearing.arena, Reel, judged->recording_count);
    hearing.predictions = ARENA_NEW(&hearing.arena, Recording *, judged->recording_count);
    bool allocated = hearing.reels && hearing.predictions;
    bool done = ((allocated && scene_signals(&hearing.arena, judged->fitted, &hearing.signals)) ||
                 FAIL_MEMORY(context)) &&
                episodes_choose(context, &hearing.arena, judged, &hearing.episodes);
    hearing.reach = larger(hearing.episodes.duration - hearing.episodes.observe, 1e-9);
    for (int r = 0; done && r < judged->recording_count; r++) {
        context_progress(context, "writing the report", (double)r / judged->recording_count);
        done = try_recording(&hearing, r) && !is_halted(context->stop);
    }
    char *html = done ? make_page(&hearing, description) : NULL;
    for (int r = 0; allocated && r < judged->recording_count; r++) {
        recording_free(hearing.reels[r].measured);
        recording_free(hearing.predictions[r]);
    }
    json_decref(description);
    json_decref(hearing.rows);
    json_decref(hearing.failures);
    arena_free(&hearing.arena);
    return html;
}
