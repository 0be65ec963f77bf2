/* `troupe soak`: its options, and the order of its work. */
#include "apps/cli/soak.h"

#include "apps/cli/launch.h"
#include "apps/cli/signals.h"
#include "apps/import/import.h"
#include "base/fixed.h"
#include "runtime/test_run.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_SEEDS = 100,
    MOST_SHARDS = 1000000,
    MOST_DRAWN = 100000,
    MOST_MEMORY_MB = SIZE_MAX > UINT32_MAX ? 10000000 : 4000,
};

static enum status read_shard(struct soak *soak, struct error *error) {
    const char *text = cli_text(soak->cli, "--shard");
    soak->shard = soak->shards = 1;
    if (!text)
        return STATUS_OK;
    char *rest = NULL;
    soak->shard = strtoll(text, &rest, 10);
    soak->shards = *rest == '/' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest || soak->shard < 1 || soak->shard > soak->shards || soak->shards > MOST_SHARDS)
        return error_set(error, STATUS_BAD_INPUT,
                         "--shard takes I/N, as 3/8, with I from 1 to N and N at most %d, not "
                         "\"%s\"",
                         MOST_SHARDS, text);
    for (uint64_t i = 0; i < soak->seeds.count; i++)
        if (soak_owns(soak, soak->seeds.first + i))
            return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "--shard %s has none of the seeds, so it would check nothing; use fewer "
                     "shards, or more seeds",
                     text);
}

/* Turns a number a minute into a number in all. */
static enum status read_rate(const struct soak *soak, const char *name, int64_t *count,
                             struct error *error) {
    int64_t rate = 0;
    if (cli_integer(soak->cli, name, 0, MOST_DRAWN, &rate, error))
        return error->status;
    if (rate && !soak->def.ticks.set)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs a duration; give the scenario one, or use --duration", name);
    *count = fixed_div_ceil(rate * soak->chaos.span_us, INT64_C(60) * SECOND_US);
    if (*count > MOST_DRAWN)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s comes to more than %d in a session; lower it, or the duration", name,
                         MOST_DRAWN);
    return STATUS_OK;
}

static enum status read_options(struct soak *soak, struct error *error) {
    const struct cli *cli = soak->cli;
    const char *junit = cli_text(cli, "--junit");
    soak->seeds = (struct seeds){1, DEFAULT_SEEDS};
    soak->jobs = fixed_min(fixed_max(sysconf(_SC_NPROCESSORS_ONLN), 1), SOAK_MOST_JOBS);
    soak->expects = !cli_has(cli, "--no-expect");
    soak->keeps_passing = !cli_has(cli, "--only-failures");
    if (seeds_read(cli, &soak->seeds, error) || read_shard(soak, error) ||
        cli_integer(cli, "--jobs", 1, SOAK_MOST_JOBS, &soak->jobs, error) ||
        cli_time(cli, "--timeout", &soak->timeout_us, error) ||
        cli_integer(cli, "--memory", 1, MOST_MEMORY_MB, &soak->memory_mb, error) ||
        (junit && cli_check_target(cli, junit, error)) ||
        (!soak->keeps_passing && cli_require(cli, "--logs", error)))
        return error->status;
    return STATUS_OK;
}

static enum status define(struct soak *soak, const struct content *content, struct error *error) {
    struct session_def *def = &soak->def;
    def->content = content;
    def->ticks = session_ticks_for(content, content->duration_us);
    def->mode = SESSION_SINGLE;
    def->label = cli_text(soak->cli, "--label");
    if (launch_read_options(soak->cli, def, NULL, error) || test_run_prepare(def, error))
        return error->status;
    soak->chaos.span_us = def->ticks.set ? tick_start_us(def->ticks.value, content->tick_rate) : 0;
    if (read_rate(soak, "--random-commands", &soak->chaos.commands, error))
        return error->status;
    return read_rate(soak, "--random-stalls", &soak->chaos.stalls, error);
}

static enum status soak_all(struct soak *soak, struct error *error) {
    const atomic_bool *stop = signals_catch_stop();
    if (soak_folder_open(soak, cli_text(soak->cli, "--logs"), error))
        return error->status;
    enum status status = soak_run_seeds(soak, stop, error);
    if (!status)
        status = soak_report(soak, error);
    soak_folder_close(soak);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    struct soak soak = {.cli = cli, .def.scenario = cli->operands[0]};
    struct bake_cache cache;
    struct content *content = NULL;
    if (read_options(&soak, error) ||
        acoustic_options_read(cli, &cache, &soak.def.sectors, error) ||
        content_load(soak.def.scenario, &mesh_importer, &content, error))
        return error->status;
    enum status status = define(&soak, content, error);
    if (!status)
        status = soak_all(&soak, error);
    content_destroy(content);
    return status;
}

const struct cli_command cli_soak_command = {
    .name = "soak",
    .summary = "run a scenario over many seeds, and report those that fail",
    .usage = "SCENARIO [OPTIONS]",
    .description =
        "Runs seeds 1 to 100, unless told others, each in a process of its own. A seed passes if "
        "its session completes, its `expect` queries hold and it replays. With --logs, the same "
        "command resumes after an interruption, shards may share the folder, and `troupe import` "
        "puts its logs in a database.\n"
        "The exit status is 1 if a seed fails or the soak is interrupted.",
    .examples = {"troupe soak examples/plaza.yaml --seeds 1000 --logs monday --label monday",
                 "troupe soak game.yaml --random-commands 60 --random-stalls 10 --no-expect",
                 "troupe soak game.yaml --seeds 1-50000 --shard 3/20 --logs /shared/night"},
    .options = {CLI_OPTION_SEEDS,
                {"--seed", "N", "use this seed alone", NULL, NULL},
                {"--shard", "I/N", "run the Ith of N shares of the seeds, from 1", NULL, NULL},
                {"--jobs", "N", "run this many seeds at once, not one for each core", NULL, "-j"},
                CLI_OPTION_DURATION,
                {"--random-commands", "N", "add N random commands a minute", NULL, NULL},
                {"--random-stalls", "N", "add N random stalls a minute", NULL, NULL},
                {"--no-expect", NULL, "do not hold seeds to the `expect` queries", NULL, NULL},
                {"--timeout", "TIME", "fail a seed that takes longer; 0 for never", "600", NULL},
                {"--memory", "MB", "fail a seed that needs more address space", NULL, NULL},
                {"--logs", "DIR", "keep each seed's log and result in this folder", NULL, NULL},
                {"--only-failures", NULL, "keep no log of a seed that passes", NULL, NULL},
                CLI_OPTION_LABEL,
                {"--junit", "FILE", "also write the results as JUnit XML", NULL, NULL},
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
