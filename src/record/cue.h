/* Cues: what the renderer tells a game to show, already in order. */
#ifndef TROUPE_RECORD_CUE_H
#define TROUPE_RECORD_CUE_H

#include "record/op.h"

enum cue_kind {
    CUE_NONE,
    /* controller, clip, part, offset_us, rate, blend_us, loop, ik, ik_at; for root motion, points
     * and the duration_us that they take at this rate. Sent again when the rate changes. */
    CUE_CLIP,
    CUE_CLIP_END, /* controller, clip, part, blend_us, outcome */
    /* A walk: points, speed (0 while it waits). A flight: points, arc_mm, duration_us, offset_us,
     * and a speed of 0 while it is frozen. Each replaces the last. */
    CUE_MOVE,
    CUE_STOP,   /* at, facing */
    CUE_PLACE,  /* at, facing: either or both */
    CUE_PARENT, /* parent, socket; or with no parent, at and facing */
    CUE_SPAWN,  /* like, at, facing, vars */
    CUE_REMOVE,
    CUE_VARS, /* vars */
    /* sound, at; `event` names the clip's event if the renderer played it by itself, and `part` the
     * actor's part if `at` is that part's own place */
    CUE_SOUND,
    CUE_VFX,      /* vfx, at, event, part */
    CUE_UI,       /* ui */
    CUE_HEAR,     /* sound, source */
    CUE_DOOR,     /* door, open, locked; the actor is a walker who opened it */
    CUE_DEMOLISH, /* at, radius_mm */
    CUE_SEE,      /* source: whom the actor now sees, */
    CUE_LOSE,     /* or no longer does */
    CUE_FOLEY,    /* clip, event: a character has reached an event that character audio plays */
    CUE_VOICE,    /* direction */
    CUE_TUNE,     /* sound, tuning, as in its operation */
};

enum clip_outcome { CLIP_NONE, CLIP_PLAYED, CLIP_CUT, CLIP_SKIPPED };

struct cue {
    int64_t kind; /* enum cue_kind */
    int64_t at_us, op;
    const char *actor;

    struct points points;
    int64_t speed, duration_us, arc_mm;
    struct maybe_point at;
    struct maybe_int facing;
    int64_t controller;
    const char *clip, *part;
    int64_t offset_us, rate, blend_us;
    bool loop;
    const char *ik;
    struct maybe_point ik_at;
    int64_t outcome; /* enum clip_outcome */
    const char *parent, *socket, *like, *sound, *source, *vfx, *ui, *event;
    struct vars vars;
    const char *door;
    struct maybe_int open, locked;
    int64_t radius_mm;
    struct direction direction;
    struct tuning tuning;
};

enum { CUE_FIRST_PAYLOAD_KEY = 4 };

extern const struct type type_cue_kind, type_clip_outcome, type_cue;

#endif
