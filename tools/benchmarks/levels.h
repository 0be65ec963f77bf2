/* Recast and Detour on a level of triangles, as C sees them. Lengths are in metres. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct recast;

struct recast_input {
    const float *vertices; /* three numbers each */
    const int *triangles;  /* three indexes each */
    int vertex_count, triangle_count;
    float radius, height, step, slope_degrees;
};

struct recast_path {
    const float *points; /* three numbers each; they last until the next query */
    int count;
};

/* It ends the program if the mesh cannot be built. */
struct recast *recast_create(const struct recast_input *input);
void recast_destroy(struct recast *peer);
int recast_polygon_count(const struct recast *peer);
/* The nearest point of the mesh. False unless it is within about a radius and a step. */
bool recast_nearest(struct recast *peer, const float at[3], float nearest[3]);
/* A point of the mesh, evenly by area, for three numbers from 0 to 1. The mesh is not empty. */
void recast_random(struct recast *peer, const float draws[3], float at[3]);
/* The straightened path, which has no points unless it is whole. */
struct recast_path recast_plan(struct recast *peer, const float from[3], const float to[3]);

#ifdef __cplusplus
}
#endif
