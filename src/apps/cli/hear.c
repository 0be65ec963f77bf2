/* troupe hear: checks whether a noise at one point is heard at another. */
#include "apps/cli/acoustic_options.h"
#include "apps/cli/hear_result.h"
#include "apps/cli/mesh_options.h"

/* Neighbouring pairs with one source are one noise, up to this many listeners. */
enum { MOST_LISTENERS = 64 };

static enum status require_air(const struct probe *probe, struct error *error) {
    for (size_t i = 0; i < 2 * probe->pairs.count; i++) {
        const struct pair *pair = &probe->pairs.items[i / 2];
        if (world_in_wall(probe->world, pair->ends[i % 2]))
            return probe_refuse_end(probe, pair, i % 2,
                                    "is inside a wall or outside the level; move it into the air, "
                                    "between the floor and the ceiling",
                                    error);
    }
    return STATUS_OK;
}

/* Returns how many pairs from `first` on it has made checks of. */
static size_t gather_listeners(const struct pairs *pairs, size_t first, int64_t range_mm,
                               struct hearing_check checks[MOST_LISTENERS]) {
    const struct pair *pair = pairs->items + first;
    size_t count = 0;
    for (; count < MOST_LISTENERS && first + count < pairs->count &&
           point_equal(pair[count].ends[0], pair->ends[0]);
         count++)
        checks[count] = (struct hearing_check){.ear = pair[count].ends[1], .range_mm = range_mm};
    return count;
}

static enum status explain_pairs(struct probe *probe, struct hearing *hearing, int64_t range_mm,
                                 struct error *error) {
    for (size_t i = 0; i < probe->pairs.count && !output_stopped(probe->cli->out); i++) {
        const struct pair *pair = &probe->pairs.items[i];
        struct hearing_check check = {.ear = pair->ends[1], .range_mm = range_mm};
        if (hear_explain(probe, hearing, pair, &check, error))
            return error->status;
    }
    return STATUS_OK;
}

static enum status answer_pairs(struct probe *probe, struct hearing *hearing, int64_t range_mm,
                                struct error *error) {
    int64_t heard = 0;
    for (size_t first = 0, count = 0;
         first < probe->pairs.count && !output_stopped(probe->cli->out); first += count) {
        const struct pair *pair = &probe->pairs.items[first];
        struct hearing_check checks[MOST_LISTENERS];
        count = gather_listeners(&probe->pairs, first, range_mm, checks);
        if (hearing_answer(hearing, pair->ends[0], checks, count, error))
            return error->status;
        for (size_t i = 0; i < count; i++) {
            heard += checks[i].heard;
            if (!probe->quiet)
                probe_print(probe, hear_result(pair + i, &checks[i]));
        }
    }
    if (probe->quiet)
        probe_print(probe, json_pack("{sI sI}", "pairs", (json_int_t)probe->pairs.count, "heard",
                                     (json_int_t)heard));
    return STATUS_OK;
}

static enum status check_pairs(struct probe *probe, struct error *error) {
    int64_t range_mm = 0;
    struct bake_cache cache;
    struct sector_source source;
    struct hearing *hearing = NULL;
    if (cli_require(probe->cli, "--range", error) ||
        cli_length(probe->cli, "--range", &range_mm, error) ||
        acoustic_options_read(probe->cli, &cache, &source, error) || require_air(probe, error) ||
        hearing_create(probe->world, &hearing, error))
        return error->status;
    hearing_stream_from(hearing, source);
    enum status status =
        (probe->explain ? explain_pairs : answer_pairs)(probe, hearing, range_mm, error);
    hearing_destroy(hearing);
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    return probe_run(cli, HEARING_EAR_HEIGHT_MM, check_pairs, error);
}

const struct cli_command cli_hear_command = {
    .name = "hear",
    .summary = "check hearing between pairs of points",
    .usage = "LEVEL (--pairs FILE | --from X,Z --to X,Z) --range M [OPTIONS]",
    .description =
        "Checks whether a noise at each pair's first point is heard at its second, by "
        "the shortest way through the air. LEVEL is a mesh, a text grid, a Moving AI map, a baked "
        "level or a scenario. A pair is \"x z x z\", at ear height, or \"x y z x y z\", in metres. "
        "With --json, each pair's result is one line.",
    .examples = {"troupe hear office.txt --pairs pairs.txt --range 20",
                 "troupe hear scenario.yaml --pairs pairs.txt --range 6 --json",
                 "troupe hear house.glb --from 11,1.6,5 --to 11,4.6,5 --range 6 --explain"},
    .options = {PROBE_OPTION_PAIRS,
                PROBE_OPTION_FROM,
                PROBE_OPTION_TO,
                {"--range", "M", "how many metres the noise carries", NULL, NULL},
                PROBE_OPTION_EXPLAIN,
                PROBE_OPTION_QUIET,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTIONS_MESH,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
