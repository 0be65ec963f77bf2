/* DetourCrowd, as C sees it: agents of 0.3 m who either wander, to one random point
 * within 40 m after another, or make one trip. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct detour_crowd;

struct detour_trip {
    float from_x, from_z, to_x, to_z;
};

struct detour_crowd_def {
    int columns, rows; /* of 1 m cells */
    bool (*is_floor)(const void *context, int column, int row);
    const void *context;
    int agents;
    float speed; /* metres a second */
    bool avoidance;
    /* One for each agent, or NULL if they wander. With trips, DetourCrowd is set for its best
     * avoidance, and not its fastest. */
    const struct detour_trip *trips;
};

/* It ends the program if the crowd cannot be made. */
struct detour_crowd *detour_crowd_create(const struct detour_crowd_def *def);
void detour_crowd_destroy(struct detour_crowd *peer);
/* Gives a new goal and a whole path to each wanderer that has none, or has arrived. */
void detour_crowd_plan(struct detour_crowd *peer);
void detour_crowd_update(struct detour_crowd *peer, float seconds);
void detour_crowd_locate(struct detour_crowd *peer, int agent, double *x, double *z);
/* The agents' mean speed now, which shows that they are walking. */
double detour_crowd_speed(struct detour_crowd *peer);

#ifdef __cplusplus
}
#endif
