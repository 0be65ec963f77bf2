/* `troupe log`: what a recording holds, in order. */
#include "apps/cli/log_listing.h"
#include "apps/cli/recording.h"
#include "base/fixed.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

/* For an entity, or a variable of any entity. */
struct name_search {
    enum table table;
    struct nearest nearest;
    char best[256];
    int64_t last_tick;
    bool found;
};

static enum status offer_name(struct listing *listing, const struct record *record, void *context,
                              struct error *error) {
    struct name_search *search = context;
    struct change change;
    if (record->kind != RECORD_CHANGE)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &change, error))
        return error->status;
    const char *name = search->table == TABLE_VARS ? change.name : change.entity;
    if (change.table != search->table || !name || search->found)
        return STATUS_OK;
    nearest_offer(&search->nearest, name);
    if (search->nearest.best == name) {
        (void)snprintf(search->best, sizeof search->best, "%s", name);
        search->nearest.best = search->best;
    }
    search->found = text_equal(name, search->nearest.word);
    search->last_tick = search->found ? -1 : search->last_tick;
    return STATUS_OK;
}

/* Most names are there from the first tick, so this seldom reads far. With damage the name may lie
 * beyond it, and the listing goes on to say so. */
static enum status check_name(struct listing *listing, enum table table, const char *name,
                              struct error *error) {
    struct name_search search = {.table = table, .nearest.word = name, .last_tick = INT64_MAX};
    enum status status = listing_walk(listing, 0, &search.last_tick, offer_name, &search, error);
    if (status || search.found)
        return status == STATUS_DAMAGED ? STATUS_OK : status;
    error_set(error, STATUS_BAD_INPUT, "%s has no %s \"%s\"", log_reader_name(listing->reader),
              table == TABLE_VARS ? "variable" : "entity", name);
    if (search.nearest.best)
        error_set(error, STATUS_BAD_INPUT, "%s; did you mean \"%s\"?", error->message, search.best);
    return STATUS_BAD_INPUT;
}

static enum status check_names(struct listing *listing, struct error *error) {
    static const char vars[] = "vars.";
    if (listing->entity && check_name(listing, TABLE_ENTITIES, listing->entity, error))
        return error->status;
    if (listing->field && strncmp(listing->field, vars, strlen(vars)) == 0)
        return check_name(listing, TABLE_VARS, listing->field + strlen(vars), error);
    return STATUS_OK;
}

static enum status read_options(const struct cli *cli, struct listing *listing,
                                struct error *error) {
    static const char *const clashes[][2] = {
        {"--changes", "--inputs"}, {"--changes", "--cues"}, {"--changes", "--records"},
        {"--changes", "--kind"},   {"--field", "--inputs"}, {"--field", "--cues"},
        {"--field", "--records"},  {"--field", "--kind"},   {"--inputs", "--cues"},
        {"--inputs", "--records"}, {"--cues", "--records"}, {"--records", "--entity"},
    };
    for (size_t i = 0; i < COUNT_OF(clashes); i++)
        if (cli_exclusive(cli, clashes[i][0], clashes[i][1], error))
            return error->status;
    *listing = (struct listing){
        .out = cli->out,
        .json = cli_has(cli, "--json"),
        .entity = cli_text(cli, "--entity"),
        .kind = cli_text(cli, "--kind"),
        .field = cli_text(cli, "--field"),
        .all_tables = cli_has(cli, "--all"),
        .to_us = NEVER_US,
    };
    listing->arena.pool = &listing->pool;
    if (listing->all_tables && !listing->field && !cli_has(cli, "--changes"))
        return error_set(error, STATUS_BAD_INPUT, "--all goes with --changes");
    if (cli_time(cli, "--from", &listing->from_us, error) ||
        cli_time(cli, "--to", &listing->to_us, error))
        return error->status;
    if (listing->to_us < listing->from_us)
        return error_set(error, STATUS_BAD_INPUT, "--to %s is before --from %s",
                         cli_text(cli, "--to"), cli_text(cli, "--from"));
    return STATUS_OK;
}

static enum status list(const struct cli *cli, struct listing *listing, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(listing->reader);
    listing->tick_rate = preamble->header.tick_rate;
    listing->from_tick = tick_containing(listing->from_us, listing->tick_rate);
    listing->to_tick = listing->to_us == NEVER_US
                           ? INT64_MAX
                           : tick_containing(listing->to_us, listing->tick_rate);
    if (state_replica_create(preamble, &listing->replica, error) || check_names(listing, error))
        return error->status;
    enum status status = cli_has(cli, "--changes") || listing->field
                             ? listing_changes(listing, error)
                         : cli_has(cli, "--inputs")  ? listing_inputs(listing, error)
                         : cli_has(cli, "--cues")    ? listing_cues(listing, error)
                         : cli_has(cli, "--records") ? listing_records(listing, error)
                                                     : listing_ops(listing, error);
    /* A listing that stopped early has not seen whether the log is cut short. */
    struct log_extent extent;
    return status ? status : log_reader_extent(listing->reader, &extent, error);
}

static enum status run(struct cli *cli, struct error *error) {
    struct listing listing = {0};
    struct recording recording;
    if (read_options(cli, &listing, error) ||
        recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    listing.reader = recording.reader;
    const struct log_preamble *preamble = log_reader_preamble(recording.reader);
    enum status status =
        line_index_build(&listing.lines, preamble->sources.items, preamble->sources.count)
            ? list(cli, &listing, error)
            : error_no_memory(error);
    line_index_release(&listing.lines);
    state_replica_destroy(listing.replica);
    bytes_release(&listing.text);
    pool_release(&listing.pool);
    return recording_close(&recording, status, error);
}

const struct cli_command cli_log_command = {
    .name = "log",
    .summary = "list a recording's operations, or a field's history",
    .usage = "RECORDING [OPTIONS]",
    .description =
        "Lists the operations in the order emitted: each one's time on the simulation's clock, "
        "when the renderer started and ended it, its lag and its channels. An option picks "
        "another listing.\n"
        "A RECORDING is a session's number, `last`, or a log file. A TIME is 12.5, 12:40 or "
        "1:02:03.5.",
    .examples = {"troupe log last --entity blue --from 10 --to 20",
                 "troupe log 3 --changes --entity plate --from 12:39 --to 12:41",
                 "troupe log last --field vars.mood --json", "troupe log crash.trp --records"},
    .options =
        {
            {"--entity", "NAME", "only what touches this entity", NULL, NULL},
            {"--kind", "KIND", "only this kind of operation, input, cue or record", NULL, NULL},
            {"--from", "TIME", "only from this time", NULL, NULL},
            {"--to", "TIME", "only up to and including this time", NULL, NULL},
            {"--changes", NULL, "list changes to entities, their variables and their routes", NULL,
             NULL},
            {"--field", "NAME", "list the changes to one field: at, vars.mood, route, wait.next",
             NULL, NULL},
            {"--all", NULL, "with --changes: interactions, waits, timers and counters too", NULL,
             NULL},
            {"--inputs", NULL, "list the commands that reached the simulation", NULL, NULL},
            {"--cues", NULL, "list what the renderer told the game", NULL, NULL},
            {"--records", NULL, "write every record as a line of JSON", NULL, NULL},
            CLI_OPTION_JSON,
            CLI_OPTION_DB,
            CLI_OPTION_OUTPUT,
        },
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
