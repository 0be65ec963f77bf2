/* The inside of the soundscape, which soundscape.c shares with soundscape_snapshot.c. */
#pragma once

#include "audio/soundscape.h"

struct soundscape {
    struct soundscape_def def;
    struct soundscape_state state;
    /* In the order of the content's, and then FOOTSTEP_SOUND, which need not be among them. */
    struct tune_settings *each_sound;
    struct list all, moving, live;
    struct captions captions;

    /* A restore works out the rest, or leaves it zero. */
    struct map by_name;
    VEC(struct loop_emitter *) stale, waking;
    struct earshot earshot;
    uint64_t cues, made;
    int64_t facing, captions_due_us;
};

/* Returns the source of that name, adding it if it is new. */
struct loop_emitter *loops_source(struct soundscape *scape, const char *name);
/* Frees a source if nothing that it holds can matter again. */
void loops_forget_if_idle(struct soundscape *scape, struct loop_emitter *source);
/* `parent` may be NULL. */
void loops_set_carrier(struct soundscape *scape, struct loop_emitter *source, const char *parent);

bool loops_has_settings(const struct tune_settings *settings);
struct tune_settings *loops_settings_of(const struct soundscape *scape, const struct sound *sound);
struct tuned loops_tuned(const struct soundscape *scape, const struct ambient_loop *loop);
/* Has the next step measure a source again, with the settings that it has now. */
void loops_retune(struct soundscape *scape, struct loop_emitter *source);

/* `sound` may be NULL. */
void loops_set_sound(struct ambient_loop *loop, const struct sound *sound);
/* Returns the last `ambience` cue of a loop, with no fade, at another time. */
struct audio_cue loops_cue(const struct soundscape *scape, const struct ambient_loop *loop,
                           int64_t now_us);
/* Says that a loop has faded, if it was last said to be audible, and forgets its captions. */
void loops_end_captions(struct soundscape *scape, struct ambient_loop *loop, int64_t now_us);
/* These two fade a loop to 0 and leave it with no sound. It keeps its settings. */
void loops_end(struct soundscape *scape, struct ambient_loop *loop, int64_t now_us);
void loops_end_hum(struct soundscape *scape, struct loop_emitter *source, int64_t now_us);
