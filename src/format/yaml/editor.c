#include "format/yaml/editor.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

typedef struct Addition Addition;
struct Addition {
    const char *key, *value;
    Addition *next;
};

struct NodeEdit {
    const char *replacement;
    Addition *additions;
    bool stale; // the text no longer says what this node holds
};

// Text that grows in memory.
typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} Draft;

// Bytes [start, end) of the document give way to `text`.
typedef struct {
    int start, end, order;
    const char *text;
} Splice;

typedef struct {
    Splice *items;
    int count;
    size_t capacity;
} Splices;

bool editor_open(Context *context, Editor *editor, const Document *document) {
    *editor = (Editor){.document = document,
                       .line_break = strstr(document->text, "\r\n") ? "\r\n" : "\n"};
    editor->edits = ARENA_NEW(&editor->arena, NodeEdit, document->node_count);
    return editor->edits || FAIL_MEMORY(context);
}

void editor_close(Editor *editor) {
    arena_free(&editor->arena);
}

static const char *checked(Editor *editor, const char *text) {
    editor->out_of_memory |= !text;
    return text ? text : "";
}

static bool draft_open(Editor *editor, Draft *draft) {
    *draft = (Draft){0};
    draft->stream = open_memstream(&draft->bytes, &draft->size);
    editor->out_of_memory |= !draft->stream;
    return draft->stream != NULL;
}

static const char *draft_close(Editor *editor, Draft *draft) {
    bool whole = !ferror(draft->stream);
    whole &= fclose(draft->stream) == 0 && draft->bytes;
    const char *text = whole ? arena_format(&editor->arena, "%s", draft->bytes) : NULL;
    free(draft->bytes);
    return checked(editor, text);
}

static void mark_stale(Editor *editor, const Node *node) {
    editor->edits[node->index].stale = true;
    for (int slot = 0; slot < node->count; slot++)
        mark_stale(editor, node->items[slot]);
}

void editor_replace(Editor *editor, const Node *node, const char *value) {
    editor->edits[node->index].replacement = value;
    mark_stale(editor, node); // anchors inside it vanish
}

void editor_set(Editor *editor, const Node *map, const char *key, const char *value) {
    if (node_get(map, key)) {
        editor_replace(editor, node_get(map, key), value);
        return;
    }
    Addition **link = &editor->edits[map->index].additions;
    while (*link && strcmp((*link)->key, key) != 0)
        link = &(*link)->next;
    if (!*link && !(*link = ARENA_NEW(&editor->arena, Addition, 1))) {
        editor->out_of_memory = true;
        return;
    }
    (*link)->key = key;
    (*link)->value = value;
    editor->edits[map->index].stale = true;
}

static void print_quoted(FILE *stream, const char *text) {
    fputc('"', stream);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at == '"' || *at == '\\') {
            fprintf(stream, "\\%c", *at);
        } else if (*at < ' ' || *at == 0x7f) {
            fprintf(stream, "\\x%02x", *at);
        } else if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) { // more control characters
            fprintf(stream, "\\x%02x", *++at);
        } else {
            fputc(*at, stream);
        }
    }
    fputc('"', stream);
}

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Whether the text is a plain scalar wherever it stands.
static bool is_bare(const char *text) {
    return *text && !text[strspn(text, LETTERS "0123456789_./+-")] && strcmp(text, "-") != 0;
}

// Bare only if no reader would take it for a number, a date, a flag or null.
void yaml_print_string(FILE *stream, const char *text) {
    static const char *const RESERVED[] = {"y",   "n",    "yes",   "no",  "on",
                                           "off", "true", "false", "null"};
    bool bare = is_bare(text) && (strchr(LETTERS, *text) || strchr(text, '/'));
    for (size_t i = 0; i < sizeof RESERVED / sizeof *RESERVED; i++)
        bare &= strcasecmp(text, RESERVED[i]) != 0;
    if (bare)
        fputs(text, stream);
    else
        print_quoted(stream, text);
}

