/* Saves. A save is a log that has a preamble and an opening snapshot, and no tick of its own.
 * `troupe save` and troupe_save make them; `--load`, `--resume` and a host's definition start
 * sessions from them. */
#pragma once

#include "runtime/session.h"

/* A save in memory. All zeroes is empty. Call save_release after any result. */
struct save {
    const struct content *content;
    uint64_t seed;
    const char *parent;   /* the uid of the session that was saved; NULL if it was not recorded */
    const char *scenario; /* its path, as that session was given it */
    struct snapshot snapshot; /* it has no revision: `content` is the one in force */
    struct bytes scene;       /* what the renderer shows; a loaded save leaves it out */
    struct error damage;      /* from save_from_recording: the recording breaks off here */

    /* What the members above point into: */
    struct content *compiled;
    struct revision *revision, *edit;
    struct pool pool;
};

void save_release(struct save *save);

/* Gives the save the seed, the parent and the scenario's path of a recording or a save's file.
 * Refuses one from a later release. */
enum status save_describe(struct save *save, const struct log_reader *reader, struct error *error);

/* ---- Making one. */

/* For save_from_recording. */
#define SAVE_AT_END INT64_MAX

/* Gives the state of a recording after `ticks` ticks, or after its last whole tick. It runs on from
 * the last checkpoint. If this release decides otherwise than the recording, the state is read
 * from the records instead. Only `sectors` and `progress` of `options` are used. */
enum status save_from_recording(struct log_reader *reader, int64_t ticks,
                                const struct session_def *options, struct save *save,
                                struct error *error);
/* Appends the bytes of a save's file. */
enum status save_encode(const struct save *save, struct bytes *file, struct error *error);
/* Appends the bytes of a save's file, from a snapshot of the session that `def` defines. First runs
 * a copy of the renderer and audio on to the end of the snapshot's last tick. It touches nothing of
 * the running session, so any thread may call it. It takes over the snapshot, and leaves it empty.
 * `uid` is the session's, or "". */
enum status save_finish(const struct session_def *def, const char *uid, struct snapshot *snapshot,
                        struct bytes *file, struct error *error);
/* Writes a save's bytes to a file, whole or not at all, and waits until they are on the disk. */
enum status save_write(const char *path, struct span file, struct error *error);

/* ---- Loading one. A save that is not whole is refused with STATUS_DAMAGED. */

/* `name` is for messages. */
enum status save_load(const char *name, struct span file, struct save *save, struct error *error);
enum status save_load_file(const char *path, struct save *save, struct error *error);

/* Sets the members of `def` that make it go on from the save: content, seed, scenario, start,
 * parent and edit; and `ticks`, from the scenario's duration, unless that has already passed.
 * `edited` is new content from the file `scenario`, or NULL. The save takes it over, even on
 * failure. The save must outlive the session. */
enum status save_define(struct save *save, struct content *edited, const char *scenario,
                        struct session_def *def, struct error *error);
