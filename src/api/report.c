// Pages, pictures and video.
#include <fnmatch.h>
#include <string.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"
#include "fit/history.h"
#include "format/output_file.h"
#include "report/page/page.h"
#include "report/render/render.h"
#include "report/verdict/verdict.h"

static const double LOWEST_RATE = 0.01, HIGHEST_RATE = 1000; // frames a second
enum { MOST_EXPOSURES = 100 };

vv_status vv_view(vv_context *context, const vv_scene *scene, vv_recording *const *recordings,
                  size_t count, const vv_view_options *options, char **html) {
    Context *call = call_begin(context);
    vv_view_options chosen = VV_VIEW_DEFAULTS;
    if (!RESULT(call, html) || !GIVEN(call, scene) || !call_take_options(call, &chosen, options))
        return call_end(call, false);
    Arena arena = {0};
    const Recording **data = recordings_take(call, &arena, recordings, count);
    if (data)
        *html = page_of_recordings(call, scene->scene, data, chosen.labels, (int)count);
    arena_free(&arena);
    return call_end(call, *html);
}

// The scene as it stood before the held-out runs joined the fit; NULL when there were none.
static bool make_held_scene(Context *context, Arena *arena, const vv_fit *handle,
                            vv_scene **scene) {
    Fit held = *handle->fit;
    if (!held.history->held_values)
        return true;
    held.variants = held.variants ? &held.history->held_variants : NULL;
    held.weights = held.weights ? held.history->held_weights : NULL;
    if (!(held.values = ARENA_TAKE(arena, FittedValue, held.value_count)))
        return FAIL_MEMORY(context);
    for (int i = 0; i < held.value_count; i++) {
        held.values[i] = handle->fit->values[i];
        held.values[i].value = held.history->held_values[i];
    }
    return scene_make_fitted(context, handle->source, &held, scene);
}

vv_status vv_fit_report(vv_context *context, const vv_fit *fit, vv_recording *const *recordings,
                        size_t count, char **html) {
    Context *call = call_begin(context);
    if (!RESULT(call, html) || !GIVEN(call, fit))
        return call_end(call, false);
    Arena arena = {0};
    vv_scene *fitted = NULL, *held = NULL;
    const Recording **data = recordings_take(call, &arena, recordings, count);
    if (data && scene_make_fitted(call, fit->source, fit->fit, &fitted) &&
        make_held_scene(call, &arena, fit, &held)) {
        Case judged = {fit->fit, fit->source->scene, held ? held->scene : NULL, fitted->scene,
                       data,     (int)count};
        *html = verdict_page(call, &judged, describe_fit(fit));
    }
    vv_scene_free(fitted);
    vv_scene_free(held);
    arena_free(&arena);
    return call_end(call, *html);
}

// `-o *.csv` would otherwise overwrite the first recording.
static bool check_page_name(Context *context, const char *path) {
    const char *others = "*.@(y?(a)ml|json|csv|tsv|trc|np[yz]|obj|stl|ply|gl@(tf|b)|mp4|png)";
    return fnmatch(others, path, FNM_EXTMATCH | FNM_CASEFOLD) != 0 ||
           FAIL_INPUT(context, "%s is not the name of a web page; end it in .html", path);
}

vv_status vv_page_write(vv_context *context, const char *html, const char *path) {
    Context *call = call_begin(context);
    return call_end(
        call, GIVEN(call, path) && check_page_name(call, path) &&
                  (html ? output_write(call, path, html, strlen(html)) : output_check(call, path)));
}

static bool take_render_options(Context *context, const vv_render_options *given,
                                RenderOptions *options) {
    vv_render_options own = VV_RENDER_DEFAULTS;
    if (!call_take_options(context, &own, given) ||
        (own.rate != 0 &&
         !call_check_range(context, "the rate", own.rate, LOWEST_RATE, HIGHEST_RATE)) ||
        !call_check_range(context, "the duration", own.duration, 0, INFINITY) ||
        !call_check_range(context, "the size's width", (double)own.width, 0, LONGEST_SIDE) ||
        !call_check_range(context, "the size's height", (double)own.height, 0, LONGEST_SIDE) ||
        !call_check_range(context, "the count of exposures", (double)own.exposures, 0,
                          MOST_EXPOSURES))
        return false;
    *options = (RenderOptions){own.format,     own.image,       own.rate,          own.duration,
                               (int)own.width, (int)own.height, (int)own.exposures};
    return true;
}

vv_status vv_render(vv_context *context, const vv_scene *scene, const vv_recording *recording,
                    const char *path, const vv_render_options *options, char **json) {
    Context *call = call_begin(context);
    RenderOptions inner;
    if (json)
        *json = NULL;
    if (!GIVEN(call, scene) || !GIVEN(call, recording) || !GIVEN(call, path) ||
        !take_render_options(call, options, &inner))
        return call_end(call, false);
    json_t *description = render_recording(call, scene->scene, recording->recording, &inner, path);
    bool done = description && (!json || json_hand_over(call, json_incref(description), json));
    json_decref(description);
    return call_end(call, done);
}
