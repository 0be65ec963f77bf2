/* Sites: the places in a scenario's files whose running is counted, for coverage.
 *
 * A site belongs to the text. So all that is compiled from one piece of text shares its sites: each
 * use of a YAML anchor, and each member and each size of a group. Compiled things refer to a site
 * by its number, and 0 means none. The rules have a table of their own; see rules/rules.h. */
#pragma once

#include "base/map.h"
#include "content/step.h"
#include "record/record.h"

struct code_site {
    enum site_kind kind;
    uint8_t arm;        /* tells apart the branches at one position */
    struct position at; /* a line of Lua has no column */
    /* Where the last thing inside it begins. The sites from `at` to here are inside it. */
    struct position last;
    const char *name;   /* such as "route", "if false" or "on_cancel"; NULL for a line */
    const char *within; /* its interaction, entity, zone or function; or NULL */
};

struct site_list {
    const struct code_site *items; /* by number; item 0 is unused */
    size_t count;
};

struct site_table {
    VEC(struct code_site) all; /* by number; item 0 is unused */
    struct map numbers;        /* by site_key */
    bool closed;               /* the scenario is compiled, so nothing may be added */
};

struct site_count {
    int64_t hits, failures;
};

/* Returns a number that identifies a site among a scenario's. Snapshots store it. */
static inline uint64_t site_key(enum site_kind kind, uint8_t arm, struct position at) {
    return (uint64_t)at.line << 36 | (uint64_t)at.column << 8 | (uint64_t)arm << 4 | kind;
}

/* Returns the number of the site with this key, or 0. */
static inline uint32_t site_find(const struct site_table *table, uint64_t key) {
    const uint32_t *number = map_get(&table->numbers, key);
    return number ? *number : 0;
}

/* Returns the key of the site with this number, or 0 for none. */
static inline uint64_t site_key_of(const struct site_table *table, uint32_t number) {
    const struct code_site *site = &table->all.items[number];
    return site_key(site->kind, site->arm, site->at);
}
