#include "report/page/page.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "report/page/packing.h"

// The scripts and styles, which cmake/page.cmake has put together.
__asm__(".section .rodata\n"
        "page_template:\n"
        ".incbin \"" PAGE_TEMPLATE "\"\n"
        ".byte 0\n"
        ".previous");
extern __attribute__((visibility("hidden"))) const char page_template[];

// A page holds about this many numbers, 40 MB of text. A longer trajectory then keeps fewer of its
// rows, down to FEWEST_ROWS, and after that the last trajectories are left out.
static const double MOST_VALUES = 7.5e6;
enum { FEWEST_ROWS = 100, ROWS_OF_OVERHEAD = 6, MOST_BLOCK_BYTES = 300 << 20 };
static const double GROUND_SIZES = 60;

typedef struct {
    Context *context;
    const Programme *programme;
    Stage stage;
    Take *takes; // [clip]; one that is left out has no rows
    Box bounds;
    Block block;
    json_t *notes;
} Page;

static double values_in_a_row(const Stage *stage, const Recording *recording) {
    double values = 1 + recording->column_count;
    for (const Mount *mount = stage->mounts; mount < stage->mounts + stage->mount_count; mount++) {
        bool is_body = mount->kind == MOUNT_BODY;
        values += mount->figure && recording_cloud(recording, mount->name, "points")
                      ? 2 * mount->figure->point_count
                      : 8 * (!is_body || body_moves(&stage->scene->bodies[mount->bodies[0]]));
    }
    return values;
}

static void add_note(Page *page, const char *note) {
    context_warn(page->context, "%s", note ? note : "the page leaves rows out");
    json_push(&page->notes, note ? json_text(note) : NULL);
}

// Takes the clips of one layer, from `first` to `end`.
static bool take_layer(Page *page, int first, int end) {
    const Clip *clips = page->programme->clips;
    double budget = MOST_VALUES / page->programme->layer_count, total = 0, spent = 0, widest = 1;
    for (int c = first; c < end; c++)
        total += values_in_a_row(&page->stage, clips[c].recording) *
                 (double)clips[c].trajectory->row_count;
    int c = first;
    for (; c < end && spent < 1.5 * budget; c++) {
        double width = values_in_a_row(&page->stage, clips[c].recording);
        double rows = (double)clips[c].trajectory->row_count;
        double stride = larger(ceil(rows * width / budget),
                               smaller(ceil(total / budget), floor(rows / FEWEST_ROWS)));
        Take *take = &page->takes[c];
        if (!take_create(&page->stage, clips[c].recording, clips[c].trajectory, (size_t)stride,
                         take))
            return false;
        if (c == first && page->programme->warns)
            take_warn_of_gaps(take);
        page->bounds = box_union(page->bounds, take->bounds);
        spent += width * (take->row_count + ROWS_OF_OVERHEAD);
        widest = larger(widest, stride);
    }
    Arena *arena = &page->stage.arena;
    const char *name = page->programme->layers[clips[first].layer].name;
    if (widest > 1)
        add_note(page, arena_format(arena,
                                    "%s: the page keeps one row in %.0f; for all of them, choose a "
                                    "part with --trajectories, --from and --to",
                                    name, widest));
    if (c < end)
        add_note(page,
                 arena_format(arena,
                              "%s: the page holds the first %d of its %d trajectories; choose "
                              "others with --trajectories",
                              name, c - first, end - first));
    return true;
}

static bool take_clips(Page *page) {
    const Programme *programme = page->programme;
    page->takes = ARENA_NEW(&page->stage.arena, Take, programme->clip_count);
    if (!page->takes)
        return FAIL_MEMORY(page->context);
    for (int first = 0, end = 0; first < programme->clip_count; first = end) {
        while (end < programme->clip_count &&
               programme->clips[end].layer == programme->clips[first].layer)
            end++;
        if (!take_layer(page, first, end))
            return false;
    }
    return true;
}

// Clips mostly carry the same pieces as the one before, and then share its list.
static json_int_t add_outfit(json_t **outfits, const Take *take) {
    json_t *pieces = pack_pieces(take);
    if (json_equal(pieces, json_array_get(*outfits, json_array_size(*outfits) - 1)))
        json_decref(pieces);
    else
        json_push(outfits, pieces);
    return (json_int_t)json_array_size(*outfits) - 1;
}

static bool add_clip(Page *page, int index, json_t **clips, json_t **outfits) {
    const Clip *clip = &page->programme->clips[index];
    Take *take = &page->takes[index];
    bool is_ghost = page->programme->layers[clip->layer].is_ghost;
    Camera camera;
    Contacts contacts;
    if (!take_dress(take, page->bounds, GROUND_SIZES) ||
        !camera_create(take, 1400, 1000, &camera) || (!is_ghost && !take_contacts(take, &contacts)))
        return false;
    json_t *packed = pack_take(&page->block, take, &camera, is_ghost ? NULL : &contacts);
    json_put(&packed, "layer", json_integer(clip->layer));
    json_put(&packed, "label", clip->label ? json_text(clip->label) : json_null());
    json_put(&packed, "outfit", json_integer(add_outfit(outfits, take)));
    json_push(clips, packed);
    return true;
}

