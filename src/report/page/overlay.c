// What `view` makes of its recordings: their names, and which are ghosts.
#include <string.h>

#include "model/signal.h"
#include "report/page/page.h"

enum { MOST_LAYERS = 64 };

const char *file_name(const char *path) {
    const char *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "recording";
}

// 2 for a prediction; 1 for what has the whole state, as a simulation does; 0 for a measurement.
static int rank_of(const Signals *signals, const Recording *recording) {
    if (recording_column(recording, "predicted"))
        return 2;
    for (const Signal *signal = signals->items; signal < signals->items + signals->count; signal++)
        if (!signal_is_input(signal) && !recording_column(recording, signal->columns[0]))
            return 0;
    return 1;
}

// Files of one name in different folders keep their paths.
static const char *name_of(const Recording *const *recordings, int count, int index) {
    const char *path = recordings[index]->path;
    for (int other = 0; path && other < count; other++)
        if (other != index && strcmp(file_name(path), file_name(recordings[other]->path)) == 0)
            return path;
    return file_name(path);
}

char *page_of_recordings(Context *context, const Scene *scene, const Recording *const *recordings,
                         const char *const *labels, int count) {
    if (count > MOST_LAYERS) {
        (void)FAIL_INPUT(context,
                         "%d recordings are more than the %d that a page can overlay; give fewer",
                         count, MOST_LAYERS);
        return NULL;
    }
    Arena arena = {0};
    Signals signals;
    Overlay layers[MOST_LAYERS];
    size_t total = 0;
    for (int r = 0; r < count; r++)
        total += (size_t)recordings[r]->trajectory_count;
    Clip *clips = ARENA_TAKE(&arena, Clip, total);
    Programme programme = {scene, layers, clips, count, 0, true};
    bool ready = (clips && scene_signals(&arena, scene, &signals)) || FAIL_MEMORY(context);
    int solid = 0;
    for (int r = 1; ready && r < count; r++)
        solid = rank_of(&signals, recordings[r]) > rank_of(&signals, recordings[solid]) ? r : solid;
    for (int r = 0; ready && r < count; r++) {
        const Recording *own = recordings[r];
        layers[r] =
            (Overlay){labels && labels[r] ? labels[r] : name_of(recordings, count, r), r != solid};
        for (int k = 0; k < own->trajectory_count; k++)
            clips[programme.clip_count++] = (Clip){
                own, &own->trajectories[k], own->labelled ? own->trajectories[k].label : NULL, r};
    }
    char *html = ready ? page_create(context, &programme, NULL) : NULL;
    arena_free(&arena);
    return html;
}
