// Each reader that we wrote, as a function of bytes, for the fuzzer and for the cases that it
// found. An input is the file to read. A line of `%%` may follow, and then a second file: a scene
// for a task, a recording or weights, a table for a scene, and an included file for MJCF. An
// archive that does not start with "PK" is zipped first, so that checksums do not stop a changed
// input: its entries are each a name on a line, the bytes, and a line of `%`.
#pragma once

#include <stddef.h>

#include "visviva.h"

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

typedef struct {
    const char *name;
    vv_status (*read)(vv_context *context, Bytes file, Bytes second);
} FuzzedReader;

extern const FuzzedReader FUZZED_READERS[]; // the last has no name

// Writes files in the working directory. A reader takes its input or gives VV_BAD_INPUT.
vv_status fuzz_read(const FuzzedReader *reader, vv_context *context, Bytes input);
