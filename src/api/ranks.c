#include <limits.h>

#include "api/call.h"
#include "api/handles.h"
#include "fit/share.h"

vv_status vv_context_join(vv_context *context, const vv_ranks *ranks) {
    Context *call = call_begin(context);
    vv_ranks chosen = VV_RANKS_DEFAULTS;
    if (!call || !call_take_options(call, &chosen, ranks) ||
        !call_check_positive(call, "the number of ranks", chosen.count, INT_MAX) ||
        !call_check_range(call, "the rank", chosen.rank, 0, chosen.count - 1) ||
        (chosen.count > 1 && !(GIVEN(call, chosen.gather) && GIVEN(call, chosen.quit))))
        return call_end(call, false);
    context->ranks = (Ranks){chosen.rank, chosen.count, chosen.gather, chosen.quit, chosen.self};
    return call_end(call, true);
}

vv_status vv_recording_keep_share(vv_context *context, vv_recording *recording,
                                  const vv_scene *scene, size_t earlier) {
    Context *call = call_begin(context);
    if (!GIVEN(call, recording) || !GIVEN(call, scene) ||
        !call_check_range(call, "the number of earlier trajectories", (double)earlier, 0,
                          INT_MAX - recording->recording->trajectory_count))
        return call_end(call, false);
    // While there are fewer trajectories than ranks, those may as well share their windows out.
    int count = context->ranks.count, seen = (int)earlier + recording->recording->trajectory_count;
    if (count < 2 || seen < count || recording->recording->is_share || !can_share_out(scene->scene))
        return call_end(call, true);
    Recording *share = recording_share(&context->ranks, recording->recording, (int)earlier);
    if (share) {
        recording_free(recording->recording);
        recording->recording = share;
    }
    return call_end(call, share || FAIL_MEMORY(call));
}
