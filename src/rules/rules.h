/* Runs a scenario's Lua rules in a deterministic sandbox, as hooks for the simulation
 * (sim/hooks/hook.h). The runtime creates them, and `troupe check` checks them. */
#pragma once

#include "content/sites.h"
#include "record/record.h"
#include "sim/hooks/hook.h"

struct rules;

/* The keys of Lua's `spawn{...}`. */
#define RULES_SPAWN_KEYS "like", "to", "face", "spawn", "name", "vars"

/* Receives each `print`, and warnings of skipped hooks, as one line of UTF-8 with no control
 * characters. A zeroed printer discards it. */
struct rules_printer {
    void (*print)(void *context, const char *line);
    void *context;
};

/* Compiles the file and runs its top level. A mistake gives STATUS_BAD_INPUT with FILE:LINE. Only
 * one thread may use the rules at a time, and they keep no state from one hook to the next. */
enum status rules_create(const struct source *source, struct rules_printer printer,
                         struct rules **rules, struct error *error);
void rules_destroy(struct rules *rules);
/* Returns the hooks that the rules define. NULL has none. */
struct hooks rules_hooks(struct rules *rules);

/* Returns the functions and the lines of code, with lines counted in the file. NULL has none. */
struct site_list rules_sites(const struct rules *rules);
/* Copies the counts so far to `counts`, which has an item for each site, and counts there from now
 * on. */
void rules_count_in(struct rules *rules, struct site_count *counts);

/* Watching a hook's lines can double its time. None of these changes a result. */
enum rules_counting {
    /* The first lines are counted exactly. After that a hook is watched only while it can reach a
     * site that has yet to run. This is how rules begin. */
    RULES_COUNT_UNTIL_RUN,
    RULES_COUNT_WHILE_CHEAP, /* the same, but it turns into the last if too many lines are watched
                              */
    RULES_COUNT_EXACTLY,
    RULES_COUNT_NOTHING,
};

/* NULL has nothing to count, and so counts exactly. */
enum rules_counting rules_get_counting(const struct rules *rules);
void rules_set_counting(struct rules *rules, enum rules_counting counting);

/* Reports the same mistakes as rules_create. If there are none, calls `visit` (which may be NULL)
 * for each string constant, in source order. */
enum status rules_check(const struct source *source,
                        void (*visit)(void *context, const char *text, int line), void *context,
                        struct error *error);
