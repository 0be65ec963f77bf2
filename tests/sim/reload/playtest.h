/* A simulation and a renderer, with the script and the rules, that a test runs a tick at a time and
 * gives edited content. */
#pragma once

#include "render/render.h"
#include "rules/rules.h"
#include "sim/sim.h"

/* A scenario's files. The caller owns the texts. */
struct draft {
    struct source sources[8];
    size_t count;
    struct span level; /* encoded; empty if the level is in the text */
};

struct playtest {
    struct content *content;
    struct rules *rules;
    struct sim_def def;
    struct sim *sim;
    struct render *render;
    struct bytes log;   /* the simulation's records */
    struct bytes shown; /* the renderer's */
    struct bytes resyncs;
    size_t reloaded_at; /* where the last reload's tick begins in `log` */
    int64_t late_us;    /* ticks reach the renderer no earlier than this */
    struct error error; /* why a tick failed */
};

/* Returns NULL if the draft does not compile. */
struct content *draft_compile(const struct draft *draft);

void playtest_start(struct playtest *play, const struct draft *draft, uint64_t seed);
/* Runs one tick, which reloads unless `edited` is NULL. The old content is freed. Returns false if
 * the simulation fails. */
bool playtest_tick(struct playtest *play, const struct draft *edited);
bool playtest_run_to(struct playtest *play, int64_t ticks);
/* Replaces the simulation with one restored from its snapshot. */
void playtest_restore(struct playtest *play);
/* Fails the test unless the journal verifies, and the renderer ends as the simulation does. */
void playtest_finish(struct playtest *play);
void playtest_release(struct playtest *play);

/* Calls `visit` with each record of one kind among `records`, decoded. */
void playtest_each(struct span records, enum record_kind kind,
                   void (*visit)(void *context, const union record_value *value), void *context);

static inline struct span playtest_since_reload(const struct playtest *play) {
    return (struct span){play->log.data + play->reloaded_at, play->log.size - play->reloaded_at};
}
