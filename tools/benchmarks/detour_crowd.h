/* DetourCrowd, as C sees it: agents of 0.3 m who keep going to a random point within 40 m. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct detour_crowd;

struct detour_crowd_def {
    int columns, rows; /* of 1 m cells */
    bool (*is_floor)(const void *context, int column, int row);
    const void *context;
    int agents;
    float speed; /* metres a second */
    bool avoidance;
};

/* It ends the program if the crowd cannot be made. */
struct detour_crowd *detour_crowd_create(const struct detour_crowd_def *def);
void detour_crowd_destroy(struct detour_crowd *peer);
/* Gives a new goal and a whole path to each agent that has none, or has arrived. */
void detour_crowd_plan(struct detour_crowd *peer);
void detour_crowd_update(struct detour_crowd *peer, float seconds);
/* The agents' mean speed now, which shows that they are walking. */
double detour_crowd_speed(struct detour_crowd *peer);

#ifdef __cplusplus
}
#endif
