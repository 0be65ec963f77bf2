/* The bodies that walkers avoid: every actor that is not carried, and every object that walks.
 *
 * They are kept in a spatial index, so those who stand cost nothing until someone comes near. The
 * index only narrows a search. What is found depends on the present state alone, so the index is
 * not saved, and is made when it is first needed. */
#pragma once

#include "render/crowd/crowd.h"
#include "render/crowd/vector.h"

/* A forecast has a position at each of these times from now, and is straight in between. */
enum { KNOTS = 6 };
static const int32_t knot_ms[KNOTS] = {0, CROWD_STEP_US / 1000, 350, 750, 1200, 2000};
enum { SIGHT_KNOT = 4 }; /* walkers heed only collisions that would begin before this one */

/* A slow or wide walker needs longer to step aside, so it multiplies the times by a `stretch`. The
 * first stretch of a forecast always lasts one step. */
static inline int64_t knot_us(size_t knot, int64_t stretch) {
    return INT64_C(1000) * knot_ms[knot] * (knot > 1 ? stretch : 1);
}

/* How near others must come to a body before they take notice, in thousandths of the two radii. It
 * is more for one that may set off unannounced, and most for one that is waiting for a way. */
enum { BODY_TOUCH_MARGIN = 1010, BODY_MARGIN = 1250, BODY_WIDE_MARGIN = 2400 };
enum { BODY_HELD_RATE = FIXED_ONE / 2 }; /* one who is slower than this is waiting for a way */
/* A walker that looks about at least this often keeps its own entry in the index fresh. */
enum { BODY_FRESH_US = 5 * CROWD_STEP_US };

struct body {
    struct shown_entity *entity;
    struct walk *walk; /* the route that moves it, or NULL */
    bool heeds;        /* it warns others when it sets off or changes its plan */
    bool moves;        /* along a route, in flight or by root motion */
    int32_t radius_mm;
    int64_t speed;          /* the most that it has on its present plan */
    int32_t bend_mm;        /* see forecast_walk */
    struct point at[KNOTS]; /* the first is where it is; the rest are set by body_forecast */

    struct playhead head; /* its walk's */

    /* Private: */
    int32_t stretch; /* of the forecast, or 0 if there is none */
    int64_t located_us, entered_us;
    struct walk_leg leg;
    struct body_tier *tier; /* NULL while it is not in the index */
    uint32_t bucket, place;
    struct link in_changed, in_moving;
};

/* Brings the index up to date. Call at each instant, before the functions below. */
void bodies_update(struct render *render);
/* Brings one body up to date, as after a change to its plan. Call before bodies_met_by. */
void body_renew(struct render *render, struct body *body);

typedef void body_visitor(void *context, struct body *body);

/* These visit bodies in no fixed order, and may visit more than they promise. So a visitor must
 * make its own test, or its result would depend on the index's history. */

/* Visits each body whose edge comes within `range_mm` of a point, by SIGHT_KNOT. */
void bodies_near(struct render *render, struct point at, int64_t range_mm, body_visitor *visit,
                 void *context);
/* Visits each body that this one will be within the margin of, at some time up to SIGHT_KNOT. */
void bodies_met_by(struct render *render, const struct body *body, body_visitor *visit,
                   void *context);

enum { BODY_PILE = 8 };

/* Returns whether at least BODY_PILE others overlap the body, as when many start on one point. */
bool body_is_in_pile(struct render *render, const struct body *body);

/* ---- forecast.c */

/* Returns the activity that is moving the entity, and sets `at`; or returns NULL. */
const struct activity *mover_of(const struct shown_entity *entity, int64_t time_us,
                                struct point *at);
/* Sets the positions after the first, for a walk that is played by `head`. `leg` is a cache, as for
 * walk_follow. Returns how far the first step may be from straight. */
int32_t forecast_walk(const struct walk *walk, struct playhead head, struct walk_leg leg,
                      int64_t now_us, int32_t stretch, struct point at[KNOTS]);
void body_forecast(const struct render *render, struct body *body, int32_t stretch);

static inline void body_prefetch(const struct body *body) {
    for (size_t offset = 0; offset < offsetof(struct body, in_changed); offset += 64)
        __builtin_prefetch((const char *)body + offset);
}

static inline int32_t body_margin(const struct body *body) {
    if (body->walk && body->head.rate < BODY_HELD_RATE)
        return BODY_WIDE_MARGIN;
    return body->heeds ? BODY_TOUCH_MARGIN : BODY_MARGIN;
}

/* Returns whether the body's walker looks out for others too. */
static inline bool body_avoids(const struct body *body) {
    return body->walk && body->walk->avoider.joined && !body->walk->halted_at;
}
