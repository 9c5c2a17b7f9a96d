#include "report/page/packing.h"

#include "base/text.h"

enum { PLACE_WIDTH = 8 };

// Makes room for an array, which holds until the next is added. NULL: out of memory.
static void *add_array(Block *block, const char *type, size_t count, size_t size, json_t **name) {
    size_t start = block->size, end = start + (count * size + 3) / 4 * 4;
    *name = NULL;
    if (!ARRAY_RESERVE(block->bytes, block->capacity, end + 1))
        return NULL;
    *name = json_pack("[sII]", type, (json_int_t)start, (json_int_t)count);
    block->size = end;
    return memset(block->bytes + start, 0, end - start);
}

static float *add_floats(Block *block, size_t count, json_t **name) {
    return add_array(block, "Float32", count, sizeof(float), name);
}

static json_t *pack_vectors(Block *block, const Vec3 *vectors, int count) {
    json_t *name;
    float *values = add_floats(block, 3 * (size_t)count, &name);
    for (int k = 0; values && k < 3 * count; k++)
        values[k] = (float)AXIS(vectors[k / 3], k % 3);
    return name;
}

static json_t *pack_indices(Block *block, const int *indices, int count) {
    json_t *name;
    void *values = add_array(block, "Uint32", (size_t)count, sizeof(int), &name);
    if (values)
        memcpy(values, indices, (size_t)count * sizeof(int));
    return name;
}

json_t *pack_figure(Block *block, const Figure *figure) {
    json_t *packed = json_object();
    json_put(&packed, "points", pack_vectors(block, figure->points, figure->point_count));
    json_put(&packed, "normals", pack_vectors(block, figure->normals, figure->group_count));
    json_put(&packed, "pointOf", pack_indices(block, figure->point_of, figure->vertex_count));
    json_put(&packed, "groupOf", pack_indices(block, figure->group_of, figure->vertex_count));
    json_put(&packed, "triangles",
             pack_indices(block, *figure->triangles, 3 * figure->triangle_count));
    if (figure->colours)
        json_put(&packed, "colours", pack_vectors(block, figure->colours, figure->vertex_count));
    return packed;
}

static json_t *vector_json(Vec3 a) {
    return json_finite_array((double[]){a.x, a.y, a.z}, 3);
}

json_t *pack_pieces(const Take *take) {
    static const char *const ROLES[] = {[ROLE_SOLID] = "solid",
                                        [ROLE_GROUND] = "ground",
                                        [ROLE_FITTING] = "fitting",
                                        [ROLE_MARKER] = "marker"};
    json_t *pieces = json_array();
    for (const Piece *own = take->pieces; own < take->pieces + take->piece_count; own++) {
        Quat q = own->turn;
        json_push(&pieces,
                  json_pack("{si si ss so so so so}", "figure", own->figure->number, "mount",
                            own->mount, "role", ROLES[own->role], "scale", vector_json(own->scale),
                            "position", vector_json(own->position), "turn",
                            json_finite_array((double[]){q.v.x, q.v.y, q.v.z, q.w}, 4), "colour",
                            vector_json(own->colour)));
    }
    return pieces;
}

// Each row is a position, a quaternion x y z w, and a stretch.
static json_t *pack_places(Block *block, const Take *take, const Course *course) {
    int rows = course->places ? take->row_count : 1;
    json_t *name;
    float *values = add_floats(block, PLACE_WIDTH * (size_t)rows, &name);
    for (int row = 0; values && row < rows; row++) {
        Place p = course_row(course, row);
        const double own[PLACE_WIDTH] = {p.position.x, p.position.y, p.position.z, p.turn.v.x,
                                         p.turn.v.y,   p.turn.v.z,   p.turn.w,     p.stretch};
        for (int k = 0; k < PLACE_WIDTH; k++)
            *values++ = (float)own[k];
    }
    return name;
}

// In 16 bits, as steps from the low corner of the take's bounds.
static json_t *pack_points(Block *block, const Take *take, const Course *course, int count) {
    double step = 2 * box_ball(take->bounds).radius / UINT16_MAX;
    json_t *name;
    uint16_t *values = add_array(block, "Uint16", 3 * (size_t)count * (size_t)take->row_count,
                                 sizeof *values, &name);
    for (int row = 0; values && row < take->row_count; row++)
        for (int k = 0; k < 3 * count; k++)
            *values++ = (uint16_t)lround(
                (AXIS(course->points[row][k / 3], k % 3) - AXIS(take->bounds.low, k % 3)) / step);
    return json_pack("{so so sf}", "steps", name, "low", vector_json(take->bounds.low), "step",
                     step);
}

