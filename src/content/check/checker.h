/* What the checks share. Call everything here inside pool_run. */
#pragma once

#include "content/check/check.h"
#include "content/check/query_literals.h"
#include "nav/links.h"

struct inspector {
    struct inspection *inspection;
    struct pool *pool;
    const char *path;
    sample_checker *check_sample;
    struct content *content; /* NULL if the scenario did not load */
    struct error refusal;    /* why it did not */
    struct outline outline;
    struct map mentioned; /* the set of string literals in the rules */
    bool rules_rearrange; /* the rules or `player` may move things, which no step would show */

    /* These are not in the pool, so inspect_scenario frees them, even after a failure. */
    struct store *store;  /* empty; for checking SQL */
    struct bytes strings; /* each literal in the rules: its text and a NUL */
    struct literal_finder literals;
    struct world *world;
    struct nav *nav;
    struct link_planner *links;
};

/* Adds a finding, with copies of its texts. */
void inspector_add(struct inspector *inspector, struct finding finding);
/* Adds an error that keeps the scenario from running. Its place is parsed from its message. */
void inspector_add_refusal(struct inspector *inspector, const char *check, struct error refusal);
/* Adds an error or a warning at a position in the scenario. */
void inspector_report(struct inspector *inspector, bool error, const char *check,
                      struct position at, const char *format, ...) PRINTF_LIKE(5, 6);

/* Checks the Lua rules, and fills in `mentioned`. Returns false if the rules do not load. */
bool inspect_rules(struct inspector *inspector);
/* Checks the names in rules that are known to load. */
void inspect_rule_names(struct inspector *inspector);
/* Checks the names in each query that is marked as valid. Call it after inspect_rules. */
void inspect_query_names(struct inspector *inspector, const bool *is_valid);
/* Reports entries that can never be drawn, and adds to `mentioned` and `rules_rearrange`. */
void inspect_player(struct inspector *inspector);
void inspect_reach(struct inspector *inspector);
void inspect_channels(struct inspector *inspector);
void inspect_late(struct inspector *inspector);
