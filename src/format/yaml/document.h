// A YAML file as a tree whose nodes know their line and their place in the text.
// Aliases and merge keys are expanded into copies, so every node has one parent and one path.
#pragma once

#include "base/arena.h"

#define NO_BREAK_SPACE "\xc2\xa0" // comes with text copied from web pages

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;
struct Node {
    const char *text; // a scalar's; "" for the others
    Node **items;     // [count]: a list's items or a map's values
    Node **keys;      // [count], in maps
    int *by_key;      // [count], in maps: the slots, sorted by key
    int count;
    const Node *merge; // the value of a map's `<<`, whose entries are copied among the items
    const Node *parent;
    int slot;           // among the parent's items
    const Node *origin; // the node that this is a copy of, or NULL
    int index;          // in Document.nodes
    int line;
    int start, end;  // bytes of the text; in a copy they mean nothing unless `is_alias`
    int entries_end; // where a collection's last written item ends; 0 without one
    int indentation; // of a block map's keys
    NodeKind kind;
    bool quoted;   // a scalar that is not plain
    bool flow;     // a collection in brackets
    bool is_alias; // the copy that stands where `*name` is written
};

typedef struct {
    Arena arena;      // owns everything here but `nodes`
    const char *path; // for messages
    const char *text; // UTF-8, without a byte order mark
    int length;
    const Node *root; // a null scalar in an empty file
    Node **nodes;     // each after its items, its merge and its origin
    int node_count;
    size_t node_capacity;
} Document;

// Both fill a zeroed Document, which needs document_free even after a failure.
bool document_read(Context *context, Document *document, const char *path);
bool document_parse(Context *context, Document *document, const char *text, size_t length,
                    const char *path);
void document_free(Document *document);

// These three take NULL, and nodes of any kind.
int node_slot(const Node *map, const char *key);        // -1 when the key is absent
const Node *node_get(const Node *map, const char *key); // NULL when the key is absent
bool node_is_null(const Node *node);                    // NULL, nothing written, ~ or null

// For keys that take a list or, in its place, a single value. NULL has no items.
int node_item_count(const Node *node);
const Node *node_item(const Node *node, int index);

// As in contact.pairs.0.friction; "" for the root. NULL: out of memory.
const char *node_path(Arena *arena, const Node *node);
