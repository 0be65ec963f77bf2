/* `troupe view`: a session as a page for the browser. */
#include "apps/cli/cli.h"
#include "apps/viewer/page.h"
#include "runtime/replay/replay.h"

/* Stores any divergence, as `troupe replay` does, since the page reads its findings from the store.
 * For an outdated recording, appends a notice instead. */
static enum status replay(struct cli *cli, struct sector_source sectors, struct bytes *notice,
                          struct error *error) {
    if (cli_load_scenario(cli, cli_text(cli, "--scenario"), error))
        return error->status;
    struct replay_def def = {
        .reader = cli->recording.reader, .edited = cli->scenario, .sectors = sectors};
    struct replay_result result = {0};
    enum status status = replay_run(&def, &result, error);
    if (status == STATUS_DAMAGED)
        status = STATUS_OK;
    if (!status && result.divergence)
        status = recording_store_divergence(&cli->recording, result.divergence, error);
    if (result.outdated) {
        bytes_append_text(notice, "The recording is outdated. Its replay first differs at ");
        replay_describe(notice, &result);
    }
    replay_release(&result);
    return status;
}

/* Refuses a log that is too large for one page, before the slow work of importing it. */
static enum status check_size(struct cli *cli, struct error *error) {
    struct log_extent extent = {0};
    struct error ignored;
    if (cli_open_recording(cli, cli->operands[0], RECORDING_LOG, error))
        return error->status;
    enum status status = STATUS_OK;
    /* A loaded session's count includes the operations of its past. */
    if (!log_reader_preamble(cli->recording.reader)->header.first_tick &&
        !log_reader_extent(cli->recording.reader, &extent, &ignored) && extent.end)
        status = page_check_size(cli->operands[0], extent.end->ops, error);
    return recording_close(&cli->recording, status, error);
}

static enum status run(struct cli *cli, struct error *error) {
    const struct recording *recording = &cli->recording;
    struct page_def def = {
        .name = cli->operands[0], .entities = cli->repeated, .entity_count = cli->repeated_count};
    if (!cli->out->path && stream_is_terminal(stdout))
        return error_set(error, STATUS_BAD_INPUT, "name the page, as in -o page.html");
    if (cli_span(cli, &def.from_us, &def.to_us, error) || cli_read_cache(cli, &def.sectors, error))
        return error->status;
    bool whole = !def.from_us && !def.to_us.set && !def.entity_count;
    if ((whole && check_size(cli, error)) ||
        cli_open_recording(cli, def.name, RECORDING_LOG_AND_TABLES, error))
        return error->status;
    def.store = recording->store;
    def.session = recording->session;
    def.reader = recording->reader;
    def.damage = recording->damage.status ? recording->damage.message : NULL;
    struct bytes notice = {0};
    struct bytes html = {0};
    enum status status = STATUS_OK;
    if (cli_has(cli, "--replay") || cli_has(cli, "--scenario"))
        status = replay(cli, def.sectors, &notice, error);
    def.notice = notice.size ? bytes_text(&notice) : NULL;
    if (!status)
        status = page_write(&def, &html, error);
    if (html.size && (!status || status == STATUS_DAMAGED))
        output_drain(cli->out, &html);
    bytes_release(&html);
    bytes_release(&notice);
    /* The frame then reports the damage that the import found, whose message names the file. */
    return status == STATUS_DAMAGED && def.damage ? STATUS_OK : status;
}

const struct cli_command cli_view_command = {
    .name = "view",
    .summary = "write a session as a page for the browser",
    .usage = "RECORDING -o PAGE.html [OPTIONS]",
    .description =
        "Writes one HTML file, which needs no server or network: the level from above, a timeline "
        "of every channel, the queue, and what `troupe why` finds. RECORDING is a session's "
        "number, `last` or a log file.\nA truncated recording gives a page of what it has, and the "
        "exit status 3.",
    .examples = {"troupe view last -o page.html",
                 "troupe view bug.trp --from 12:30 --to 13:00 --entity ann -o page.html",
                 "troupe view last --scenario edited.yaml -o page.html"},
    .options = {{"--from", "TIME", "begin here: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                {"--to", "TIME", "end here", NULL, NULL},
                {"--entity", "NAME...", "only this entity and its partners; may be repeated", NULL,
                 NULL},
                {"--replay", NULL, "replay it first, and show any divergence", NULL, NULL},
                {"--scenario", "FILE", "the same, with this edited scenario", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
