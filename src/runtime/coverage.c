/* Keeping, adding and recording the counts of sites. */
#include "runtime/coverage.h"

#include "base/sort.h"
#include "record/coverage.h"
#include "record/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A larger file takes several records, so that none is too large for a log. */
enum { SITES_A_RECORD = 4096 };

static bool make_room(struct coverage_counts *counts, uint64_t layout, size_t count) {
    counts->items = calloc(count, sizeof *counts->items);
    counts->layout = layout;
    counts->count = counts->items ? count : 0;
    return counts->items;
}

bool coverage_counts_add(struct coverage_counts *total, const struct coverage_counts *more) {
    if (!total->count && more->count && !make_room(total, more->layout, more->count))
        return false;
    if (total->layout != more->layout || total->count != more->count)
        return true;
    for (size_t i = 1; i < more->count; i++) {
        total->items[i].hits = coverage_sum(total->items[i].hits, more->items[i].hits);
        total->items[i].failures = coverage_sum(total->items[i].failures, more->items[i].failures);
    }
    total->sessions = coverage_sum(total->sessions, more->sessions);
    return true;
}

/* The text has the layout, the sessions and the number of items. Then come each site's hits and,
 * if it has any, its failures with a minus sign. */
void coverage_counts_put(const struct coverage_counts *counts, struct bytes *text) {
    bytes_printf(text, "%" PRIu64 " %" PRId64 " %zu", counts->layout, counts->sessions,
                 counts->count);
    for (size_t i = 1; i < counts->count; i++) {
        bytes_printf(text, " %" PRId64, counts->items[i].hits);
        if (counts->items[i].failures)
            bytes_printf(text, " -%" PRId64, counts->items[i].failures);
    }
}

static bool take_count(const char **text, const char *prefix, int64_t *count) {
    size_t size = strlen(prefix);
    if (strncmp(*text, prefix, size) != 0 || (*text)[size] < '0' || (*text)[size] > '9')
        return false;
    char *end = NULL;
    unsigned long long number = strtoull(*text + size, &end, 10);
    *count = number < COVERAGE_MOST_HITS ? (int64_t)number : COVERAGE_MOST_HITS;
    *text = end;
    return true;
}

bool coverage_counts_add_text(struct coverage_counts *total, const char *text) {
    struct coverage_counts more = {0};
    char *after = NULL;
    int64_t count = 0;
    uint64_t layout = strtoull(text ? text : "", &after, 10);
    const char *rest = after;
    if (!take_count(&rest, " ", &more.sessions) || !take_count(&rest, " ", &count) || !count ||
        count - 1 > (int64_t)strlen(rest))
        return true;
    if (!make_room(&more, layout, (size_t)count))
        return false;
    size_t taken = 1;
    for (; taken < more.count && take_count(&rest, " ", &more.items[taken].hits); taken++)
        take_count(&rest, " -", &more.items[taken].failures);
    bool added = taken < more.count || *rest || coverage_counts_add(total, &more);
    coverage_counts_release(&more);
    return added;
}

void coverage_counts_release(struct coverage_counts *counts) {
    free(counts->items);
    *counts = (struct coverage_counts){0};
}

static struct site_list sites_of(const struct content *content) {
    return (struct site_list){content->sites->all.items, content->sites->all.count};
}

static uint64_t hash_sites(uint64_t hash, struct site_list sites) {
    for (size_t i = 1; i < sites.count; i++) {
        const struct code_site *site = &sites.items[i];
        hash = (hash ^ site_key(site->kind, site->arm, site->at)) * UINT64_C(0x100000001b3);
        hash ^= hash >> 32;
    }
    return hash_number(hash, sites.count);
}

enum status coverage_begin(struct content_coverage *coverage, const struct content *content,
                           struct rules_printer printer, int64_t tick, struct error *error) {
    struct source source = {content->rules_path, content->rules.text};
    *coverage = (struct content_coverage){.first_tick = tick, .counts.sessions = 1};
    if (source.name && rules_create(&source, printer, &coverage->rules, error))
        return error->status;
    struct site_list own = sites_of(content);
    struct site_list lua = rules_sites(coverage->rules);
    if (!make_room(&coverage->counts, hash_sites(hash_sites(0, own), lua), own.count + lua.count))
        return error_no_memory(error);
    if (coverage->rules)
        rules_count_in(coverage->rules, coverage->counts.items + own.count);
    coverage->content = content;
    return STATUS_OK;
}

void coverage_release(struct content_coverage *coverage) {
    rules_destroy(coverage->rules);
    coverage_counts_release(&coverage->counts);
    *coverage = (struct content_coverage){0};
}

/* ---- Records */