static void print_entry(FILE *stream, const char *separator, const char *key, const char *value) {
    fputs(separator, stream);
    yaml_print_string(stream, key);
    fprintf(stream, ": %s", value);
}

const char *editor_number(Editor *editor, double value) {
    char text[NUMBER_TEXT_SIZE];
    text_from_number(value, text);
    return checked(editor, arena_format(&editor->arena, "%s", text));
}

const char *editor_numbers(Editor *editor, const double *values, int count) {
    Draft draft;
    if (!draft_open(editor, &draft))
        return "";
    fputc('[', draft.stream);
    for (int i = 0; i < count; i++)
        fprintf(draft.stream, "%s%s", i ? ", " : "", editor_number(editor, values[i]));
    fputc(']', draft.stream);
    return draft_close(editor, &draft);
}

const char *editor_string(Editor *editor, const char *text) {
    Draft draft;
    if (!draft_open(editor, &draft))
        return "";
    yaml_print_string(draft.stream, text);
    return draft_close(editor, &draft);
}

const char *editor_map(Editor *editor, const char *const *keys, const char *const *values,
                       int count) {
    Draft draft;
    if (!draft_open(editor, &draft))
        return "";
    fputc('{', draft.stream);
    for (int i = 0; i < count; i++)
        print_entry(draft.stream, i ? ", " : "", keys[i], values[i]);
    fputc('}', draft.stream);
    return draft_close(editor, &draft);
}

// The node as edited, on one line and without aliases.
static void print_node(const Editor *editor, FILE *stream, const Node *node) {
    const NodeEdit *edit = &editor->edits[node->index];
    if (edit->replacement) {
        fputs(edit->replacement, stream);
    } else if (node->kind != NODE_SCALAR || edit->additions) {
        const char *separator = "";
        fputc(node->kind == NODE_LIST ? '[' : '{', stream);
        for (int slot = 0; slot < node->count; slot++, separator = ", ") {
            if (node->kind == NODE_MAP)
                print_entry(stream, separator, node->keys[slot]->text, "");
            else
                fputs(separator, stream);
            print_node(editor, stream, node->items[slot]);
        }
        for (const Addition *added = edit->additions; added; added = added->next, separator = ", ")
            print_entry(stream, separator, added->key, added->value);
        fputc(node->kind == NODE_LIST ? ']' : '}', stream);
    } else if (node_is_null(node)) {
        fputs("null", stream);
    } else if (!node->quoted && is_bare(node->text)) {
        fputs(node->text, stream);
    } else {
        print_quoted(stream, node->text);
    }
}

static void add_splice(Editor *editor, Splices *splices, int start, int end, Draft *draft) {
    const char *text = draft_close(editor, draft);
    if (!ARRAY_RESERVE(splices->items, splices->capacity, splices->count + 1)) {
        editor->out_of_memory = true;
        return;
    }
    splices->items[splices->count] = (Splice){start, end, splices->count, text};
    splices->count++;
}

static void splice_whole(Editor *editor, Splices *splices, const Node *node) {
    const char *text = editor->document->text;
    Draft draft;
    if (!draft_open(editor, &draft))
        return;
    if (node->start == node->end)
        fputs(" ", draft.stream); // it follows a colon directly
    else if (node->kind == NODE_LIST && text[node->start] == '-')
        fputs("  ", draft.stream); // a block list may stand level with its key, brackets may not
    print_node(editor, draft.stream, node);
    // A block scalar ends after its line break, which must stay.
    add_splice(editor, splices, node->start, node->end - (text[node->end - 1] == '\n'), &draft);
}

static bool is_merged(const Node *node) {
    return node->origin && !node->is_alias;
}

// Opens one more entry at the end of a map.
static void print_new_key(const Editor *editor, FILE *stream, const Node *map, const char *key) {
    if (!map->flow)
        fprintf(stream, "%s%*s", editor->line_break, map->indentation, "");
    else if (map->entries_end || ftell(stream) > 0)
        fputs(", ", stream);
    print_entry(stream, "", key, "");
}

