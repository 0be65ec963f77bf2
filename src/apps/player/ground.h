/* Drawing the points of a player's commands. They are on the floor that an actor can reach from
 * where it is, with every door open and by any link. Solids and demolitions are ignored. Call
 * everything but ground_release inside pool_run on `pool`. */
#pragma once

#include "apps/player/player.h"

/* Initialise with `.content` and `.pool`. The rest is made when a point is first wanted. */
struct ground {
    const struct content *content;
    struct pool *pool;
    struct world *world;
    struct nav *nav;
    struct map linked; /* an island's label -> struct linked_island, if a link ends on it */
    VEC(const struct cast_member *) actors;
    struct zone_box field; /* on open ground: the cast, and a margin round it */
};

struct point_request {
    struct cast_member actor; /* its name is NULL if the command has none */
    const struct zone *zone;  /* or NULL */
    int64_t within_mm;        /* of the actor; 0 for no limit */
};

void ground_release(struct ground *ground);
/* Returns false if it finds no such point. */
bool ground_draw(struct ground *ground, struct point_request request, struct random *random,
                 struct player_moment moment, struct point *at);
/* Returns whether a point is on the floor, and in the zone unless that is NULL. */
bool ground_has(struct ground *ground, const struct zone *zone, struct point at);
/* Returns whether a walker that may open every door can go from one point to the other. */
bool ground_joins(struct ground *ground, struct point a, struct point b);
/* Returns the point of the floor that is at about the height of `at`, or else below it. */
struct point ground_settle(struct ground *ground, struct point at);
