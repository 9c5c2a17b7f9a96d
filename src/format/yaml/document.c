#include "format/yaml/document.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

enum {
    LARGEST_FILE_MIB = 64,
    LARGEST_FILE = LARGEST_FILE_MIB << 20,
    DEEPEST_NESTING = 64,
    MOST_NODES = 10000000,
    // Aliases may expand a file to this many nodes, plus some for each of its bytes.
    FREE_NODES = 100000,
    NODES_PER_BYTE = 20
};

typedef struct {
    const char *name;
    const Node *node;
} Anchor;

typedef struct {
    Context *context;
    Document *document;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t character; // libyaml counts characters: this one starts at `byte`
    int byte;
    void *anchors;  // a search tree of Anchor
    Node **pending; // a stack of the open collections' keys and items
    size_t pending_count, pending_capacity;
} Builder;

#define FAIL_LINE(builder, line, format, ...)                                                      \
    FAIL_INPUT((builder)->context, "%s:%d: " format, (builder)->document->path, line, __VA_ARGS__)

static int byte_of(Builder *builder, yaml_mark_t mark) {
    const char *text = builder->document->text;
    while (builder->character != mark.index) {
        int direction = builder->character < mark.index ? 1 : -1;
        if (direction > 0 && builder->byte == builder->document->length)
            break;
        do
            builder->byte += direction;
        while ((text[builder->byte] & 0xc0) == 0x80);
        builder->character += (size_t)direction;
    }
    return builder->byte;
}

static int line_of(const char *text, size_t byte) {
    int line = 1;
    for (size_t i = 0; i < byte; i++)
        line += text[i] == '\n';
    return line;
}

static bool fail_syntax(Builder *builder) {
    const yaml_parser_t *parser = &builder->parser;
    const char *text = builder->document->text;
    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_MEMORY(builder->context);
    if (parser->error == YAML_READER_ERROR)
        return FAIL_LINE(builder, line_of(text, parser->problem_offset),
                         "this is not YAML text in UTF-8 (%s); save the file as UTF-8",
                         parser->problem);
    int line = (int)parser->problem_mark.line + 1, byte = byte_of(builder, parser->problem_mark);
    if (text[byte] == '\t')
        return FAIL_LINE(builder, line, "%s", "YAML does not allow a tab here; indent with spaces");
    const char *remedy = "check the indentation, the brackets, and the space after each colon";
    const char *hard_space = strstr(text, NO_BREAK_SPACE);
    if (hard_space && hard_space - text <= byte)
        remedy =
            arena_format(&builder->document->arena,
                         "line %d has a no-break space, which YAML takes for a letter; retype it",
                         line_of(text, (size_t)(hard_space - text)));
    if (!remedy)
        return FAIL_MEMORY(builder->context);
    while (byte > 0 && text[byte - 1] != '\n')
        byte--;
    char quote[81] = "", cause[128] = "";
    sscanf(text + byte, " %80[^\r\n]", quote);
    if (parser->context)
        snprintf(cause, sizeof cause, " %s that starts on line %zu", parser->context,
                 parser->context_mark.line + 1);
    return FAIL_LINE(builder, line, "invalid YAML at \"%s\": %s%s; %s",
                     *quote ? quote : "the end of the file", parser->problem, cause, remedy);
}

static bool next_event(Builder *builder) {
    yaml_event_delete(&builder->event);
    return yaml_parser_parse(&builder->parser, &builder->event) || fail_syntax(builder);
}

static int event_line(const Builder *builder) {
    return (int)builder->event.start_mark.line + 1;
}

static bool check_depth(Builder *builder, int depth) {
    return depth <= DEEPEST_NESTING ||
           FAIL_LINE(builder, event_line(builder),
                     "values are nested more than %d deep; check the brackets", DEEPEST_NESTING);
}

// Moves a finished node into the document and makes it its items' parent.
static bool keep_node(Builder *builder, const Node *draft, Node **kept) {
    Document *document = builder->document;
    int most = FREE_NODES + NODES_PER_BYTE * document->length;
    if (document->node_count >= most || document->node_count >= MOST_NODES)
        return FAIL_LINE(builder, event_line(builder),
                         "the file expands to more than %d values; use fewer values or aliases",
                         document->node_count);
    Node *node = ARENA_TAKE(&document->arena, Node, 1);
    if (!node || !ARRAY_RESERVE(document->nodes, document->node_capacity, document->node_count + 1))
        return FAIL_MEMORY(builder->context);
    *node = *draft;
    node->index = document->node_count++;
    for (int slot = 0; slot < node->count; slot++) {
        node->items[slot]->parent = node;
        node->items[slot]->slot = slot;
    }
    *kept = document->nodes[node->index] = node;
    return true;
}

