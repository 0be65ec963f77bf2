/* `troupe bake`: bake a level's acoustic graph into the cache. */
#include "apps/cli/probe.h"

static void write_json(struct writer *json, const struct bake_result *result, const char *folder) {
    char hash[HASH_TEXT_SIZE];
    writer_begin_object(json, NULL);
    writer_int(json, "sectors", result->baked + result->reused);
    writer_int(json, "baked", result->baked);
    writer_int(json, "reused", result->reused);
    writer_int(json, "nodes", result->nodes);
    writer_int(json, "links", result->links);
    writer_int(json, "packed_bytes", result->packed_bytes);
    writer_int(json, "compressed_bytes", result->compressed_bytes);
    writer_int(json, "largest_sector_bytes", result->largest_packed_bytes);
    writer_text(json, "hash", hash_format(result->hash, hash));
    writer_text(json, "cache", folder);
    writer_bool(json, "too_large", result->is_too_large);
}

static int64_t kilobytes(int64_t bytes) {
    return fixed_div_ceil(bytes, 1000);
}

static void print_text(struct output *out, const struct bake_result *result, const char *folder) {
    char hash[HASH_TEXT_SIZE];
    output_line(out, "sectors  %" PRId64 " (%" PRId64 " baked, %" PRId64 " reused)",
                result->baked + result->reused, result->baked, result->reused);
    output_line(out, "graph    %" PRId64 " nodes, %" PRId64 " links", result->nodes, result->links);
    output_line(out,
                "size     %" PRId64 " KB packed, %" PRId64
                " KB compressed; the largest sector %" PRId64 " KB",
                kilobytes(result->packed_bytes), kilobytes(result->compressed_bytes),
                kilobytes(result->largest_packed_bytes));
    output_line(out, "hash     %s", hash_format(result->hash, hash));
    output_line(out, "cache    %s", folder ? folder : "none");
}

static void report(struct cli *cli, struct output *out, const struct level *level,
                   const struct bake_result *result) {
    const char *folder = *cli->cache.folder && !result->cache_failure ? cli->cache.folder : NULL;
    if (cli->json) {
        write_json(cli->json, result, folder);
        output_end_json(out, cli->json);
    } else if (result->is_too_large) {
        output_line(out,
                    "The level has over %d sectors, so each is left to be baked when a noise first "
                    "reaches it. Add --all to bake them now.",
                    BAKE_MOST_SECTORS);
    } else if (level_mesh(level)) {
        print_text(out, result, folder);
    } else {
        output_line(out, "Only a mesh has an acoustic graph, so this level needs no baking.");
    }
}

/* The level goes to the file of -o, and the report to standard output unless the level does. */
static enum status write_level(struct cli *cli, const struct level *level,
                               const struct bake_result *result, struct error *error) {
    struct output *file = cli->out;
    struct bytes baked = {0};
    level_file_bake(level, &baked);
    output_drain(file, &baked);
    bytes_release(&baked);
    output_flush(file);
    if (!file->path || output_stopped(file))
        return STATUS_OK;
    struct output standard = {.stream = stdout};
    report(cli, &standard, level, result);
    return output_close(&standard, STATUS_OK, error);
}

static enum status bake(struct probe *probe, struct error *error) {
    struct cli *cli = probe->cli;
    struct sector_source unused;
    int64_t threads = 0;
    if (cli_integer(cli, "--threads", 1, BAKE_MOST_THREADS, &threads, error) ||
        cli_read_cache(cli, &unused, error))
        return error->status;
    struct bake_def def = cli_begin_bake(cli);
    def.level = world_level(probe->level.world);
    def.threads = (int)threads;
    def.is_unlimited = cli_has(cli, "--all");
    struct bake_result result;
    enum status status = bake_level(&def, &result, error);
    cli_end_bake(cli, &result);
    if (status)
        return status;
    if (cli_has(cli, "-o"))
        return write_level(cli, def.level, &result, error);
    report(cli, cli->out, def.level, &result);
    return STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    return probe_run(cli, 0, bake, error);
}

const struct cli_command cli_bake_command = {
    .name = "bake",
    .summary = "bake a mesh level's acoustic graph",
    .usage = "LEVEL [OPTIONS]",
    .description =
        "Bakes the sectors of the acoustic graph that the cache lacks, and reports their "
        "sizes. LEVEL is a mesh, a baked level or a scenario. Other commands bake what they need "
        "by themselves; this does it all ahead of time, on every processor.",
    .examples = {"troupe bake district.glb -o district.troupe-level",
                 "troupe bake scenario.yaml --cache build/sectors --json"},
    .options = {{"--threads", "N", "bake on this many threads", NULL, NULL},
                {"--all", NULL, "bake even a level of over 1,024 sectors, about 1 km2", NULL, NULL},
                CLI_OPTION_CACHE,
                CLI_OPTIONS_MESH,
                CLI_OPTION_JSON,
                {"-o", "FILE", "also write the level as a file that the library reads alone", NULL,
                 "--output"}},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
