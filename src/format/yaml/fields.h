// Typed values out of a Document, with errors of the form "FILE:LINE: PATH: what, and the remedy".
// A reader that is given NULL, a key that was not written, succeeds and leaves its output alone.
#pragma once

#include "format/yaml/document.h"

typedef struct {
    Context *context;
    Document *document; // its arena also holds the pieces of messages
} Source;

void source_set_error(Source *source, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);
#define FAIL_AT(source, node, ...) (source_set_error(source, node, __VA_ARGS__), false)

// Lists of words end with NULL.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// What a key or a choice may be. `planned` may be NULL; its words get "not supported yet".
typedef struct {
    const char *const *known, *const *planned;
} Vocabulary;

// For messages: the quoted text of a scalar, or "a list", "a mapping" or "nothing".
const char *node_description(Source *source, const Node *node);

// A null value counts as an empty mapping or list.
bool expect_map(Source *source, const Node *node);
bool expect_list(Source *source, const Node *node);
bool expect_keys(Source *source, const Node *map, Vocabulary keys);
// `example` shows a value for the key in the error.
bool require_key(Source *source, const Node *map, const char *key, const char *example);

bool read_word(Source *source, const Node *node, const char **text);
bool read_flag(Source *source, const Node *node, bool *flag);
// The position of the word among those known.
bool read_choice(Source *source, const Node *node, Vocabulary words, int *choice);
// A finite number.
bool read_literal(Source *source, const Node *node, double *value);
// The slot of the key of `map` that `node` names. `noun` says what those keys are.
bool read_reference(Source *source, const Node *node, const Node *map, const char *noun, int *slot);

// YAML's and Python's spellings of an infinity.
bool node_is_infinite(const Node *node);

// Ends a message about an unknown `word`: the nearest of `names`, or else the first few.
const char *suggest_name(Source *source, const char *word, const char *const *names, int count);
