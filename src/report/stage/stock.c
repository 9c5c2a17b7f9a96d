// The figures that every plain shape is a stretched copy of.
#include "report/stage/figure.h"

static const double MARK_SHADE = 0.5;

// An outline of (radius, z), from the bottom up, swept about z.
typedef struct {
    double (*outline)[2];
    int rings;
} Profile;

static bool find_profile(Arena *arena, Stock stock, int sides, Profile *profile) {
    static const double CYLINDER[][2] = {{0, -1}, {1, -1}, {1, 1}, {0, 1}};
    static const double DISK[][2] = {{1, 0}, {0, 0}};
    bool is_round = stock <= STOCK_DOME;
    profile->rings = stock == STOCK_DOME              ? sides / 4 + 1
                     : is_round                       ? sides / 2 + 1
                     : stock == STOCK_MARKED_CYLINDER ? 4
                                                      : 2;
    profile->outline = arena_take(arena, (size_t)profile->rings, sizeof *profile->outline);
    for (int r = 0; profile->outline && r < profile->rings; r++) {
        double from_top = 2 * M_PI * (profile->rings - 1 - r) / sides, sine = sin(from_top);
        const double on_ball[2] = {sine > 1e-9 ? sine : 0, cos(from_top)};
        memcpy(profile->outline[r],
               is_round              ? on_ball
               : stock >= STOCK_DISK ? DISK[r]
                                     : CYLINDER[r + (stock == STOCK_TUBE)],
               sizeof *profile->outline);
    }
    return profile->outline;
}

static bool is_marked(Stock stock, int side, int sides, bool is_upper) {
    if (stock == STOCK_MARKED_BALL)
        return (4 * side / sides + is_upper) % 2;
    return (stock == STOCK_MARKED_CYLINDER || stock == STOCK_MARKED_DISK) && 8 * side < sides;
}

static Figure *sweep(Arena *arena, Stock stock, int sides) {
    Profile profile;
    if (!find_profile(arena, stock, sides, &profile))
        return NULL;
    int most = 2 * sides * profile.rings, count = 0;
    Vec3 *points = ARENA_TAKE(arena, Vec3, sides * profile.rings);
    Vec3 *shades = ARENA_TAKE(arena, Vec3, most);
    int(*triangles)[3] = arena_take(arena, (size_t)most, sizeof *triangles);
    if (!points || !shades || !triangles)
        return NULL;
    bool any_mark = false;
    for (int r = 0; r < profile.rings; r++)
        for (int s = 0; s < sides; s++) {
            double radius = profile.outline[r][0], angle = 2 * M_PI * s / sides;
            int own = r * sides + s, next = r * sides + (s + 1) % sides;
            points[own] = vec3(radius * cos(angle), radius * sin(angle), profile.outline[r][1]);
            const int halves[2][3] = {{own, next, next + sides}, {own, next + sides, own + sides}};
            bool marked = is_marked(stock, s, sides, 2 * r + 1 >= profile.rings);
            for (int h = 0; r + 1 < profile.rings && h < 2; h++)
                if (profile.outline[r + h][0] > 0) {
                    shades[count] = vec3_scale(marked ? MARK_SHADE : 1, vec3(1, 1, 1));
                    memcpy(triangles[count++], halves[h], sizeof *triangles);
                    any_mark |= marked;
                }
        }
    Figure *figure = figure_create(arena, points, sides * profile.rings, triangles, count,
                                   (MeshColours){.of_triangles = any_mark ? shades : NULL});
    if (figure)
        figure->is_ball = stock <= STOCK_DOME;
    return figure;
}

Figure *figure_of_stock(Arena *arena, Stock stock, int sides) {
    static const Vec3 SQUARE[] = {{-1, -1, 0}, {1, -1, 0}, {-1, 1, 0}, {1, 1, 0}};
    static const Vec3 CUBE[] = {{-1, -1, 1},  {1, -1, 1},  {-1, 1, 1},  {1, 1, 1},
                                {-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}};
    static const int FACES[][3] = {{0, 1, 3}, {0, 3, 2}, {4, 7, 5}, {4, 6, 7},
                                   {4, 5, 1}, {4, 1, 0}, {6, 2, 3}, {6, 3, 7},
                                   {4, 0, 2}, {4, 2, 6}, {5, 7, 3}, {5, 3, 1}};
    if (stock == STOCK_SQUARE)
        return figure_create(arena, SQUARE, 4, FACES, 2, (MeshColours){0});
    return stock == STOCK_CUBE ? figure_create(arena, CUBE, 8, FACES, 12, (MeshColours){0})
                               : sweep(arena, stock, sides);
}
