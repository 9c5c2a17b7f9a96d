// Colours for a shot. Four samples in each pixel find its triangles, and each of those is shaded
// once, at the pixel's centre. A flat scene is not lit.
#include "math/dense.h"
#include "report/picture/shadow.h"

enum { SAMPLES = 4, STRIP_ROWS = 16, LONGEST_RUN = 128, LEVELS = 4096 };
static const Vec3 BACKGROUND = {0.9, 0.915, 0.94};
static const double SUN = 0.56, SKY = 0.5, GLOSS = 0.16;
static const float CHECK_CONTRAST = 0.035F;

typedef struct {
    const Shot *shot;
    bool is_flat;
    Vec3 light, halfway; // towards the light; and between that and the camera
    Shadows shadows;
    Ball motion;
    double check;                    // m: the side of the ground's squares, a round number
    double clearing;                 // m: beyond it the ground fades away
    unsigned char bytes[LEVELS + 1]; // sRGB, by linear value
} Shader;

static inline Vec3 mix(Vec3 a, Vec3 b, double share) {
    return vec3_add_scaled(a, share, vec3_sub(b, a));
}

static inline double sky_light(const Shader *shader, Vec3 normal) {
    return SKY * (0.72 + 0.28 * normal.z) - 0.1 * vec3_dot(normal, shader->shot->camera->forward);
}

static inline Vec3 light_surface(const Shader *shader, Vec3 colour, Vec3 point, Vec3 normal) {
    double facing = vec3_dot(normal, shader->light);
    double sun = facing > 0 ? shadows_light(&shader->shadows, point, normal) : 0;
    double gloss = larger(0, vec3_dot(normal, shader->halfway));
    for (int k = 0; k < 5; k++)
        gloss *= gloss;
    return vec3_add_scaled(vec3_scale(sky_light(shader, normal) + SUN * sun * facing, colour),
                           GLOSS * sun * gloss, vec3(1, 1, 1));
}

// A square wave from -1 to 1, of period 2, whose edges are 1 / sharpness wide.
static inline float square_wave(float phase, float sharpness) {
    float turns = phase / 2 - 0.25F, wave = (4 * fabsf(turns - rintf(turns)) - 1) * sharpness;
    return (fabsf(wave + 1) - fabsf(wave - 1)) / 2;
}

// Most of a picture is ground, so it is shaded in runs of pixels, by a vector loop.
HOT_LOOP static void shade_ground(const Shader *shader, const Facet *facet, double x, double y,
                                  int count, Vec3 *colours) {
    const Camera *camera = shader->shot->camera;
    const Item *item = &shader->shot->items[facet->item];
    Vec3 ray = camera_ray(camera, x, y), step = vec3_scale(1 / camera->focal, camera->right);
    Vec3 normal = item->normals[0], middle = vec3_sub(shader->motion.center, camera->position);
    // In squares along the ground, and up from it: the camera, the first ray and the motion.
    float eyes[3], rays[3], steps[3], middles[3];
    for (int k = 0; k < 3; k++) {
        Vec3 axis =
            k < 2 ? direction_or(vec3_sub(item->points[k + 1], item->points[0]), normal) : normal;
        axis = vec3_scale(1 / shader->check, axis);
        eyes[k] =
            (float)remainder(vec3_dot(axis, vec3_sub(camera->position, item->place.position)), 2);
        rays[k] = (float)vec3_dot(axis, ray);
        steps[k] = (float)vec3_dot(axis, step);
        middles[k] = (float)vec3_dot(axis, middle);
    }
    double height = vec3_dot(normal, vec3_sub(camera->position, item->points[0])) / shader->check;
    float nearness = (float)linear_at(facet->nearness, x, y), slope = (float)facet->nearness.x;
    float resolution = (float)(camera->focal * height),
          clearing = (float)pow(shader->clearing / shader->check, 2);
    float depths[LONGEST_RUN], checks[LONGEST_RUN], clarities[LONGEST_RUN];
    for (int k = 0; k < count; k++) {
        float depth = depths[k] = 1 / (fabsf(nearness + slope * (float)k) + 1e-12F), sight[3],
              square = 0, far = 0;
        for (int axis = 0; axis < 3; axis++) {
            sight[axis] = depth * (rays[axis] + steps[axis] * (float)k);
            square += sight[axis] * sight[axis];
            far += (sight[axis] - middles[axis]) * (sight[axis] - middles[axis]);
        }
        checks[k] = 1 + CHECK_CONTRAST * square_wave(eyes[0] + sight[0], resolution / square) *
                            square_wave(eyes[1] + sight[1], resolution / square);
        clarities[k] = clearing / (clearing + far);
    }
    double sun = SUN * larger(0, vec3_dot(normal, shader->light));
    // A wall is lifted towards a floor's brightness, so that it stays a backdrop.
    double sky = sky_light(shader, vec3_axis(2)) + 0.7 * (SUN * shader->light.z - sun);
    for (int k = 0; k < count; k++) {
        Vec3 point = vec3_add_scaled(camera->position, depths[k], vec3_add_scaled(ray, k, step));
        double light = checks[k] * (sky + sun * shadows_light(&shader->shadows, point, normal));
        colours[k] = mix(BACKGROUND, vec3_scale(light, item->piece->colour), clarities[k]);
    }
}

