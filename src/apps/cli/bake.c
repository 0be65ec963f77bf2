/* troupe bake: bakes a level's acoustic graph into the cache. */
#include "apps/cli/acoustic_options.h"
#include "apps/cli/json.h"
#include "apps/cli/mesh_options.h"
#include "apps/cli/probe.h"
#include "base/fixed.h"
#include "content/level/level_file.h"
#include "world/mesh/mesh.h"
#include "world/overlay.h"

#include <inttypes.h>

static json_t *as_json(const struct bake_result *result, const char *folder) {
    char hash[HASH_TEXT_SIZE];
    return json_pack(
        "{sI sI sI sI sI sI sI sI ss so sb}", "sectors", (json_int_t)result->baked + result->reused,
        "baked", (json_int_t)result->baked, "reused", (json_int_t)result->reused, "nodes",
        (json_int_t)result->nodes, "links", (json_int_t)result->links, "packed_bytes",
        (json_int_t)result->packed_bytes, "compressed_bytes", (json_int_t)result->compressed_bytes,
        "largest_sector_bytes", (json_int_t)result->largest_packed_bytes, "hash",
        hash_format(result->hash, hash), "cache", cli_json_text(folder), "too_large",
        result->is_too_large);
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

static void report(const struct cli *cli, struct output *out, const struct bake_def *def,
                   const struct bake_result *result) {
    const char *folder =
        def->cache->folder[0] && !result->cache_failure ? def->cache->folder : NULL;
    if (cli_has(cli, "--json"))
        output_json(out, as_json(result, folder));
    else if (result->is_too_large)
        output_line(out,
                    "The level has over %d sectors, so each is left to be baked when a noise first "
                    "reaches it. Add --all to bake them now.",
                    BAKE_MOST_SECTORS);
    else if (level_mesh(def->level))
        print_text(out, result, folder);
    else
        output_line(out, "Only a mesh has an acoustic graph, so this level needs no baking.");
}

/* The level is the command's output then, so the report goes beside it. */
static enum status write_level(struct cli *cli, const struct bake_def *def,
                               const struct bake_result *result, struct error *error) {
    struct bytes level = {0};
    level_file_bake(def->level, &level);
    output_drain(cli->out, &level);
    bytes_release(&level);
    output_flush(cli->out);
    if (!cli->out->path || output_stopped(cli->out))
        return STATUS_OK;
    struct output beside;
    if (output_open(&beside, "-", error))
        return error->status;
    report(cli, &beside, def, result);
    return output_close(&beside, STATUS_OK, error);
}

static enum status bake(struct probe *probe, struct error *error) {
    struct cli *cli = probe->cli;
    struct bake_cache cache;
    struct sector_source source;
    int64_t threads = 0;
    if (cli_integer(cli, "--threads", 1, BAKE_MOST_THREADS, &threads, error) ||
        acoustic_options_read(cli, &cache, &source, error))
        return error->status;
    struct bake_def def = {.level = world_level(probe->world),
                           .cache = &cache,
                           .threads = (int)threads,
                           .is_unlimited = cli_has(cli, "--all")};
    struct bake_result result;
    if (acoustic_options_bake(def, &result, error))
        return error->status;
    if (cli_has(cli, "-o"))
        return write_level(cli, &def, &result, error);
    report(cli, cli->out, &def, &result);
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
