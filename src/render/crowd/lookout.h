/* What one walker sees at one instant: its nearest neighbours, and where they are going. */
#pragma once

#include "render/crowd/bodies.h"

enum { MOST_NEIGHBOURS = 10 };

/* Positions at the knots, from where the walker is now. */
struct trail {
    struct point2 at[KNOTS];
    int32_t bend_mm; /* see forecast_walk */
};

/* Distances between centres, in thousandths of the two radii: what a walker plans for, what makes
 * it plan again, and what it never walks into. */
struct spacing {
    int32_t wanted, alarm, least;
};

extern const struct spacing spacings[SQUEEZE_COUNT];

struct neighbour {
    struct body *body;
    int64_t gap; /* orders the neighbours */
    struct trail trail;
    unsigned spans; /* bit n: it matters from knot n to the next */
    bool shares;    /* it can be counted on for half of a dodge */
    bool gives_way; /* the walker should keep out of the way from `trail.at[0]` to `wish` */
    struct point2 wish;
    int32_t wanted_mm, alarm_mm, least_mm; /* see struct spacing */
    int32_t depth_mm;                      /* a shortfall that counts as a full collision */
};

struct lookout {
    struct render *render;
    struct walk *walk;
    struct body *body;
    int64_t played_us;
    int32_t stretch, height_mm;
    int64_t range_mm; /* how far it could go by SIGHT_KNOT */
    bool goes_on;     /* it is steered, and is not expected to stop at the end of this leg */
    struct trail plan;
    struct neighbour neighbours[MOST_NEIGHBOURS];
    size_t count;
};

/* Starts a lookout, with no neighbours or plan. Returns false if the walker is not shown. */
bool lookout_begin(struct render *render, struct walk *walk, struct lookout *lookout);
/* Finds the plan, and the nearest of those on the walker's storey whom some plan could meet. */
void lookout_gather(struct lookout *lookout);
/* Returns the trail of a body's present plan. */
struct trail lookout_trail(const struct lookout *lookout, struct body *body);
/* Returns where a point is from the walker. Far points are brought nearer, so nothing overflows. */
struct point2 lookout_offset(const struct lookout *lookout, struct point at);

/* Returns how far, and which way, a body means to walk in the next few seconds. */
struct point2 lookout_intent(const struct lookout *lookout, const struct body *body);
/* Returns whether the other is within so many comfortable spacings. */
bool lookout_is_near(const struct lookout *lookout, const struct body *other, int widths);
/* Returns whether the other is going the walker's way, so that waiting for it makes sense. */
bool lookout_is_fellow(const struct lookout *lookout, const struct body *other);

/* Returns whether a detour soon turns by so much that the forecast, which cuts corners, misleads.
 */
bool lookout_turns_sharply(const struct lookout *lookout);

typedef void neighbour_visitor(void *context, const struct neighbour *neighbour);

/* Visits, in no fixed order, all whom the present plan comes near. `gap` is the squared distance.
 * This is much cheaper than lookout_gather, and sets the plan only if it visits someone. */
void lookout_scan(struct lookout *lookout, neighbour_visitor *visit, void *context);
/* Returns whether a neighbour comes before another. The order is total. */
bool neighbour_is_nearer(int64_t gap, const struct body *body, const struct neighbour *than);

/* ---- danger.c */

static inline int64_t nearest_in_span(const struct trail *a, const struct trail *b, size_t span) {
    return nearest_squared(difference(b->at[span], a->at[span]),
                           difference(b->at[span + 1], a->at[span + 1]));
}

enum danger {
    DANGER_NONE,
    DANGER_CLOSE, /* the plan is safe, but the other is near and may change its own unannounced */
    DANGER_AHEAD, /* it leads to a collision */
    DANGER_IMMINENT, /* one that cannot wait */
};

/* Returns whether two trails come nearer, by `knot`, than is allowed or than an overlap. */
bool lookout_is_tight(const struct lookout *lookout, const struct neighbour *neighbour,
                      size_t knot);
/* Judges the present plan against one neighbour. */
enum danger lookout_danger(const struct lookout *lookout, const struct neighbour *neighbour);
/* Returns whether, on `own`, a body would walk to within `least_mm` of `other` in the next step. */
bool trail_walks_into(const struct trail *own, const struct trail *other, int64_t least_mm);

/* A plan that makes no progress at all costs this much. */
enum { COST_OF_WAITING = 1000 };

/* Clears the spans in which no plan that goes only so far can meet the neighbour. */
void lookout_prune(struct lookout *lookout, const int64_t travel_mm[KNOTS]);
/* Returns the cost of the collisions on a trail, or some cost that is at least `limit`. */
int64_t lookout_cost(const struct lookout *lookout, const struct trail *trail, int64_t limit);

/* ---- dodge.c */

/* Gives the walker the best plan that it can find. Returns whether that is a new one. */
bool dodge(struct lookout *lookout);
/* Returns the rate at which the walker would go if nobody were in its way. */
int64_t dodge_free_rate(const struct lookout *lookout);

/* ---- bypass.c */

/* Looks for a way round those who stand. Returns whether the walker has taken one. */
bool bypass(const struct lookout *lookout);

/* ---- squeeze.c */

/* Notes the walker's progress since it last looked, and sets its squeeze. */
void squeeze_update(struct lookout *lookout);

/* Returns whether the walker is in a pile, and then lets it heed nobody. It could not move there,
 * and each would have to look at all the others. */
bool squeeze_out_of_pile(const struct lookout *lookout, bool is_new);

/* ---- legs.c */

/* If a steered walker is off its route or held back, ends its leg where it is, for as long as the
 * next is waiting. */
void legs_skip(struct render *render, struct walk *walk);

/* ---- overlap.c */

/* In thousandths of the two radii. An overlap ends further out than it begins, so that two who
 * shuffle past each other get one record. */
enum { OVERLAP_BEGINS = 750, OVERLAP_ENDS = 1000 };

/* Records the overlaps that begin in the next step. Call when all plans for it are final. */
void overlaps_note(const struct lookout *lookout);