static bool copy_node(Builder *builder, const Node *origin, int depth, Node **copy) {
    if (!check_depth(builder, depth))
        return false;
    Node draft = *origin;
    draft.origin = origin;
    draft.is_alias = false;
    draft.items = ARENA_TAKE(&builder->document->arena, Node *, draft.count);
    if (!draft.items)
        return FAIL_MEMORY(builder->context);
    for (int slot = 0; slot < draft.count; slot++)
        if (!copy_node(builder, origin->items[slot], depth + 1, &draft.items[slot]))
            return false;
    return keep_node(builder, &draft, copy);
}

static int compare_anchors(const void *a, const void *b) {
    return strcmp(((const Anchor *)a)->name, ((const Anchor *)b)->name);
}

static bool define_anchor(Builder *builder, const char *name, const Node *node) {
    Anchor *anchor = ARENA_TAKE(&builder->document->arena, Anchor, 1);
    if (!anchor)
        return FAIL_MEMORY(builder->context);
    anchor->name = name;
    Anchor **entry = tsearch(anchor, &builder->anchors, compare_anchors);
    if (!entry)
        return FAIL_MEMORY(builder->context);
    (*entry)->node = node;
    return true;
}

static bool build_alias(Builder *builder, int depth, Node **node) {
    const Anchor wanted = {.name = (const char *)builder->event.data.alias.anchor};
    Anchor **entry = tfind(&wanted, &builder->anchors, compare_anchors);
    if (!entry)
        return FAIL_LINE(builder, event_line(builder),
                         "the alias \"*%s\" has no complete anchor above it; write &%s before the "
                         "value that it repeats",
                         wanted.name, wanted.name);
    if (!copy_node(builder, (*entry)->node, depth, node))
        return false;
    (*node)->is_alias = true;
    (*node)->line = event_line(builder);
    (*node)->start = byte_of(builder, builder->event.start_mark);
    (*node)->end = byte_of(builder, builder->event.end_mark);
    return true;
}

static bool push(Builder *builder, Node *node) {
    if (!ARRAY_RESERVE(builder->pending, builder->pending_capacity, builder->pending_count + 1))
        return FAIL_MEMORY(builder->context);
    builder->pending[builder->pending_count++] = node;
    return true;
}

static int compare_slots(const void *a, const void *b, void *keys) {
    int first = *(const int *)a, second = *(const int *)b;
    int order = strcmp(((Node **)keys)[first]->text, ((Node **)keys)[second]->text);
    return order ? order : first - second;
}

static void sort_keys(Node *map) {
    for (int slot = 0; slot < map->count; slot++)
        map->by_key[slot] = slot;
    qsort_r(map->by_key, (size_t)map->count, sizeof(int), compare_slots, map->keys);
}

// Moves the stack's nodes from `base` up into a collection. A map's come as key, value.
static bool take_pending(Builder *builder, size_t base, Node *draft) {
    Arena *arena = &builder->document->arena;
    bool is_map = draft->kind == NODE_MAP;
    draft->count = (int)(builder->pending_count - base) / (is_map ? 2 : 1);
    draft->items = ARENA_TAKE(arena, Node *, draft->count);
    draft->keys = ARENA_TAKE(arena, Node *, is_map ? draft->count : 0);
    draft->by_key = ARENA_TAKE(arena, int, is_map ? draft->count : 0);
    if (!draft->items || !draft->keys || !draft->by_key)
        return FAIL_MEMORY(builder->context);
    builder->pending_count = base;
    for (int slot = 0; slot < draft->count; slot++) {
        if (is_map)
            draft->keys[slot] = builder->pending[base++];
        draft->items[slot] = builder->pending[base++];
    }
    if (is_map)
        sort_keys(draft);
    return true;
}

