/* Cues about what the scenario's listener hears. */
#ifndef TROUPE_RECORD_AUDIO_CUE_H
#define TROUPE_RECORD_AUDIO_CUE_H

#include "record/type.h"

/* Recordings hold the numbers of these. */
enum audio_kind {
    AUDIO_NONE,
    AUDIO_MUFFLING,
    AUDIO_SPACE,
    /* A loop is to fade to this level over `fade_us`: sound, source (none for the bed), level,
     * volume, and while a source is heard, direction, path_mm, doorways, and the three of muffling.
     */
    AUDIO_AMBIENCE,
    AUDIO_CAPTION, /* text, news, sound, source, side, door, direction, level */
};

enum caption_news { NEWS_NONE, NEWS_PLAYS, NEWS_BEGINS, NEWS_MOVES, NEWS_FADES };

enum reverb_tail {
    TAIL_NONE,
    TAIL_SMALL_ROOM,
    TAIL_ROOM,
    TAIL_HALL,
    TAIL_HIGH_HALL,
    TAIL_STREET,
    TAIL_YARD,
    TAIL_OPEN,
};

/* Its payload starts at the same key as a cue's. Ratios are in thousandths, and are maybes so that
 * a zero is written out. */
struct audio_cue {
    int64_t kind; /* enum audio_kind */
    int64_t at_us, op;
    const char *actor; /* the listener */

    struct point at;            /* its ears */
    struct maybe_int direction; /* the facing towards what arrives: the sound, or the reflection */
    /* Muffling: */
    const char *sound, *source;
    struct maybe_int obstruction, occlusion, muffling, direct_mm, path_mm;
    int64_t doorways;
    struct maybe_int transmission; /* of the closed ones together */
    /* Space: */
    struct maybe_int delay_us, ceiling_mm, horizontal_mm, elevated_mm, outdoorness;
    int64_t tail; /* enum reverb_tail */
    /* Ambience. Both are of FULL_LEVEL, and a loop's gain is their product: */
    struct maybe_int level, volume;
    int64_t fade_us;
    bool steady; /* only its direction or muffling has changed */
    /* Caption: */
    const char *text, *side, *door;
    int64_t news; /* enum caption_news */
};

extern const struct type type_audio_kind, type_reverb_tail, type_caption_news, type_audio_cue;

#endif
