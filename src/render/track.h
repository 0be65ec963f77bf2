/* One role's clips in an ARB: what arb.c, which orders them, and clip.c, which plays one, share. */
#ifndef TROUPE_RENDER_TRACK_H
#define TROUPE_RENDER_TRACK_H

#include "render/state.h"

struct player {
    struct activity activity;
    size_t first, end; /* its controllers */
    size_t kept_end;   /* those from here on were dropped by a stop */
    size_t current;
    bool playing;                   /* rather than waiting for its sync group */
    bool released;                  /* it no longer holds its role */
    bool finished;                  /* with all but skippable clips */
    struct maybe_point destination; /* of its root motion */
    size_t stopped;                 /* the controller that a stop ends, */
    int64_t stop_us;                /* and at what clip time; NEVER_US if none */
    /* Events of an earlier clip may still fire until then, so much after their stamps. */
    int64_t tail_end_us, tail_lag_us;
    bool branches; /* it has reached a last clip that gives way only at branch points */

    /* Of the clip that is playing. */
    int64_t hurry_rate;
    size_t next_event;
    int64_t lap_us;                  /* where the lap of that event begins */
    int64_t branch_us, at_branch_us; /* the next branch point, and when it was last at one */
};

struct sync_group {
    size_t members, ready;
    int64_t rate;
};

struct arb {
    struct player *players;
    struct sync_group *groups; /* by number */
    size_t unreleased, unfinished;
};

extern const struct activity_kind clip_kind;

static inline struct player *player_of(const struct activity *activity) {
    return OWNER_OF(activity, struct player, activity);
}

static inline const struct controller *player_clip(const struct player *player) {
    return &player->activity.job->op.controllers.items[player->current];
}

/* Whether the current clip is the last before the skippable ones. */
bool player_is_on_last(const struct player *player);
void player_release(struct render *render, struct player *player);
/* The playhead will not reach the event: it fires at that time, or as soon after as its stamp and
 * the events before it allow. */
void player_defer_event(struct render *render, struct player *player, size_t index, int64_t due_us);
/* The same for the handled events of the clips from that controller on. */
void player_defer_events(struct render *render, struct player *player, size_t first);
/* The current clip is over: goes on to the next, or with `giving_way`, to none. */
void player_advance(struct render *render, struct player *player, bool giving_way);

void clip_begin(struct render *render, struct player *player, int64_t hurry_rate);
/* Looks again at when the clip ends. */
void clip_reschedule(struct render *render, struct player *player);

#endif