static json_t *pack_figures(Page *page) {
    json_t *figures = json_object();
    for (const Take *take = page->takes; take < page->takes + page->programme->clip_count; take++)
        for (int k = 0; k < take->piece_count; k++) {
            char key[16];
            snprintf(key, sizeof key, "%d", take->pieces[k].figure->number);
            if (!json_object_get(figures, key))
                json_put(&figures, key, pack_figure(&page->block, take->pieces[k].figure));
        }
    return figures;
}

static json_t *describe_units(const Signals *signals) {
    static const char *const UNITS[] = {
        [SIGNAL_POSITION] = "m",   [SIGNAL_ORIENTATION] = "", [SIGNAL_ANGLE] = "rad",
        [SIGNAL_VELOCITY] = "m/s", [SIGNAL_SPIN] = "rad/s",   [SIGNAL_RATE] = "rad/s",
        [SIGNAL_FORCE] = "N",      [SIGNAL_TORQUE] = "N m"};
    json_t *units = json_object();
    for (const Signal *signal = signals->items; signal < signals->items + signals->count; signal++)
        for (int c = 0; c < signal->width; c++)
            json_put(&units, signal->columns[c], json_string(UNITS[signal->kind]));
    return units;
}

static json_t *describe_page(Page *page) {
    const Programme *programme = page->programme;
    json_t *clips = json_array(), *outfits = json_array(), *layers = json_array();
    bool done = true;
    for (int c = 0; done && c < programme->clip_count; c++)
        done = !page->takes[c].row_count || add_clip(page, c, &clips, &outfits);
    for (const Overlay *own = programme->layers; own < programme->layers + programme->layer_count;
         own++)
        json_push(&layers,
                  json_pack("{so sb}", "name", json_text(own->name), "ghost", own->is_ghost));
    json_t *root = json_pack("{so sb sb so so so so so sO}", "scene",
                             json_text(file_name(programme->scene->path)), "flat",
                             programme->scene->dimensions == 2, "hasCamera",
                             !isnan(programme->scene->camera.position.x), "layers", layers, "clips",
                             clips, "outfits", outfits, "figures", pack_figures(page), "units",
                             describe_units(&page->stage.signals), "notes", page->notes);
    if (done && (root || FAIL_MEMORY(page->context)))
        return root;
    json_decref(root);
    return NULL;
}

// With every < escaped, no text of the user's can end the script or open a comment.
static char *write_html(const json_t *root, const Block *block) {
    char *json = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(9)), *html = NULL;
    unsigned char *encoded = malloc(block->size / 3 * 4 + 5);
    size_t size;
    FILE *stream = json && encoded ? open_memstream(&html, &size) : NULL;
    if (stream) {
        fputs(page_template, stream);
        fputs("<script type=\"application/json\" id=\"description\">", stream);
        for (char *rest = json; rest;) {
            fputs(strsep(&rest, "<"), stream);
            fputs(rest ? "\\u003c" : "", stream);
        }
        EVP_EncodeBlock(encoded, block->bytes, (int)block->size);
        fprintf(stream, "</script>\n<script type=\"text/plain\" id=\"arrays\">%s</script>\n",
                encoded);
        fputs("<script>main();</script>\n</body>\n</html>\n", stream);
        if (ferror(stream) | fclose(stream)) {
            free(html);
            html = NULL;
        }
    }
    free(json);
    free(encoded);
    return html;
}

char *page_create(Context *context, const Programme *programme, json_t *verdict) {
    Page page = {context, programme, .bounds = EMPTY_BOX, .notes = json_array()};
    json_t *root = stage_create(context, programme->scene, &page.stage) && take_clips(&page)
                       ? describe_page(&page)
                       : NULL;
    char *html = NULL;
    if (root && page.block.size > MOST_BLOCK_BYTES) {
        (void)FAIL_INPUT(context, "%s: a page of its meshes would be over %d MB; simplify them",
                         programme->scene->path, MOST_BLOCK_BYTES >> 20);
    } else if (root) {
        json_put(&root, "verdict", verdict ? json_incref(verdict) : json_null());
        if (!(html = write_html(root, &page.block)))
            (void)FAIL_MEMORY(context);
    }
    json_decref(root);
    json_decref(verdict);
    json_decref(page.notes);
    free(page.block.bytes);
    stage_free(&page.stage);
    return html;
}
