#include "report/picture/shot.h"

static const double MOST_FADING = 0.7, LEAST_FADING = 0.2;

static bool place_item(Arena *arena, const Course *course, Instant instant, Item *item) {
    const Piece *piece = item->piece;
    const Figure *figure = piece->figure;
    item->place = course_place(course, instant);
    item->points = ARENA_TAKE(arena, Vec3, figure->point_count);
    item->normals = ARENA_TAKE(arena, Vec3, figure->group_count);
    if (!item->points || !item->normals)
        return false;
    for (int p = 0; p < figure->point_count; p++)
        item->points[p] = course->points
                              ? course_point(course, instant, p)
                              : place_apply(&item->place, piece_point(piece, figure->points[p]));
    if (course->points)
        figure_normals(figure, item->points, item->normals);
    for (int g = 0; !course->points && g < figure->group_count; g++)
        item->normals[g] = quat_apply(item->place.turn, piece_normal(piece, figure->normals[g]));
    return true;
}

static bool place_items(Arena *arena, Shot *shot, double time, double fading) {
    const Take *take = shot->take;
    Instant instant = take_instant(take, time);
    for (const Piece *piece = take->pieces; piece < take->pieces + take->piece_count; piece++) {
        const Course *course = &take->courses[piece->mount];
        Item *item = &shot->items[shot->item_count++];
        *item = (Item){piece, .fading = fading};
        if (piece->role == ROLE_MARKER || (fading > 0 && !course_moves(course)))
            continue;
        if (!place_item(arena, course, instant, item))
            return false;
        shot->triangle_count += piece->figure->triangle_count;
    }
    return true;
}

static bool project_item(Arena *arena, Shot *shot, int index) {
    const Item *item = &shot->items[index];
    const Figure *figure = item->piece->figure;
    ArenaMark mark = arena_mark(arena);
    Vec3 *seen = ARENA_TAKE(arena, Vec3, figure->point_count);
    for (int p = 0; seen && p < figure->point_count; p++)
        seen[p] = camera_project(shot->camera, item->points[p]);
    bool one_sided = item->piece->role == ROLE_GROUND && shot->take->stage->scene->dimensions == 3;
    for (int t = 0; seen && t < figure->triangle_count; t++) {
        const Vec3 corners[3] = {figure_corner(figure, seen, t, 0),
                                 figure_corner(figure, seen, t, 1),
                                 figure_corner(figure, seen, t, 2)};
        facets_add(&shot->facets, corners, NULL, one_sided, index, t);
    }
    arena_release(arena, mark);
    return seen;
}

bool shot_create(Arena *arena, const Take *take, const Camera *camera, const double *times,
                 int time_count, Shot *shot) {
    *shot = (Shot){take, camera, .items = ARENA_TAKE(arena, Item, take->piece_count * time_count)};
    if (!shot->items)
        return false;
    for (int k = time_count - 1; k >= 0; k--) {
        double fading = MOST_FADING + (LEAST_FADING - MOST_FADING) * k / time_count;
        if (!place_items(arena, shot, times[k], k == time_count - 1 ? 0 : fading))
            return false;
    }
    shot->facets =
        (Facets){ARENA_TAKE(arena, Facet, shot->triangle_count), 0, camera->width, camera->height};
    for (int k = 0; shot->facets.items && k < shot->item_count; k++) {
        Item *item = &shot->items[k];
        // In a flat scene, earlier times lie underneath.
        for (int p = 0; item->points && take->stage->scene->dimensions == 2 && item->fading > 0 &&
                        p < item->piece->figure->point_count;
             p++)
            item->points[p].z -= 1e-2 * item->fading * box_ball(take->bounds).radius;
        if (item->points && !project_item(arena, shot, k))
            return false;
    }
    return shot->facets.items;
}
