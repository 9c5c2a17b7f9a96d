// Inputs on which a fuzzer once found a fault, in a folder for each reader. A name that starts with
// `taken-` is of one that must be read; the others must be refused as bad input.
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/recording/grid.h"
#include "fuzz/readers.h"
#include "support/check.h"
#include "support/files.h"

static void is_read_or_refused(void **state) {
    const char *path = *state;
    const FuzzedReader *reader = FUZZED_READERS;
    const char *folder = path + strlen(SOURCE_FOLDER "/tests/fuzz/cases/");
    while (reader->name && strncmp(folder, reader->name, strlen(reader->name)) != 0)
        reader++;
    FileBytes file = {0};
    assert_true(reader->name && file_bytes_read(&(Context){0}, path, &file));
    vv_context *context = vv_context_create();
    vv_status status = fuzz_read(reader, context, (Bytes){file.bytes, file.size});
    if (status != (strstr(folder, "/taken-") ? VV_OK : VV_BAD_INPUT))
        fail_msg("the status is %d: %s", status, vv_context_message(context));
    vv_context_free(context);
    free(file.bytes);
}

int main(void) {
    glob_t cases;
    void *folder;
    if (glob(SOURCE_FOLDER "/tests/fuzz/cases/*/*", 0, NULL, &cases) != 0 ||
        enter_temporary_folder(&folder) != 0)
        return 1;
    struct CMUnitTest tests[cases.gl_pathc];
    for (size_t i = 0; i < cases.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = basename(cases.gl_pathv[i]),
                                       .test_func = is_read_or_refused,
                                       .initial_state = cases.gl_pathv[i]};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    globfree(&cases);
    return failed + leave_temporary_folder(&folder);
}
