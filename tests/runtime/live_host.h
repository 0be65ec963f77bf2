/* A host for the tests of live sessions. It has a clock of its own, and records in memory. */
#pragma once

#include "base/random.h"
#include "platform/thread.h"
#include "runtime/live/live.h"
#include "runtime/restore/save.h"
#include "runtime/sessions.h"

/* A scenario with no end, whose last line is complete; and a command that adds 1 to ann's count. */
extern const char yard[], count_one[];

struct host {
    struct content *content; /* NULL if it was loaded */
    struct save save;
    struct live *live;
    struct live_frame frame;
    struct session_result result;
    struct bytes log;
    struct bytes cues[2]; /* as JSON: the renderer's, and the others */
    struct bytes reloads; /* as "TICK: KIND ENTITY KIND ENTITY;" */
    int64_t clock_us, seq, ops;
};

void host_start(struct host *host, const char *scenario, struct live_def def);
/* Takes over the content. */
void host_start_content(struct host *host, struct content *content, struct live_def def);
/* `edited` is a scenario's text, or NULL. */
void host_load(struct host *host, struct span file, const char *edited, struct live_def def);
void host_frame(struct host *host, int64_t gap_us);
/* Mostly frames, at times a hitch, and now and then another pace. */
void run_wild_frame(struct host *host, struct random *random);
void host_step(struct host *host, int64_t ticks);
void host_finish(struct host *host);
void host_release(struct host *host);

void nap(int64_t for_us);
void send_text(struct live *live, const char *json, uint64_t ticket);
struct live_receipt await_receipt(struct host *host, int64_t gap_us);
struct entity_sample sampled_entity(struct host *host, const char *name);
void require_replay(const struct host *host);
void require_same_cues(struct host *a, struct host *b);

struct taken_save {
    struct span file;
    int64_t ticks;
};

struct live_save *begin_save(struct host *host);
struct taken_save await_save(struct live_save *save);
/* Returns the file that `troupe save` writes. */
struct bytes save_of_recording(const struct bytes *log, int64_t ticks);
/* Compares the save with that of the finished host's recording, and releases it. */
void require_recorded_bytes(const struct host *host, struct live_save *save);

/* Keeps the simulation from finishing a tick, as a slow hook would. */
struct hindrance {
    struct live *live;
    struct thread thread;
    atomic_bool holds;
};

void hindrance_begin(struct hindrance *hindrance, struct host *host);
void hindrance_end(struct hindrance *hindrance);
