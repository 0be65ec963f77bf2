/* Coverage: how often each site of a scenario has run. A site is a step, one arm of a branch, a
 * handler, an interaction, or a function or line of Lua; see content/sites.h.
 *
 * Every simulation counts, but Lua's hooks count only in a session that is recorded or asks for its
 * counts, since that slows them. A recorded session logs its counts: those of content that it
 * leaves in the tick that reloads, and the rest at its end. apps/coverage/ sums and reports them.
 */
#pragma once

#include "content/content.h"
#include "content/sites.h"
#include "rules/rules.h"

/* The counts of one scenario's sites, by number: the content's and then those of its rules. The
 * numbers are the same in every session of the same files. Item 0 means nothing. All zeroes is
 * empty. */
struct coverage_counts {
    uint64_t layout; /* a hash of the sites, which tells whether two sets of counts can be added */
    struct site_count *items;
    size_t count;
    int64_t sessions; /* how many have been added up */
};

/* Adds `more` to `total`, which takes its layout if it is empty. Counts with another layout are
 * left out. Returns false if memory ran out. */
bool coverage_counts_add(struct coverage_counts *total, const struct coverage_counts *more);
/* Appends the counts as one line of digits and spaces, to pass to another process or to a file. */
void coverage_counts_put(const struct coverage_counts *counts, struct bytes *text);
/* Adds the counts that such a text has. Ignores NULL and text that is malformed. */
bool coverage_counts_add_text(struct coverage_counts *total, const char *text);
void coverage_counts_release(struct coverage_counts *counts);

/* What a simulation has run since it began, or since it changed to this content. */
struct content_coverage {
    const struct content *content; /* NULL if nothing is being counted */
    struct rules *rules;           /* owned; or NULL */
    int64_t first_tick;
    struct coverage_counts counts;
};

/* Creates the content's rules, which runs their top level, and makes them count here. Release the
 * coverage even if this fails. */
enum status coverage_begin(struct content_coverage *coverage, const struct content *content,
                           struct rules_printer printer, int64_t tick, struct error *error);
void coverage_release(struct content_coverage *coverage);

/* Appends a `coverage` record for each file, with all of the file's sites. */
void coverage_put_records(const struct content_coverage *coverage, struct bytes *records);
/* Does the same for counts that sessions of this content have given. */
enum status coverage_counts_put_records(const struct coverage_counts *counts,
                                        const struct content *content, struct bytes *records,
                                        struct error *error);

/* A checkpoint keeps the counts, so that a fork has those of the past that it copies. */
void coverage_save(const struct content_coverage *coverage, struct bytes *state);
/* Replaces the counts with saved ones, if those are whole and of the same sites. */
void coverage_restore(struct content_coverage *coverage, const struct bytes *state);
