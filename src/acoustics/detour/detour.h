/* Detours: sound paths round and over screens (world/screen.h), on any kind of level. Call inside
 * pool_run.
 *
 * A query is first answered as if there were no solids. A screen can only take paths away, so an
 * answer stands unless a screen is on its path. For each of the others, a search (search.h) finds
 * routes by the edges of the screens and of the level, and string pulling makes them taut.
 *
 * So no graph of the level knows of solids: adding or removing one rebuilds nothing. */
#pragma once

#include "acoustics/mesh/pull.h"
#include "acoustics/query.h"
#include "world/screen.h"

struct detour_search;
struct detour_node;

enum { DETOUR_BLOCKED = -1 };

/* What a detour needs from its kind of level. A "loss" is the level's own measure of the closed
 * doors on a route: it starts from 0 and never falls. Any function but `cross` may be NULL. */
struct detour_level {
    void *context;
    struct extent air; /* the heights at which there may be any */
    /* Whether the level may hide some heights of an upright edge and not others. */
    bool has_storeys;
    /* Prepares for the search for one ear. */
    void (*start)(void *context, const struct hearing_query *query);
    /* Returns the loss of a sound that starts at a point. */
    int64_t (*loss_at)(void *context, struct point at);
    /* Returns the loss at b, given that at a; or DETOUR_BLOCKED if a wall is between them. */
    int64_t (*cross)(void *context, struct point a, struct point b, int64_t loss);
    /* Returns an upper bound on the gain with a loss. */
    int64_t (*most_gain)(int64_t loss);
    /* Calls detour_offer for the level's own nodes that may follow `from`, within a distance. */
    void (*spread)(void *context, struct detour_search *search, const struct detour_node *from,
                   int64_t reach_mm);
    /* Prepares to pull the route in `pull->way`. Sets `collider` if the level has one. */
    void (*take_route)(void *context, struct pull *pull);
    /* For a level with no collider: as in `struct pull_obstacles`. */
    void (*add_snags)(void *context, struct pull *pull, const struct facet *swept);
    /* Lists the doors of a path whose points are in both `way` and `trace`, and returns its gain.
     */
    int64_t (*pass_doors)(void *context, const bend_list *way, struct hearing_trace *trace);
};

struct detour_level open_detour_level(void);

struct detours;

struct detours *detours_create(struct pool *pool, const struct world *world,
                               struct detour_level level);
/* Replaces each answer whose path meets a screen. The query must have traces. */
void detours_take(struct detours *detours, const struct hearing_query *query);
