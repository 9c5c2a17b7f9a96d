// What scene_read really allocates: the Scene, and beside it what the writers need.
#pragma once

#include "format/yaml/document.h"
#include "model/scene.h"

typedef struct {
    const Node *node; // the literal or the {fit: ...} or {column: ...}; NULL for a default
    int component;    // its place in `fit`, where that is a list
    bool used;        // by anything but the `parameters` block
} NumberOrigin;

typedef struct {
    Scene scene; // first, so that the two pointers convert; its names point into the document
    Document document;
    NumberOrigin *origins; // [number]; like scene.numbers, from malloc
} StoredScene;
