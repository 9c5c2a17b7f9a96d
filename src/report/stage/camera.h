// A pinhole camera. Pixels count from the top left corner, so their centres are at halves.
#pragma once

#include "report/stage/stage.h"

typedef struct {
    Vec3 position, target;
    Vec3 right, down, forward; // unit
    double fov_degrees;        // vertical
    double focal;              // pixels
    int width, height;
} Camera;

// The scene's own. What that leaves out is chosen so that the take's motion fills the picture.
bool camera_create(const Take *take, int width, int height, Camera *camera);

// (x depth, y depth, depth), for the pixel (x, y).
static inline Vec3 camera_project(const Camera *camera, Vec3 point) {
    Vec3 offset = vec3_sub(point, camera->position);
    double depth = vec3_dot(camera->forward, offset);
    return vec3(camera->focal * vec3_dot(camera->right, offset) + camera->width / 2.0 * depth,
                camera->focal * vec3_dot(camera->down, offset) + camera->height / 2.0 * depth,
                depth);
}

// From the camera through a pixel, to a depth of 1.
static inline Vec3 camera_ray(const Camera *camera, double x, double y) {
    return vec3_add_scaled(
        vec3_add_scaled(camera->forward, (x - camera->width / 2.0) / camera->focal, camera->right),
        (y - camera->height / 2.0) / camera->focal, camera->down);
}