/* Returns the sites from number 1 on with their counts, in the order of the text; or NULL. */
static struct covered_site *list_covered(struct site_list sites, const struct site_count *counts) {
    struct covered_site *list = calloc(sites.count, sizeof *list);
    for (size_t i = 1; list && i < sites.count; i++) {
        const struct code_site *site = &sites.items[i];
        list[i - 1] = (struct covered_site){.line = site->at.line,
                                            .column = site->at.column,
                                            .kind = site->kind,
                                            .arm = site->arm,
                                            .name = site->name,
                                            .within = site->within,
                                            .more_lines = (int64_t)site->last.line - site->at.line,
                                            .last_column = site->last.column,
                                            .hits = counts[i].hits,
                                            .failures = counts[i].failures};
    }
    if (list)
        sort_items(list, sites.count - 1, sizeof *list, coverage_compare_sites);
    return list;
}

static void put_file(const struct content_coverage *coverage, const struct source *source,
                     struct covered_sites sites, struct bytes *records) {
    struct covered_file file = {.name = source->name,
                                .version = sites.count ? coverage_version(source->text) : 0,
                                .first_tick = coverage->first_tick};
    for (size_t done = 0; done < sites.count; done += file.sites.count) {
        size_t left = sites.count - done;
        file.sites = (struct covered_sites){sites.items + done,
                                            left < SITES_A_RECORD ? left : SITES_A_RECORD};
        record_put(records, RECORD_COVERAGE, &file);
    }
}

static void put_scenario(const struct content_coverage *coverage, struct bytes *records) {
    const struct content *content = coverage->content;
    struct site_list sites = sites_of(content);
    struct covered_site *list = list_covered(sites, coverage->counts.items);
    records->failed |= !list;
    int64_t lines_before = 0;
    for (size_t i = 0, next = 0; list && i < content->sources.count; i++) {
        int64_t lines = lines_count(content->sources.items[i].text);
        size_t first = next;
        for (; next < sites.count - 1 && list[next].line <= lines_before + lines; next++)
            list[next].line -= lines_before;
        /* The scenario's own file has a record even with no sites, to show that it was counted. */
        if (!i && next == first)
            record_put(records, RECORD_COVERAGE,
                       &(struct covered_file){.name = content->source.name,
                                              .version = coverage_version(content->source.text),
                                              .first_tick = coverage->first_tick});
        put_file(coverage, &content->sources.items[i],
                 (struct covered_sites){list + first, next - first}, records);
        lines_before += lines;
    }
    free(list);
}

static void put_rules(const struct content_coverage *coverage, struct bytes *records) {
    const struct content *content = coverage->content;
    if (rules_get_counting(coverage->rules) == RULES_COUNT_NOTHING) {
        record_put(records, RECORD_COVERAGE,
                   &(struct covered_file){.name = content->rules.name,
                                          .first_tick = coverage->first_tick});
        return;
    }
    struct site_list sites = rules_sites(coverage->rules);
    struct covered_site *list =
        list_covered(sites, coverage->counts.items + sites_of(content).count);
    records->failed |= !list;
    /* The file as it was read, which `rules` has in composed form. */
    for (size_t i = 0; list && i < content->sources.count; i++)
        if (content->sources.items[i].name == content->rules.name)
            put_file(coverage, &content->sources.items[i],
                     (struct covered_sites){list, sites.count - 1}, records);
    free(list);
}

void coverage_put_records(const struct content_coverage *coverage, struct bytes *records) {
    if (coverage->content)
        put_scenario(coverage, records);
    if (coverage->content && coverage->rules)
        put_rules(coverage, records);
}

enum status coverage_counts_put_records(const struct coverage_counts *counts,
                                        const struct content *content, struct bytes *records,
                                        struct error *error) {
    struct content_coverage coverage;
    enum status status = coverage_begin(&coverage, content, (struct rules_printer){0}, 0, error);
    if (!status && coverage.counts.layout == counts->layout &&
        coverage.counts.count == counts->count) {
        memcpy(coverage.counts.items, counts->items, counts->count * sizeof *counts->items);
        coverage_put_records(&coverage, records);
    }
    coverage_release(&coverage);
    return !status && records->failed ? error_no_memory(error) : status;
}

/* ---- Checkpoints */

void coverage_save(const struct content_coverage *coverage, struct bytes *state) {
    bytes_printf(state, " %" PRId64 " %d ", coverage->first_tick,
                 rules_get_counting(coverage->rules) == RULES_COUNT_NOTHING);
    coverage_counts_put(&coverage->counts, state);
    bytes_append(state, "", 1);
}

void coverage_restore(struct content_coverage *coverage, const struct bytes *state) {
    struct coverage_counts saved = {0};
    const char *text = (const char *)state->data;
    int64_t first_tick = 0;
    int64_t lacks_rules = 0;
    if (state->size && !text[state->size - 1] && take_count(&text, " ", &first_tick) &&
        take_count(&text, " ", &lacks_rules) && coverage_counts_add_text(&saved, text) &&
        saved.items && saved.layout == coverage->counts.layout &&
        saved.count == coverage->counts.count) {
        memcpy(coverage->counts.items, saved.items, saved.count * sizeof *saved.items);
        coverage->first_tick = first_tick;
        if (lacks_rules)
            rules_set_counting(coverage->rules, RULES_COUNT_NOTHING);
    }
    coverage_counts_release(&saved);
}
