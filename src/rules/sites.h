/* The sites of a rules file, which are its functions and its lines of code. Private to src/rules/.
 *
 * Lua's own hooks count them, so the rules run the same instructions as they would uncounted. */
#pragma once

#include "rules/rules.h"

/* All zeroes is empty. */
struct rule_sites {
    /* By number, with item 0 unused. The functions come first, numbered as in bytecode.h. */
    VEC(struct code_site) all;
    size_t functions;
    uint32_t *of_line; /* for each line up to `lines`, its site or 0 */
    /* For each line, the lowest number of a function whose running counts there. Lua creates a
     * function on its last line, and that is not the line's own code. */
    uint32_t *first_owner;
    size_t lines;
    struct site_count *counts; /* by number; item 0 takes what has no site */
    uint32_t *reach;           /* by number; see reach.h */
    enum rules_counting counting;
    int64_t watched_lines;
    /* For each kind of hook: every site before this that it can reach has run without failing. */
    size_t first_unproven[HOOK_KIND_COUNT];
    struct pool pool;
};

/* Finds the sites of `text`, and starts their counts at zero. `code` is its dump, in which this
 * numbers the functions. */
enum status rule_sites_find(struct rule_sites *sites, const char *text, struct bytes *code,
                            struct error *error);
/* Returns the mask of Lua's events that a hook of this kind must still be watched for. */
int rule_sites_events(struct rule_sites *sites, enum hook_kind kind, int64_t now_us);
/* Counts an error at a line, in a hook that was being watched for `events`. */
void rule_sites_count_failure(struct rule_sites *sites, int line, int events);
