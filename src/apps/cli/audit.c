/* `troupe audit`: run a scenario in several ways, which must all decide the same. */
#include "runtime/replay/audit.h"

#include "apps/cli/launch.h"
#include "apps/cli/report.h"
#include "apps/cli/seeds.h"
#include "apps/import/import.h"
#include "apps/text/plural.h"
#include "base/fixed.h"

#include <inttypes.h>

enum { DEFAULT_S = 120 };

struct auditing {
    struct output *out;
    struct tick_progress progress;
    json_t *checks; /* with --json */
    uint64_t seed;
    bool brief; /* over many seeds, only what differs is spelt out */
    int64_t failures;
};

static void report(void *context, const struct audit_finding *finding) {
    struct auditing *auditing = context;
    const struct divergence *divergence = finding->diff.divergence;
    bool passed = audit_passed(finding);
    auditing->failures += !passed;
    progress_clear(&auditing->progress.line);
    if (auditing->checks) {
        json_array_append_new(auditing->checks,
                              json_pack("{ss sI sb sI sb so}", "name", finding->name, "seed",
                                        (json_int_t)auditing->seed, "ok", passed, "ticks",
                                        (json_int_t)finding->diff.ticks, "drift_differs",
                                        finding->diff.asides[DIFF_DRIFT], "divergence",
                                        divergence ? report_json(divergence) : json_null()));
        return;
    }
    if (auditing->brief && passed)
        return;
    output_printf(auditing->out, "%-9s %s: %" PRId64 " tick%s the same%s\n",
                  passed ? "ok" : "DIFFERENT", finding->description, finding->diff.ticks,
                  plural(finding->diff.ticks), passed || divergence ? "" : ", but not their drift");
    if (divergence)
        report_print(auditing->out, divergence, "first", "other");
    output_flush(auditing->out);
}

static enum status audit(struct cli *cli, struct session_def def, struct seeds seeds,
                         struct error *error) {
    struct auditing auditing = {
        .out = cli->out,
        .brief = seeds.count > 1,
        .progress = {.verb = "auditing", .tick_rate = def.content->tick_rate},
        .checks = cli_has(cli, "--json") ? json_array() : NULL};
    def.progress = launch_progress(&auditing.progress);
    enum status status = STATUS_OK;
    for (uint64_t i = 0; !status && i < seeds.count; i++) {
        int64_t failures = auditing.failures;
        def.seed = auditing.seed = seeds.first + i;
        status = audit_run(&def, report, &auditing, error);
        progress_clear(&auditing.progress.line);
        if (auditing.brief && !auditing.checks)
            output_line(cli->out, "%-9s seed %" PRIu64,
                        status                         ? "FAILED"
                        : auditing.failures > failures ? "DIFFERENT"
                                                       : "ok",
                        def.seed);
        output_flush(cli->out);
    }
    if (auditing.checks)
        output_json(cli->out, json_pack("{sb sI so}", "ok", !status && !auditing.failures, "ticks",
                                        (json_int_t)def.ticks.value, "checks", auditing.checks));
    cli->out->keep = true;
    return !status && auditing.failures ? STATUS_FAILED : status;
}

/* Long enough for all its commands, and then some. */
static struct maybe_int default_ticks(const struct session_def *def) {
    const struct commands lists[] = {def->content->script, def->inputs};
    int64_t last_us = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count)
            last_us = fixed_max(last_us, lists[i].items[lists[i].count - 1].at_us);
    return session_ticks_for(def->content, SOME_INT(last_us + DEFAULT_S * SECOND_US));
}

static enum status run(struct cli *cli, struct error *error) {
    struct content *content = NULL;
    if (content_load(cli->operands[0], &mesh_importer, &content, error))
        return error->status;
    struct session_def def = {.content = content,
                              .seed = content->seed,
                              .ticks = session_ticks_for(content, content->duration_us)};
    struct pool pool = {0};
    enum status status = launch_read_options(cli, &def, &pool, error);
    if (!def.ticks.set)
        def.ticks = default_ticks(&def);
    struct seeds seeds = {def.seed, 1};
    if (!status)
        status = seeds_read(cli, &seeds, error);
    if (!status && !def.ticks.value)
        status = error_set(error, STATUS_BAD_INPUT,
                           "a session of no ticks leaves nothing to compare; give a longer "
                           "--duration");
    if (!status)
        status = audit(cli, def, seeds, error);
    pool_release(&pool);
    content_destroy(content);
    return status;
}

const struct cli_command cli_audit_command = {
    .name = "audit",
    .summary = "hunt nondeterminism in a scenario",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs the scenario once, and then again in six ways: as it was, on three threads, restored "
        "from snapshots, with cold caches, and at two other frame rates. Every tick's decisions, "
        "and the drift, must be the same. It stores nothing. A scenario with no duration runs "
        "until two minutes after its last command.\n"
        "The exit status is 1 if any way differs.",
    .examples = {"troupe audit examples/plaza.yaml",
                 "troupe audit level.yaml --seeds 20 --duration 5:00"},
    .options = {CLI_OPTION_SEED, CLI_OPTION_SEEDS, CLI_OPTION_DURATION, CLI_OPTION_INPUTS,
                CLI_OPTION_JSON, CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
