// Changes values of a Document by splicing its text, so that comments, order and layout survive.
// An alias that a change makes untrue is written out, and a merged key is overridden.
#pragma once

#include <stdio.h>

#include "format/yaml/document.h"

typedef struct NodeEdit NodeEdit;

// Running out of memory is remembered, and reported by editor_finish.
typedef struct {
    Arena arena; // owns the edits and every text returned here
    const Document *document;
    const char *line_break;
    NodeEdit *edits; // [node]
    bool out_of_memory;
} Editor;

// An open editor needs editor_close.
bool editor_open(Context *context, Editor *editor, const Document *document);
void editor_close(Editor *editor);

// `value` is a YAML scalar or in flow style. A later call for the same node or key wins.
void editor_replace(Editor *editor, const Node *node, const char *value);
// Replaces the key's value, or adds the key. `map` may be a null scalar.
void editor_set(Editor *editor, const Node *map, const char *key, const char *value);
// The edited text, or NULL.
const char *editor_finish(Context *context, Editor *editor);

// A key or a word, quoted where needed.
void yaml_print_string(FILE *stream, const char *text);

// Values for the calls above.
const char *editor_number(Editor *editor, double value);
const char *editor_numbers(Editor *editor, const double *values, int count); // [a, b]
const char *editor_string(Editor *editor, const char *text);                 // quoted where needed
// {key: value, ...}
const char *editor_map(Editor *editor, const char *const *keys, const char *const *values,
                       int count);
