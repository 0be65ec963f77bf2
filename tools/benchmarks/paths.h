/* Recast and Detour, as C sees them. Lengths are in metres. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct detour;

/* Of 1 m cells. It ends the program if the mesh cannot be built. */
struct detour *detour_create(int columns, int rows,
                             bool (*is_floor)(const void *context, int column, int row),
                             const void *context);
void detour_destroy(struct detour *detour);
/* The length of the straightened path; negative unless it is whole. */
double detour_plan(struct detour *detour, const float from[3], const float to[3]);

#ifdef __cplusplus
}
#endif
