/* The content in force at each tick of a stored session, for `why`, `view` and `trace`.
 *
 * A session's reloads divide it into periods. Period 0 has the preamble's content, and period n
 * that of the nth reload. The database says where the periods begin, so finding one reads the log
 * only from the keyframe before it. */
#pragma once

#include "record/reload.h"
#include "runtime/restore/revision.h"
#include "store/store.h"

struct recorded_contents {
    struct log_reader *reader; /* each call may move it */
    size_t count;              /* of periods */
    struct bytes reload_ticks; /* an array of int64_t */
    struct content *first;     /* once it has been compiled */
    struct revision *later;    /* the later period's that was last asked for, */
    size_t later_period;       /* and which that is */
};

/* Compiles nothing yet. Release `contents` even if this fails. */
enum status recorded_contents_open(struct store *store, int64_t session, struct log_reader *reader,
                                   struct recorded_contents *contents, struct error *error);
void recorded_contents_release(struct recorded_contents *contents);

/* Returns the period that a tick is in. */
size_t recorded_contents_period(const struct recorded_contents *contents, int64_t tick);
/* Returns a period's first tick, which is 0 for period 0. */
int64_t recorded_contents_tick(const struct recorded_contents *contents, size_t period);
/* Gives a period's content, compiled as by session_shown_content. That of period 0 lasts as long as
 * `contents`; any other only until a different one is asked for. */
enum status recorded_contents_compile(struct recorded_contents *contents, size_t period,
                                      const struct content **content, struct error *error);
/* Gives a period's files as text, in the arena or the reader's preamble. */
enum status recorded_contents_read(struct recorded_contents *contents, size_t period,
                                   struct arena *arena, struct reloaded_content *files,
                                   struct error *error);
