/* The shrinker's search: the best inputs so far, and trying candidates to replace them.
 *
 * A pass offers a numbered series of candidates. Several run at once, but they are judged in order,
 * and the first that reaches the goal wins. So no result depends on the number of processes.
 *
 * The budget counts work, an estimate of a trial's microseconds that depends only on its ticks and
 * operations. Everything here runs inside the pool_run of `pool`. */
#pragma once

#include "apps/shrink/shrink.h"
#include "base/arena.h"

struct effect;
struct player;

struct search {
    const struct shrink_def *def;
    const atomic_bool *stop; /* the definition's, until the last checks */
    struct trial_def trial;  /* with the length that the search uses */
    int64_t tick_rate;
    int64_t first_tick, end_tick; /* an input must be in a tick from the first, before the end */
    struct trial_inputs given;    /* as the search began */
    int64_t given_ticks;          /* the length of their session */
    struct player *player;        /* or NULL */

    struct trial_inputs best;
    struct cause cause;     /* as `best` gives it */
    int64_t goal_tick;      /* when it does; or else where its session ends */
    int64_t cost;           /* the work of its trial */
    struct effect *effects; /* of `best`, once they are traced; see effects.h */

    /* A trial usually gives up some time after `goal_tick`. With this it runs to `given_ticks`. */
    bool looks_far;
    enum shrink_end end; /* SHRINK_FINISHED while there is budget left */
    int64_t trials, work, began_us;
    struct map misses; /* a candidate's hash -> the last tick that it ran to */
    struct map texts;  /* the commands that have been in `best` */
    struct arena kept;
    struct pool offers; /* the commands that the player last offered */
    struct pool *pool;
};

/* A candidate. It starts as a copy of the best inputs, and may be left in any order. */
struct draft {
    struct trial_input *items;
    size_t count;
    struct arena *arena; /* for new commands */
};

/* Makes candidate number `index` in `draft`, or returns false if there is none. It is called in
 * child processes, in any order, so it must change nothing else. */
typedef bool draft_maker(const struct search *search, const void *context, size_t index,
                         struct draft *draft);

/* Tries the candidates from `from` up to `*to`. If one reaches the goal, makes it the best, sets
 * `*to` to its number and returns true. */
bool search_range(struct search *search, draft_maker *make, const void *context, size_t from,
                  size_t *to);
/* Does the same for the first `count` candidates. */
bool search_first(struct search *search, draft_maker *make, const void *context, size_t count);
/* Runs one trial outside any series, and counts it. Returns whether it reached the goal. */
bool search_try(struct search *search, const struct trial_def *def, struct trial_result *result);
/* Makes these inputs the best. `result` is their trial's. */
void search_adopt(struct search *search, struct trial_inputs inputs,
                  const struct trial_result *result);
/* Counts a trial against the budget. */
void search_spend(struct search *search, int64_t work);
/* Shows progress, and returns false if the search must end. */
bool search_goes_on(struct search *search);

/* Returns how many candidates a series that could go on for very long may try: about two seconds'
 * worth, or `least` if that is more; but no more than a quarter of the budget that is left. */
size_t search_allowance(const struct search *search, size_t least);
/* Returns whether the player could give `changed`, or could not have given `command` either. */
bool search_allows(const struct search *search, const char *command, const char *changed);

uint64_t inputs_hash(struct trial_inputs inputs);

static inline int64_t search_tick_of(const struct search *search, const struct trial_input *input) {
    return tick_at_or_after(input->at_us, search->tick_rate);
}

/* Returns the time with the fewest decimals that puts an input in this tick. */
int64_t search_time_of(const struct search *search, int64_t tick);

/* Sorts the items by time, and keeps the order of those with the same time. */
void draft_sort(struct draft *draft);
/* Removes the items from `from` up to `to`. */
void draft_remove(struct draft *draft, size_t from, size_t to);
/* Moves the items from `from` up to `to` by some ticks, which keeps their gaps exactly. */
void draft_shift(const struct search *search, struct draft *draft, size_t from, size_t to,
                 int64_t ticks);
