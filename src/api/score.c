#include "fit/score.h"

#include <stdlib.h>

#include "api/call.h"
#include "api/handles.h"
#include "api/json.h"

struct vv_score {
    Score *score;
    vv_error errors[];
};

static bool score_hand_over(Context *context, Score *score, vv_score **handle) {
    if (!score)
        return false;
    *handle = malloc(sizeof **handle + (size_t)score->error_count * sizeof(vv_error));
    if (!*handle) {
        score_free(score);
        return FAIL_MEMORY(context);
    }
    (*handle)->score = score;
    for (int i = 0; i < score->error_count; i++) {
        const ScoreError *error = &score->errors[i];
        (*handle)->errors[i] =
            (vv_error){error->name, error->position, error->rotation, error->angle};
    }
    return true;
}

vv_status vv_score_prediction(vv_context *context, const vv_recording *prediction,
                              const vv_recording *measured, vv_score **score) {
    Context *call = call_begin(context);
    if (!RESULT(call, score) || !GIVEN(call, prediction) || !GIVEN(call, measured))
        return call_end(call, false);
    Score *made = score_prediction(call, prediction->recording, measured->recording);
    return call_end(call, score_hand_over(call, made, score));
}

size_t vv_score_error_count(const vv_score *score) {
    return score ? (size_t)score->score->error_count : 0;
}

const vv_error *vv_score_error(const vv_score *score, size_t index) {
    return index < vv_score_error_count(score) ? &score->errors[index] : NULL;
}

static json_t *describe_score(const Score *score) {
    json_t *errors = json_object();
    for (int i = 0; i < score->error_count; i++) {
        const ScoreError *error = &score->errors[i];
        json_t *entry = json_object();
        json_put_known(&entry, "position", error->position);
        json_put_known(&entry, "rotation", error->rotation);
        json_put_known(&entry, "angle", error->angle);
        json_put(&errors, error->name, entry);
    }
    return json_pack("{so si sI}", "errors", errors, "trajectories", score->trajectories, "rows",
                     (json_int_t)score->rows);
}

vv_status vv_score_describe(vv_context *context, const vv_score *score, char **json) {
    Context *call = call_begin(context);
    return call_end(call, RESULT(call, json) && GIVEN(call, score) &&
                              json_hand_over(call, describe_score(score->score), json));
}

void vv_score_free(vv_score *score) {
    if (score)
        score_free(score->score);
    free(score);
}
