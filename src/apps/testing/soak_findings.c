/* Adding up a soak's results: failures by cause, where each `sometimes` held, and coverage. */
#include "apps/testing/soak.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_SEEDS_LISTED = 8 };

void soak_findings_begin(struct soak_findings *findings, const struct soak *soak) {
    struct invariant_defs invariants = soak->def.content->invariants;
    *findings = (struct soak_findings){.failures.unit = "seed", .sometimes.unit = "seed"};
    for (size_t i = 0; i < invariants.count; i++) {
        if (invariants.items[i].kind != INVARIANT_SOMETIMES)
            continue;
        struct cause cause =
            cause_of_name(CAUSE_SOMETIMES, invariants.items[i].name, (struct maybe_int){0});
        findings->lacks_memory |= !failures_group(&findings->sometimes, &cause);
    }
}

/* Returns whether a line of a seed's problems says more about the cause. A traceback's lines are
 * indented, and a verdict's line has its name. */
static bool tells_more(const struct cause *cause, const char *line) {
    if (cause->kind == CAUSE_NEVER || cause->kind == CAUSE_EXPECT) {
        const char *name = strstr(line, cause->key);
        while (name && !(name > line && name[-1] == ' ' && name[strlen(cause->key)] == ':'))
            name = *name ? strstr(name + 1, cause->key) : NULL;
        return name;
    }
    return cause->kind == CAUSE_ERROR ? *line == ' ' : cause->kind != CAUSE_DIVERGENCE;
}

static void describe_example(struct failure_group *group, const struct soak *soak,
                             struct soak_result *result) {
    struct bytes line = {0};
    struct campaign_path log = soak_log_path(soak, result->seed);
    for (const char *at = bytes_text(&result->problems); *at; at += strspn(at, "\n")) {
        size_t size = strcspn(at, "\n");
        line.size = 0;
        bytes_append(&line, at, size);
        at += size;
        if (!tells_more(&group->cause, bytes_text(&line)))
            continue;
        if (group->detail.size)
            bytes_append_text(&group->detail, "\n");
        else if (group->cause.kind != CAUSE_ERROR)
            bytes_printf(&group->detail, "in seed %" PRIu64 ", ", result->seed);
        bytes_append(&group->detail, line.data, line.size);
    }
    bytes_release(&line);
    if (file_exists(log.text))
        bytes_append_text(&group->log, log.text);
}

static void list_seed(struct failure_group *group, uint64_t seed) {
    if (group->count == 2)
        bytes_printf(&group->detail, "%sseeds %" PRIu64, group->detail.size ? "\n" : "",
                     group->seed);
    if (group->count <= MOST_SEEDS_LISTED)
        bytes_printf(&group->detail, ", %" PRIu64, seed);
    else if (group->count == MOST_SEEDS_LISTED + 1)
        bytes_append_text(&group->detail, ", ...");
}

static void add_held(struct soak_findings *findings, const struct soak_result *result,
                     bool only_unmet) {
    const char *names = (const char *)result->held.data;
    for (size_t at = 0; !result->held.failed && at < result->held.size;
         at += strlen(names + at) + 1) {
        struct cause cause = cause_of_name(CAUSE_SOMETIMES, names + at, (struct maybe_int){0});
        const struct failure_group *group = failures_group(&findings->sometimes, &cause);
        if (group && !(only_unmet && group->count))
            failures_count(&findings->sometimes, &cause, result->seed);
        findings->lacks_memory |= !group;
    }
    findings->lacks_memory |= result->held.failed;
}

void soak_findings_add(struct soak_findings *findings, const struct soak *soak,
                       struct soak_result *result) {
    for (size_t i = 0; i < result->causes.count; i++) {
        struct failure_group *group =
            failures_count(&findings->failures, &result->causes.items[i], result->seed);
        if (!group)
            findings->lacks_memory = true;
        else if (group->count == 1)
            describe_example(group, soak, result);
        else
            list_seed(group, result->seed);
    }
    add_held(findings, result, false);
    findings->lacks_memory |=
        !coverage_counts_add_text(&findings->counts, bytes_text(&result->coverage));
}

enum status soak_findings_end(struct soak_findings *findings, const struct soak *soak,
                              struct error *error) {
    struct soak_result result;
    for (uint64_t i = 0; i < soak->seeds.count && failures_unmet(&findings->sometimes); i++) {
        uint64_t seed = soak->seeds.first + i;
        if (soak_owns(soak, seed) || !soak_read_result(soak, seed, &result))
            continue;
        add_held(findings, &result, true);
        soak_result_release(&result);
    }
    failures_sort(&findings->failures);
    if (findings->counts.sessions &&
        tally_add_counts(&findings->coverage, &findings->counts, soak->def.content, error))
        return error->status;
    tally_finish(&findings->coverage);
    return findings->lacks_memory ? error_no_memory(error) : STATUS_OK;
}

void soak_findings_release(struct soak_findings *findings) {
    failures_release(&findings->failures);
    failures_release(&findings->sometimes);
    coverage_counts_release(&findings->counts);
    tally_release(&findings->coverage);
}