static bool check_keys(Builder *builder, const Node *map) {
    for (int rank = 0; rank < map->count; rank++) {
        const Node *key = map->keys[map->by_key[rank]];
        const Node *earlier = rank ? map->keys[map->by_key[rank - 1]] : NULL;
        if (key->kind != NODE_SCALAR)
            return FAIL_LINE(builder, key->line, "%s",
                             "a key must be a name, not a list or a mapping; check the brackets");
        if (earlier && strcmp(key->text, earlier->text) == 0)
            return FAIL_LINE(builder, key->line,
                             "\"%s\" is written twice, here and on line %d; remove or rename one",
                             key->text, earlier->line);
    }
    return true;
}

// Applies `<<`. Merged keys come first. The map's own values win, then those of earlier sources.
static bool merge_maps(Builder *builder, Node *map, int depth) {
    int merge_slot = node_slot(map, "<<");
    if (merge_slot < 0 || map->keys[merge_slot]->quoted)
        return true;
    map->merge = map->items[merge_slot];
    size_t base = builder->pending_count;
    for (int i = 0; i < node_item_count(map->merge); i++) {
        const Node *source = node_item(map->merge, i);
        if (source->kind != NODE_MAP)
            return FAIL_LINE(builder, source->line, "%s",
                             "\"<<\" merges mappings only; write <<: *name");
        for (int slot = 0; slot < source->count; slot++) {
            Node *copy;
            if (!copy_node(builder, source->items[slot], depth + 1, &copy) ||
                !push(builder, source->keys[slot]) || !push(builder, copy))
                return false;
        }
    }
    int first_own = (int)(builder->pending_count - base) / 2;
    for (int slot = 0; slot < map->count; slot++)
        if (slot != merge_slot &&
            !(push(builder, map->keys[slot]) && push(builder, map->items[slot])))
            return false;
    if (!take_pending(builder, base, map))
        return false;

    // Of each run of equal keys, the first slot stays.
    for (int rank = 1, first = 0; rank < map->count; rank++) {
        int slot = map->by_key[rank], kept = map->by_key[first];
        if (strcmp(map->keys[slot]->text, map->keys[kept]->text) != 0) {
            first = rank;
            continue;
        }
        if (slot >= first_own)
            map->items[kept] = map->items[slot];
        map->items[slot] = NULL;
    }
    int count = 0;
    for (int slot = 0; slot < map->count; slot++)
        if (map->items[slot]) {
            map->keys[count] = map->keys[slot];
            map->items[count++] = map->items[slot];
        }
    map->count = count;
    sort_keys(map);
    return true;
}

static bool build_node(Builder *builder, int depth, Node **node);

static bool build_collection(Builder *builder, int depth, Node *draft) {
    const yaml_event_t *event = &builder->event;
    size_t base = builder->pending_count;
    for (;;) {
        if (!next_event(builder))
            return false;
        if (event->type == YAML_SEQUENCE_END_EVENT || event->type == YAML_MAPPING_END_EVENT)
            break;
        if (builder->pending_count == base)
            draft->indentation = (int)event->start_mark.column;
        Node *item;
        if (!build_node(builder, depth + 1, &item) || !push(builder, item))
            return false;
        draft->entries_end = item->end;
    }
    draft->end = draft->flow ? byte_of(builder, event->end_mark) : draft->entries_end;
    return take_pending(builder, base, draft) &&
           (draft->kind == NODE_LIST ||
            (check_keys(builder, draft) && merge_maps(builder, draft, depth)));
}

// Builds the node that the current event starts, and stops at its last event.
static bool build_node(Builder *builder, int depth, Node **node) {
    const yaml_event_t *event = &builder->event;
    Arena *arena = &builder->document->arena;
    if (event->type == YAML_ALIAS_EVENT)
        return build_alias(builder, depth, node);
    Node draft = {.text = "", .line = event_line(builder)};
    draft.start = byte_of(builder, event->start_mark);
    const yaml_char_t *anchor;
    if (event->type == YAML_SCALAR_EVENT) {
        anchor = event->data.scalar.anchor;
        char *text = ARENA_TAKE(arena, char, event->data.scalar.length + 1);
        draft.text =
            text ? memcpy(text, event->data.scalar.value, event->data.scalar.length + 1) : NULL;
        draft.quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
        draft.end = byte_of(builder, event->end_mark);
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        anchor = event->data.sequence_start.anchor;
        draft.kind = NODE_LIST;
        draft.flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    } else {
        anchor = event->data.mapping_start.anchor;
        draft.kind = NODE_MAP;
        draft.flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    }
    const char *anchor_name = anchor ? arena_format(arena, "%s", (const char *)anchor) : "";
    if (!draft.text || !anchor_name)
        return FAIL_MEMORY(builder->context);
    return check_depth(builder, depth) &&
           (draft.kind == NODE_SCALAR || build_collection(builder, depth, &draft)) &&
           keep_node(builder, &draft, node) &&
           (!*anchor_name || define_anchor(builder, anchor_name, *node));
}

