/* Plays an animation request block (ARB), the operation of a `play` step. Each role has a track of
 * clips. arb.c orders the clips, and clip.c plays one. */
#pragma once

#include "render/state.h"

/* These two return false for an activity that is not a track. */
bool arb_is_idling(const struct activity *activity); /* playing a loop or a skippable clip */
bool arb_is_at_branch(const struct activity *activity, int64_t now_us);

/* Returns whether the job has a clip for the entity that can be interrupted only at branch
 * points. */
bool arb_needs_branch(const struct job *job, const struct shown_entity *entity);

/* ---- The rest is shared by arb.c and clip.c. */

/* One role's clips in an ARB. */
struct arb_track {
    struct activity activity;
    size_t first, end; /* the range of its controllers */
    size_t kept_end;   /* a stop has dropped the controllers from here on */
    size_t current;
    bool playing;                   /* false while it waits for its sync group */
    bool released;                  /* it no longer holds its role */
    bool finished;                  /* only skippable clips are left */
    struct maybe_point destination; /* where its root motion ends */
    size_t stopped;                 /* the controller that a stop ends */
    int64_t stop_us;                /* the clip time at which it does so, or NEVER_US */
    /* An earlier clip's events may still fire until `tail_end_us`, `tail_lag_us` after their
     * stamps. */
    int64_t tail_end_us, tail_lag_us;
    bool branches; /* it has reached a last clip that can be interrupted only at branch points */

    /* The clip that is playing: */
    int64_t catch_up_rate;
    size_t next_event;
    int64_t lap_us;                  /* the start of the lap that `next_event` is in */
    int64_t branch_us, at_branch_us; /* the next branch point, and when it was last at one */
};

struct sync_group {
    size_t members, ready;
    int64_t rate;
};

struct arb_state {
    struct arb_track *tracks;
    struct sync_group *groups; /* by number */
    size_t unreleased, unfinished;
};

extern const struct activity_kind clip_kind;

static inline struct arb_track *track_of(const struct activity *activity) {
    return OWNER_OF(activity, struct arb_track, activity);
}

static inline const struct controller *track_clip(const struct arb_track *track) {
    return &track->activity.job->op.controllers.items[track->current];
}

/* Returns whether the current clip is the last one before the skippable ones. */
bool track_is_on_last(const struct arb_track *track);
void track_release(struct render *render, struct arb_track *track);
/* Schedules an event that the playhead will not reach. It fires at `due_us`, or as soon after as
 * its stamp and the earlier events allow. */
void track_defer_event(struct render *render, struct arb_track *track, size_t index,
                       int64_t due_us);
/* Defers all events with handlers, in the clips from the controller `first` on. */
void track_defer_events(struct render *render, struct arb_track *track, size_t first);
/* Moves on from a finished clip to the next, or with `giving_way`, ends the track. */
void track_advance(struct render *render, struct arb_track *track, bool giving_way);

void clip_begin(struct render *render, struct arb_track *track, int64_t catch_up_rate);
/* Recomputes the time of the clip's next wakeup. */
void clip_reschedule(struct render *render, struct arb_track *track);