static inline bool is_lit_ground(const Shader *shader, int facet) {
    return facet >= 0 && !shader->is_flat &&
           shader->shot->items[shader->shot->facets.items[facet].item].piece->role == ROLE_GROUND;
}

static inline Vec3 shade(const Shader *shader, int index, double x, double y) {
    if (index < 0)
        return BACKGROUND;
    const Facet *facet = &shader->shot->facets.items[index];
    const Item *item = &shader->shot->items[facet->item];
    const Figure *figure = item->piece->figure;
    const int *corners = figure->triangles[facet->triangle];
    Vec3 colour = item->piece->colour;
    if (is_lit_ground(shader, index)) {
        shade_ground(shader, facet, x, y, 1, &colour);
        return colour;
    }
    Vec3 weights = facet_weights(facet, x, y);
    if (figure->colours)
        colour =
            vec3_times(colour, blend_of(weights, figure->colours[corners[0]],
                                        figure->colours[corners[1]], figure->colours[corners[2]]));
    for (int k = 0; item->fading > 0 && k < 3; k++) // in about the eye's own scale, to keep the hue
        AXIS(colour, k) = pow(item->fading + (1 - item->fading) * sqrt(AXIS(colour, k)), 2);
    if (shader->is_flat)
        return colour;
    Vec3 point = triangle_point(figure, item->points, facet->triangle, weights);
    Vec3 normal = direction_or(blend_of(weights, item->normals[figure->group_of[corners[0]]],
                                        item->normals[figure->group_of[corners[1]]],
                                        item->normals[figure->group_of[corners[2]]]),
                               vec3_axis(2));
    bool is_back =
        vec3_dot(vec3_sub(point, shader->shot->camera->position),
                 vector_area(figure_corner(figure, item->points, facet->triangle, 0),
                             figure_corner(figure, item->points, facet->triangle, 1),
                             figure_corner(figure, item->points, facet->triangle, 2))) > 0;
    return light_surface(shader, colour, point, vec3_scale(is_back ? -1 : 1, normal));
}

// `facets` are its samples', `width` apart.
static inline Vec3 shade_pixel(const Shader *shader, const int *facets, int width, int x, int y) {
    Vec3 sum = {0};
    for (int s = 0; s < SAMPLES; s++) {
        int earlier = 0, count = 0;
        for (int other = 0; other < SAMPLES; other++) {
            count += facets[other * width] == facets[s * width];
            earlier += other < s && facets[other * width] == facets[s * width];
        }
        if (!earlier)
            sum = vec3_add_scaled(sum, (double)count / SAMPLES,
                                  shade(shader, facets[s * width], x + 0.5, y + 0.5));
    }
    return sum;
}