static int insertion_point(const Document *document, const Node *map) {
    if (map->flow)
        return map->entries_end ? map->entries_end : map->end - 1;
    int at = map->entries_end - (document->text[map->entries_end - 1] == '\n');
    return at + (int)strcspn(document->text + at, "\r\n"); // after any comment
}

static void splice_new_keys(Editor *editor, Splices *splices, const Node *map) {
    Draft draft;
    if (!draft_open(editor, &draft))
        return;
    for (int slot = 0; slot < map->count; slot++)
        if (is_merged(map->items[slot]) && editor->edits[map->items[slot]->index].stale) {
            print_new_key(editor, draft.stream, map, map->keys[slot]->text);
            print_node(editor, draft.stream, map->items[slot]);
        }
    for (const Addition *added = editor->edits[map->index].additions; added; added = added->next) {
        print_new_key(editor, draft.stream, map, added->key);
        fputs(added->value, draft.stream);
    }
    int at = insertion_point(editor->document, map);
    add_splice(editor, splices, at, at, &draft);
}

// Whether `<<` can stay as written: each source is an alias whose anchor remains and gains no keys.
static bool merge_survives(const Editor *editor, const Node *merge) {
    for (int i = 0; i < node_item_count(merge); i++) {
        const Node *source = node_item(merge, i);
        if (!editor->edits[source->index].stale)
            continue;
        if (!source->is_alias || editor->edits[source->origin->index].additions)
            return false;
        for (const Node *outer = source->origin; outer; outer = outer->parent)
            if (editor->edits[outer->index].replacement)
                return false;
    }
    return true;
}

static void collect_splices(Editor *editor, Splices *splices, const Node *node) {
    const NodeEdit *edit = &editor->edits[node->index];
    if (!edit->stale || is_merged(node))
        return;
    if (edit->replacement || node->is_alias || node->kind == NODE_SCALAR) {
        splice_whole(editor, splices, node);
        return;
    }
    for (int slot = 0; slot < node->count; slot++)
        collect_splices(editor, splices, node->items[slot]);
    if (node->merge && !merge_survives(editor, node->merge))
        splice_whole(editor, splices, node->merge);
    if (node->kind == NODE_MAP)
        splice_new_keys(editor, splices, node);
}

// At one place, an inner map's new keys come before an outer one's.
static int compare_splices(const void *a, const void *b) {
    const Splice *first = a, *second = b;
    return first->start != second->start ? first->start - second->start
                                         : first->order - second->order;
}

static void spread_staleness(Editor *editor) {
    for (int index = 0; index < editor->document->node_count; index++) {
        const Node *node = editor->document->nodes[index];
        bool *stale = &editor->edits[index].stale;
        *stale |= node->origin && editor->edits[node->origin->index].stale;
        *stale |= node->merge && editor->edits[node->merge->index].stale;
        for (int slot = 0; slot < node->count; slot++)
            *stale |= editor->edits[node->items[slot]->index].stale;
    }
}

const char *editor_finish(Context *context, Editor *editor) {
    const Document *document = editor->document;
    Splices splices = {0};
    spread_staleness(editor);
    collect_splices(editor, &splices, document->root);
    if (splices.count)
        qsort(splices.items, (size_t)splices.count, sizeof *splices.items, compare_splices);
    const char *text = NULL;
    Draft draft;
    if (draft_open(editor, &draft)) {
        int copied = 0;
        for (int i = 0; i < splices.count; i++) {
            const Splice *splice = &splices.items[i];
            fprintf(draft.stream, "%.*s%s", splice->start - copied, document->text + copied,
                    splice->text);
            copied = splice->end;
        }
        fputs(document->text + copied, draft.stream);
        text = draft_close(editor, &draft);
    }
    free(splices.items);
    if (!editor->out_of_memory)
        return text;
    (void)FAIL_MEMORY(context);
    return NULL;
}
