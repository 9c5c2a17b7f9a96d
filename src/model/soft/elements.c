#include "model/soft/elements.h"

#include <stdint.h>

enum { CHUNK_PACKS = 128, LAST_COLOUR = 63 };

// Of the spacing. A lower cell is softened, so that it does not set
// the time step; it has little volume to lose.
static const double SLIVER = 0.35;

static bool allocate(Arena *arena, Elements *elements) {
    size_t packs = (size_t)(elements->pack_count = (elements->count + PACK - 1) / PACK);
    elements->nodes = ARENA_TAKE(arena, int, packs *(size_t)elements->corners *PACK);
    elements->shapes = ARENA_LINES(arena, Pack, packs * (size_t)elements->shape_width);
    elements->weights = ARENA_LINES(arena, Pack, packs);
    elements->reads = ARENA_TAKE(arena, unsigned, packs *(size_t)elements->corners *PACK);
    elements->writes = ARENA_TAKE(arena, unsigned, packs *(size_t)elements->corners *PACK);
    return elements->nodes && elements->reads && elements->writes && elements->shapes &&
           elements->weights;
}

static void set_element(const Elements *elements, int index, const int *nodes, const double *shape,
                        double weight) {
    ptrdiff_t pack = index / PACK, lane = index % PACK;
    for (int k = 0; k < elements->corners; k++) {
        ptrdiff_t at = (pack * elements->corners + k) * PACK + lane;
        elements->nodes[at] = nodes[k];
        elements->reads[at] = (unsigned)nodes[k] * sizeof(Pack);
        elements->writes[at] = (unsigned)nodes[k] * sizeof(Quad);
    }
    for (int k = 0; k < elements->shape_width; k++)
        elements->shapes[pack * elements->shape_width + k][lane] = shape[k];
    elements->weights[pack][lane] = index < elements->count ? weight : 0;
}

static int end_of_chunk(const Elements *elements, int chunk) {
    return (int)smaller((chunk + 1) * CHUNK_PACKS, elements->pack_count);
}

// Greedily. Chunks that find no other colour take the last, which runs on one thread.
static bool colour_chunks(Arena *arena, int node_count, Elements *elements) {
    int count = (elements->pack_count + CHUNK_PACKS - 1) / CHUNK_PACKS;
    elements->chunks = ARENA_TAKE(arena, int, count);
    elements->colour_starts = ARENA_NEW(arena, int, LAST_COLOUR + 2);
    ArenaMark mark = arena_mark(arena);
    uint64_t *used = ARENA_NEW(arena, uint64_t, node_count);
    int *colours = ARENA_TAKE(arena, int, count);
    if (!elements->chunks || !elements->colour_starts || !used || !colours)
        return false;
    for (int chunk = 0; chunk < count; chunk++) {
        const int *first = elements_corner(elements, chunk * CHUNK_PACKS, 0);
        const int *end = elements_corner(elements, end_of_chunk(elements, chunk), 0);
        uint64_t taken = 0;
        for (const int *node = first; node < end; node++)
            taken |= used[*node];
        colours[chunk] = __builtin_ctzll(~taken | UINT64_C(1) << LAST_COLOUR);
        for (const int *node = first; node < end; node++)
            used[*node] |= UINT64_C(1) << colours[chunk];
    }
    for (int placed = 0; placed < count;) {
        for (int chunk = 0; chunk < count; chunk++)
            if (colours[chunk] == elements->colour_count)
                elements->chunks[placed++] = chunk;
        elements->colour_starts[++elements->colour_count] = placed;
    }
    arena_release(arena, mark);
    return true;
}

// Materials are isotropic, so each cell may lie at rest in axes that make its edges triangular.
static double shape_cell(const Lattice *lattice, const int nodes[4], double shape[CELL_SHAPES]) {
    Vec3 edges[3];
    for (int k = 0; k < 3; k++)
        edges[k] = vec3_sub(lattice->nodes[nodes[k + 1]], lattice->nodes[nodes[0]]);
    Vec3 x = direction_or(edges[0], vec3_axis(0)), y = direction_across(x, edges[1]);
    Vec3 axes[3] = {x, y, vec3_cross(x, y)};
    Mat3 rest;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rest.at[i][j] = j < i ? 0 : vec3_dot(axes[i], edges[j]);
    for (int i = 0; i < 3; i++)
        rest.at[i][i] = larger(rest.at[i][i], 1e-9 * lattice->spacing);
    Mat3 inverse = mat3_inverse(&rest);
    Vec3 sum = vec3(0, 0, 0);
    double steepest = 0; // one over its least height
    for (int i = 0, k = 0; i < 3; i++) {
        for (int j = i; j < 3; j++)
            shape[k++] = inverse.at[i][j];
        sum = vec3_add(sum, mat3_row(&inverse, i));
        steepest = larger(steepest, vec3_length(mat3_row(&inverse, i)));
    }
    double height =
        smaller(1, 1 / (larger(steepest, vec3_length(sum)) * SLIVER * lattice->spacing));
    shape[CELL_ALARM] = pow(height, 4);
    return shape[CELL_ALARM] * rest.at[0][0] * rest.at[1][1] * rest.at[2][2] / 6;
}

bool elements_of_cells(Arena *arena, const Lattice *lattice, Elements *elements) {
    *elements = (Elements){.count = lattice->cell_count, .corners = 4, .shape_width = CELL_SHAPES};
    if (!allocate(arena, elements))
        return false;
    for (int k = 0; k < elements->pack_count * PACK; k++) {
        const int *nodes = lattice->cells[k < elements->count ? k : elements->count - 1];
        double shape[CELL_SHAPES], weight = shape_cell(lattice, nodes, shape);
        set_element(elements, k, nodes, shape, weight);
    }
    return colour_chunks(arena, lattice->node_count, elements);
}

bool elements_of_links(Arena *arena, const Lattice *lattice, const IndexPair *links, int count,
                       Elements *elements) {
    *elements = (Elements){.count = count, .corners = 2, .shape_width = 1};
    if (!allocate(arena, elements))
        return false;
    for (int k = 0; k < elements->pack_count * PACK; k++) {
        IndexPair link = links[k < count ? k : count - 1];
        double length = vec3_length(vec3_sub(lattice->nodes[link.a], lattice->nodes[link.b]));
        set_element(elements, k, (int[4]){link.a, link.b}, (double[CELL_SHAPES]){length}, 1);
    }
    return colour_chunks(arena, lattice->node_count, elements);
}

static double run_chunk(const Elements *elements, int place, ElementKernel *kernel,
                        const void *job) {
    int chunk = elements->chunks[place];
    return kernel(job, chunk * CHUNK_PACKS, end_of_chunk(elements, chunk));
}

// On a busy machine, threads that meet every few microseconds spend their time waiting.
double elements_run(const Elements *elements, int threads, ElementKernel *kernel, const void *job) {
    enum { WORTH_THREADS = 20000 };
    double largest = 0;
    threads = elements->count < WORTH_THREADS ? 1 : threads;
    for (int colour = 0; colour < elements->colour_count; colour++) {
        int first = elements->colour_starts[colour], end = elements->colour_starts[colour + 1];
        if (threads > 1 && end - first > 1 && colour < LAST_COLOUR) {
#pragma omp parallel for num_threads(threads) reduction(max : largest)
            for (int place = first; place < end; place++)
                largest = larger(largest, run_chunk(elements, place, kernel, job));
        } else {
            for (int place = first; place < end; place++)
                largest = larger(largest, run_chunk(elements, place, kernel, job));
        }
    }
    return largest;
}