static bool build_document(Builder *builder) {
    Node *root;
    if (!keep_node(builder, &(Node){.text = "", .line = 1}, &root) || !next_event(builder))
        return false;
    builder->document->root = root;
    while (next_event(builder)) {
        if (builder->event.type == YAML_STREAM_END_EVENT)
            return true;
        if (!next_event(builder) || !build_node(builder, 0, &root) || !next_event(builder))
            return false;
        if (node_is_null(root))
            continue;
        if (!node_is_null(builder->document->root))
            return FAIL_LINE(builder, root->line, "%s",
                             "a second document follows \"---\"; keep one in each file");
        builder->document->root = root;
    }
    return false;
}

static void leave_in_arena(void *anchor) {
    (void)anchor;
}

bool document_parse(Context *context, Document *document, const char *text, size_t length,
                    const char *path) {
    if (length > LARGEST_FILE)
        return FAIL_INPUT(context, "%s: the file is larger than %d MiB; check that it is YAML",
                          path, LARGEST_FILE_MIB);
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    length -= mark;
    char *copy = ARENA_NEW(&document->arena, char, length + 1);
    document->path = arena_format(&document->arena, "%s", path);
    Builder builder = {.context = context, .document = document};
    if (!copy || !document->path || !yaml_parser_initialize(&builder.parser))
        return FAIL_MEMORY(context);
    document->text = memcpy(copy, text + mark, length);
    document->length = (int)length;
    yaml_parser_set_encoding(&builder.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)copy, length);
    bool built = build_document(&builder);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    tdestroy(builder.anchors, leave_in_arena);
    free(builder.pending);
    return built;
}

bool document_read(Context *context, Document *document, const char *path) {
    char *text = malloc(LARGEST_FILE + 1); // only the pages that are filled cost memory
    if (!text)
        return FAIL_MEMORY(context);
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(text, 1, LARGEST_FILE + 1, file) : 0;
    bool done =
        file && !ferror(file)
            ? document_parse(context, document, text, length, path)
            : FAIL_INPUT(context, "%s: cannot read it: %s; check the path", path, strerror(errno));
    if (file)
        fclose(file);
    free(text);
    return done;
}

void document_free(Document *document) {
    free(document->nodes);
    arena_free(&document->arena);
}

int node_slot(const Node *map, const char *key) {
    int low = 0, high = map && map->kind == NODE_MAP ? map->count : 0;
    while (low < high) {
        int middle = (low + high) / 2, slot = map->by_key[middle];
        int order = strcmp(key, map->keys[slot]->text);
        if (order == 0)
            return slot;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return -1;
}

const Node *node_get(const Node *map, const char *key) {
    int slot = node_slot(map, key);
    return slot < 0 ? NULL : map->items[slot];
}

bool node_is_null(const Node *node) {
    return !node ||
           (node->kind == NODE_SCALAR && !node->quoted &&
            (!*node->text || strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0));
}

int node_item_count(const Node *node) {
    return !node ? 0 : node->kind == NODE_LIST ? node->count : 1;
}

const Node *node_item(const Node *node, int index) {
    return node && node->kind == NODE_LIST ? node->items[index] : node;
}

// Returns the length. `path` is large enough, or NULL to measure only.
static size_t write_path(const Node *node, char *path) {
    if (!node->parent)
        return 0;
    size_t length = write_path(node->parent, path);
    char digits[16];
    if (node->parent->kind == NODE_LIST)
        snprintf(digits, sizeof digits, "%d", node->slot);
    const char *step =
        node->parent->kind == NODE_LIST ? digits : node->parent->keys[node->slot]->text;
    if (path)
        memcpy(stpcpy(path + length, length ? "." : ""), step, strlen(step) + 1);
    return length + (length > 0) + strlen(step);
}

const char *node_path(Arena *arena, const Node *node) {
    char *path = ARENA_NEW(arena, char, write_path(node, NULL) + 1);
    if (path)
        write_path(node, path);
    return path;
}
