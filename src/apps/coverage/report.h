/* Reporting a finished tally: on the terminal, as JSON, and as an lcov file.
 *
 * A command that runs many sessions needs only this:
 *
 *     def.coverage = &counts;                      for each session; or coverage_counts_add_text
 *     tally_add_counts(&tally, &counts, content)   for each scenario
 *     tally_finish(&tally)
 *     coverage_print_summary or coverage_write_summary; and lcov_write */
#pragma once

#include "apps/coverage/tally.h"
#include "apps/text/output.h"
#include "record/writer.h"

/* Prints one line: "coverage: 92%: 110 of 120 steps, ...". Prints nothing if there is no site. */
void coverage_print_summary(const struct coverage_tally *tally, struct output *out);
/* Writes an object of the same totals. */
void coverage_write_summary(const struct coverage_tally *tally, struct writer *json,
                            const char *key);

/* Prints a line for each thing that never ran or always failed, and then each file's totals. */
void coverage_print_report(const struct coverage_tally *tally, struct output *out);
/* Writes an array with each version of each file, and all of its sites. */
void coverage_write_files(const struct coverage_tally *tally, struct output *out,
                          struct writer *json, const char *key);

/* Returns the share of the sites that ran, in tenths of a percent, rounded down. */
int64_t coverage_permille(const struct tally_totals *totals);

/* Writes the current versions as an lcov tracefile. Does nothing if `path` is NULL. A version that
 * is not on disk is copied into the folder PATH.sources, where genhtml can read it. */
enum status lcov_write(const struct coverage_tally *tally, const char *path, struct error *error);