// How many pixels from here on have this one's first facet in every sample.
static inline int run_length(const int *facets, int width, int most) {
    int length = 0;
    for (; length < most && length < LONGEST_RUN; length++)
        for (int s = 0; s < SAMPLES; s++)
            if (facets[s * width + length] != *facets)
                return length;
    return length;
}

HOT_LOOP static void shade_row(const Shader *shader, const int *facets, int y,
                               unsigned char *pixels) {
    int width = shader->shot->facets.width;
    for (int x = 0, count; x < width; x += count) {
        Vec3 colours[LONGEST_RUN];
        count = run_length(&facets[x], width, width - x);
        if (!count)
            colours[count++] = shade_pixel(shader, &facets[x], width, x, y);
        else if (is_lit_ground(shader, facets[x]))
            shade_ground(shader, &shader->shot->facets.items[facets[x]], x + 0.5, y + 0.5, count,
                         colours);
        else
            for (int k = 0; k < count; k++)
                colours[k] = shade(shader, facets[x], x + k + 0.5, y + 0.5);
        for (int k = 0; k < count; k++)
            for (int c = 0; c < 3; c++)
                *pixels++ =
                    shader->bytes[(int)(0.5 + LEVELS * larger(smaller(AXIS(colours[k], c), 1), 0))];
    }
}

// The light is high, over the camera's left shoulder.
static bool shader_create(Arena *arena, const Shot *shot, Shader *shader) {
    const Camera *camera = shot->camera;
    Vec3 light =
        vec3_add_scaled(vec3_add_scaled(vec3_axis(2), -0.5, camera->right), -0.3, camera->forward);
    *shader = (Shader){shot, shot->take->stage->scene->dimensions == 2,
                       direction_or(light, vec3_axis(2)), .motion = box_ball(shot->take->bounds)};
    shader->halfway = direction_or(vec3_sub(shader->light, camera->forward), shader->light);
    double distance = vec3_length(vec3_sub(shader->motion.center, camera->position));
    double size = larger(distance, shader->motion.radius), decade = pow(10, floor(log10(size / 8)));
    shader->check = decade * (size / 8 > 5 * decade ? 5 : size / 8 > 2 * decade ? 2 : 1);
    shader->clearing = 1.6 * size;
    for (int level = 0; level <= LEVELS; level++)
        shader->bytes[level] =
            (unsigned char)(255 * srgb_from_linear((double)level / LEVELS) + 0.5);
    return shader->is_flat || shadows_create(arena, shot, shader->light, &shader->shadows);
}

bool shot_draw(Arena *scratch, const Shot *shot, unsigned char *pixels) {
    ptrdiff_t width = shot->facets.width, height = shot->facets.height;
    Shader shader;
    Strip strip;
    if (!shader_create(scratch, shot, &shader) ||
        !strip_create(scratch, (int)width, STRIP_ROWS, SAMPLES, &strip))
        return false;
    for (; strip.first < height; strip.first += STRIP_ROWS) {
        raster_strip(&shot->facets, &strip);
        for (int y = strip.first; y < strip.first + STRIP_ROWS && y < height; y++)
            shade_row(&shader, &strip.facets[(y - strip.first) * SAMPLES * width], y,
                      &pixels[3 * width * y]);
    }
    return true;
}

bool shot_draw_depth(Arena *scratch, const Shot *shot, unsigned char *pixels) {
    Strip all;
    if (!strip_create(scratch, shot->facets.width, shot->facets.height, 1, &all))
        return false;
    raster_strip(&shot->facets, &all);
    size_t count = (size_t)shot->facets.width * (size_t)shot->facets.height;
    double low = INFINITY, high = 0;
    for (size_t k = 0; k < count; k++) {
        low = smaller(low, all.nearness[k]);
        high = larger(high, all.nearness[k]);
    }
    double scale = high > low && isfinite(high) ? 255 / (high - low) : 0;
    for (size_t k = 0; k < count; k++)
        memset(&pixels[3 * k], (int)(scale * (smaller(all.nearness[k], 1e30) - low) + 0.5), 3);
    return true;
}