static json_t *pack_course(Block *block, const Take *take, int mount) {
    const Course *course = &take->courses[mount];
    const Mount *own = &take->stage->mounts[mount];
    if (course->absent)
        return json_null();
    json_t *packed = json_object(), *name;
    if (course->points)
        json_put(&packed, "points", pack_points(block, take, course, own->figure->point_count));
    else
        json_put(&packed, "places", pack_places(block, take, course));
    if (own->kind == MOUNT_BODY && course_moves(course))
        json_put(&packed, "center", vector_json(take->extents[mount].center));
    if (course->unmeasured) {
        void *flags = add_array(block, "Uint8", (size_t)take->row_count, 1, &name);
        if (flags)
            memcpy(flags, course->unmeasured, (size_t)take->row_count);
        json_put(&packed, "unmeasured", name);
    }
    return packed;
}

// One that never changes is a number, and one that is empty is null.
static json_t *pack_column(Block *block, const Take *take, const double *column, double origin) {
    double first = column[take->rows[0]];
    int same = 0;
    for (int row = 0; row < take->row_count; row++)
        same +=
            isnan(first) ? isnan(column[take->rows[row]]) != 0 : column[take->rows[row]] == first;
    if (same == take->row_count)
        return json_finite(first - origin);
    json_t *name;
    float *values = add_floats(block, (size_t)take->row_count, &name);
    for (int row = 0; values && row < take->row_count; row++)
        values[row] = (float)(column[take->rows[row]] - origin);
    return name;
}

// NAME.mean.x and so on: a recording of points alone has nothing else to plot.
static void add_mean_point(Block *block, const Take *take, int body, json_t **columns) {
    const Mount *mount = &take->stage->mounts[body];
    const Course *course = &take->courses[body];
    for (int axis = 0; axis < 3; axis++) {
        json_t *name;
        const char *text = arena_format(&take->stage->arena, "%s.mean.%c", mount->name, 'x' + axis);
        float *values = add_floats(block, (size_t)take->row_count, &name);
        for (int row = 0; values && row < take->row_count; row++) {
            double sum = course->unmeasured && course->unmeasured[row] ? NAN : 0;
            for (int p = 0; p < mount->figure->point_count; p++)
                sum += AXIS(course->points[row][p], axis);
            values[row] = (float)(sum / mount->figure->point_count);
        }
        json_push(columns, json_pack("[oo]", text ? json_text(text) : NULL, name));
    }
}

json_t *pack_take(Block *block, const Take *take, const Camera *camera, const Contacts *contacts) {
    const Recording *recording = take->recording;
    Ball ball = box_ball(take->bounds);
    json_t *courses = json_array(), *columns = json_array();
    for (int m = 0; take->piece_count && m < take->stage->mount_count; m++)
        json_push(&courses, pack_course(block, take, m));
    for (const Column *own = recording->columns; own < recording->columns + recording->column_count;
         own++)
        json_push(&columns, json_pack("[oo]", json_text(own->name),
                                      pack_column(block, take, own->values, 0)));
    for (int b = 0; b < take->stage->scene->body_count; b++)
        if (take->courses[b].points)
            add_mean_point(block, take, b, &columns);
    // The start is text, to keep all of its digits.
    char start[NUMBER_TEXT_SIZE];
    text_from_number(take->time[0], start);
    json_t *packed = json_pack(
        "{si ss so so so s{so sf} s{so so sf sf}}", "rows", take->row_count, "start", start, "time",
        pack_column(block, take, recording->time, take->time[0]), "courses", courses, "columns",
        columns, "ball", "center", vector_json(ball.center), "radius", ball.radius, "camera",
        "position", vector_json(camera->position), "target", vector_json(camera->target), "fov",
        camera->fov_degrees, "aspect", (double)camera->width / camera->height);
    if (contacts && contacts->starts[take->row_count]) {
        json_put(&packed, "contactStarts",
                 pack_indices(block, contacts->starts, take->row_count + 1));
        json_put(&packed, "contacts",
                 pack_vectors(block, contacts->points, contacts->starts[take->row_count]));
    }
    return packed;
}
