/* `troupe view`: a session as a page for the browser. */
#include "apps/cli/acoustic_options.h"
#include "apps/cli/recording.h"
#include "apps/cli/span.h"
#include "apps/import/import.h"
#include "apps/viewer/page.h"
#include "runtime/replay/replay.h"

#include <unistd.h>

/* Stores a divergence, as `troupe replay` does, since the findings are read from there. Of an
 * outdated recording it appends a notice instead. */
static enum status replay(const struct cli *cli, const struct page_def *page, struct bytes *notice,
                          struct error *error) {
    const char *scenario = cli_text(cli, "--scenario");
    struct content *edited = NULL;
    struct replay_result result = {0};
    if (scenario && content_load(scenario, &mesh_importer, &edited, error))
        return error->status;
    struct replay_def def = {.reader = page->reader, .edited = edited, .sectors = page->sectors};
    enum status status = replay_run(&def, &result, error);
    if (status == STATUS_DAMAGED)
        status = STATUS_OK;
    if (!status && result.divergence)
        status = recording_put_divergence(page->store, page->session, result.divergence, error);
    if (result.outdated) {
        bytes_append_text(notice, "The recording is outdated. Its replay first differs at ");
        replay_describe(notice, &result);
    }
    replay_release(&result);
    if (edited)
        content_destroy(edited);
    return status;
}

/* A log's end says how large it is, so one that is too large is not imported first. */
static enum status check_whole(const struct cli *cli, struct error *error) {
    struct recording recording;
    struct log_extent extent = {0};
    struct error ignored;
    if (recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    enum status status = STATUS_OK;
    if (!log_reader_extent(recording.reader, &extent, &ignored) && extent.end)
        status = page_check_size(cli->operands[0], extent.end->ops, error);
    return recording_close(&recording, status, error);
}

static enum status run(struct cli *cli, struct error *error) {
    struct page_def def = {
        .name = cli->operands[0], .entities = cli->repeated, .entity_count = cli->repeated_count};
    struct bake_cache cache;
    struct recording recording;
    if (!cli->out->path && isatty(STDOUT_FILENO))
        return error_set(error, STATUS_BAD_INPUT, "name the page, as in -o page.html");
    if (cli_span(cli, &def.from_us, &def.to_us, error) ||
        acoustic_options_read(cli, &cache, &def.sectors, error))
        return error->status;
    bool whole = !def.from_us && !def.to_us.set && !def.entity_count;
    if ((whole && check_whole(cli, error)) ||
        recording_open_tables(cli, def.name, &recording, error))
        return error->status;
    enum status status =
        store_open_log(recording.store, recording.session, &recording.reader, error);
    def.store = recording.store;
    def.session = recording.session;
    def.reader = recording.reader;
    def.damage = recording.damage.status ? recording.damage.message : NULL;
    struct bytes notice = {0};
    if (!status && (cli_has(cli, "--replay") || cli_has(cli, "--scenario")))
        status = replay(cli, &def, &notice, error);
    def.notice = notice.size ? bytes_text(&notice) : NULL;
    struct bytes html = {0};
    if (!status)
        status = page_write(&def, &html, error);
    if (html.size && (!status || status == STATUS_DAMAGED))
        output_drain(cli->out, &html);
    bytes_release(&html);
    bytes_release(&notice);
    /* The import's account of the damage names the file. */
    if (status == STATUS_DAMAGED && def.damage)
        status = STATUS_OK;
    return recording_close(&recording, status, error);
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
