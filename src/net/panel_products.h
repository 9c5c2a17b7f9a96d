// Products on panels of 2 * LANES columns; panels.c includes this once for each LANES. A tile of
// the result stays in 12 vector registers while a panel of the right factor passes by.

#define COLUMNS (2 * LANES)

typedef float NAMED(Lanes) __attribute__((vector_size(LANES * sizeof(float))));
typedef NAMED(Lanes) NAMED(Tile)[TILE_ROWS][2];

// tile[r] += sum over k of a[r * across + k * along] b[k]
STAGE void NAMED(add_terms)(NAMED(Tile) tile, int rows, const float *a, int across, int along,
                            const float *b, int count) {
#pragma GCC unroll 4
    for (const float *end = b + count * COLUMNS; b < end; a += along, b += COLUMNS) {
        NAMED(Lanes) left = *(const NAMED(Lanes) *)b, right = *(const NAMED(Lanes) *)(b + LANES);
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++) {
            tile[r][0] += a[r * across] * left;
            tile[r][1] += a[r * across] * right;
        }
    }
}

STAGE void NAMED(multiply_tile)(int rows, Panels a, int first, const float *b, float *product) {
    NAMED(Tile) tile;
    NAMED(Lanes) *out = (NAMED(Lanes) *)&product[first * COLUMNS];
#pragma GCC unroll 12
    for (int k = 0; k < 2 * rows; k++)
        tile[k / 2][k % 2] = (NAMED(Lanes)){0};
    const float *own = &a.values[first * COLUMNS];
    int column = 0;
    for (; column + COLUMNS <= a.columns; column += COLUMNS, own += a.rows * COLUMNS)
        NAMED(add_terms)(tile, rows, own, COLUMNS, 1, &b[column * COLUMNS], COLUMNS);
    NAMED(add_terms)(tile, rows, own, COLUMNS, 1, &b[column * COLUMNS], a.columns - column);
#pragma GCC unroll 12
    for (int k = 0; k < 2 * rows; k++)
        out[k] = tile[k / 2][k % 2];
}

HOT_LOOP static void NAMED(multiply)(Panels a, const float *b, float *product) {
    for (int first = 0; first < a.rows; first += tile_rows(a.rows - first))
        if (tile_rows(a.rows - first) == TILE_ROWS)
            NAMED(multiply_tile)(TILE_ROWS, a, first, b, product);
        else
            NAMED(multiply_tile)(FEWEST_ROWS, a, first, b, product);
}

STAGE void NAMED(add_tile)(int rows, const float *a, const float *b, int count, float *sum) {
    NAMED(Tile) tile;
    NAMED(Lanes) *out = (NAMED(Lanes) *)sum;
#pragma GCC unroll 12
    for (int k = 0; k < 2 * rows; k++)
        tile[k / 2][k % 2] = (NAMED(Lanes)){0};
    NAMED(add_terms)(tile, rows, a, 1, COLUMNS, b, count);
#pragma GCC unroll 12
    for (int k = 0; k < 2 * rows; k++)
        out[k] += tile[k / 2][k % 2];
}

HOT_LOOP static void NAMED(add_outer)(Panels a, const float *b, float *sum) {
    for (int column = 0, rows; column < a.columns; column += rows) {
        int inner = column % COLUMNS;
        const float *own = &a.values[(ptrdiff_t)(column - inner) * a.rows + inner];
        rows = tile_rows(COLUMNS - inner);
        if (rows == TILE_ROWS)
            NAMED(add_tile)(TILE_ROWS, own, b, a.rows, &sum[column * COLUMNS]);
        else
            NAMED(add_tile)(FEWEST_ROWS, own, b, a.rows, &sum[column * COLUMNS]);
    }
}

#undef COLUMNS
