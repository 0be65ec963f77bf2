/* troupe hear: checks whether a noise at one point is heard at another. */
#include "acoustics/hearing.h"
#include "base/decimal.h"
#include "cli/probe.h"

/* Neighbouring pairs with one source are one noise, up to this many listeners. */
enum { MOST_LISTENERS = 64 };

static enum status require_air(const struct probe *probe, struct error *error) {
    char digits[3][DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < 2 * probe->pairs.count; i++) {
        const struct pair *pair = &probe->pairs.items[i / 2];
        struct point at = pair->ends[i % 2];
        if (world_in_wall(probe->world, at))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s:%u:%u: [%s, %s, %s] is inside a wall or outside the level; move "
                             "it into the air, between the floor and the ceiling",
                             cli_text(probe->cli, "--pairs"), pair->line, pair->columns[i % 2],
                             decimal_format(at.x, 3, digits[0]), decimal_format(at.y, 3, digits[1]),
                             decimal_format(at.z, 3, digits[2]));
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

static void print_check(struct probe *probe, const struct pair *pair,
                        const struct hearing_check *check) {
    probe_print(probe, json_pack("{sI sb so so}", "line", (json_int_t)pair->line, "heard",
                                 check->heard, "direct_m", probe_length(true, check->direct_mm),
                                 "path_m", probe_length(check->heard, check->path_mm)));
}

static enum status check_pairs(struct probe *probe, struct error *error) {
    int64_t range_mm = 0;
    struct hearing *hearing = NULL;
    if (cli_require(probe->cli, "--range", error) != STATUS_OK ||
        cli_length(probe->cli, "--range", &range_mm, error) != STATUS_OK ||
        require_air(probe, error) != STATUS_OK)
        return error->status;
    enum status status = hearing_create(probe->world, &hearing, error);
    int64_t heard = 0;
    for (size_t first = 0, count = 0;
         first < probe->pairs.count && status == STATUS_OK && !output_stopped(probe->cli->out);
         first += count) {
        const struct pair *pair = &probe->pairs.items[first];
        struct hearing_check checks[MOST_LISTENERS];
        count = gather_listeners(&probe->pairs, first, range_mm, checks);
        status = hearing_answer(hearing, pair->ends[0], checks, count, error);
        for (size_t i = 0; i < count && status == STATUS_OK; i++) {
            heard += checks[i].heard;
            if (!probe->quiet)
                print_check(probe, pair + i, &checks[i]);
        }
    }
    hearing_destroy(hearing);
    if (status == STATUS_OK && probe->quiet)
        probe_print(probe, json_pack("{sI sI}", "pairs", (json_int_t)probe->pairs.count, "heard",
                                     (json_int_t)heard));
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    return probe_run(cli, HEARING_EAR_HEIGHT_MM, check_pairs, error);
}

const struct cli_command cli_hear_command = {
    .name = "hear",
    .summary = "check hearing between pairs of points",
    .usage = "LEVEL --pairs FILE --range M [OPTIONS]",
    .description = "Checks whether a noise at each pair's first point is heard at its second, by "
                   "the shortest way through the air. LEVEL is a text grid, a Moving AI map or a "
                   "scenario. A pair is \"x z x z\", at ear height, or \"x y z x y z\", in metres. "
                   "With --json, each pair's result is one line.",
    .examples = {"troupe hear office.txt --pairs pairs.txt --range 20",
                 "troupe hear scenario.yaml --pairs pairs.txt --range 6 --json"},
    .options = {PROBE_OPTION_PAIRS,
                {"--range", "M", "how many metres the noise carries", NULL, NULL},
                PROBE_OPTION_QUIET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
