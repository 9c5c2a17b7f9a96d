#include "api/json.h"

#include <stdlib.h>

#include "visviva.h"

bool json_hand_over(Context *context, json_t *description, char **text) {
    *text = description ? json_dumps(description, 0) : NULL;
    json_decref(description);
    return *text || FAIL_MEMORY(context);
}

void vv_text_free(char *text) {
    free(text);
}
