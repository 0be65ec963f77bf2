/* `troupe queue`: the operation queue, as dumped or at any moment. */
#include "apps/cli/json.h"
#include "apps/cli/recording.h"
#include "apps/cli/rows.h"
#include "apps/cli/terminal.h"
#include "apps/text/times.h"
#include "base/fixed.h"
#include "runtime/replay/queue_replay.h"

#include <inttypes.h>

struct showing {
    struct cli *cli;
    struct log_reader *reader;
    struct pool pool;
    struct arena arena;
    int64_t count; /* of dumps shown */
};

static const char *kind_of(const struct dump_entry *entry) {
    return entry->barrier ? "barrier" : op_kind_name(entry->kind);
}

static json_t *number_or_null(int64_t number) {
    return number ? json_integer(number) : json_null();
}

static void print_json(struct output *out, const struct dump *dump, int64_t number) {
    json_t *entries = json_array();
    struct bytes text = {0};
    for (size_t i = 0; i < dump->entries.count; i++, text.size = 0) {
        const struct dump_entry *entry = &dump->entries.items[i];
        channels_put_text(&text, entry->channels);
        json_array_append_new(entries, json_pack("{sI sI so so so so}", "position",
                                                 (json_int_t)i + 1, "op", (json_int_t)entry->op,
                                                 "kind", cli_json_text(kind_of(entry)), "of",
                                                 cli_json_text(op_kind_name(entry->kind)),
                                                 "channels", cli_json_text(bytes_text(&text)),
                                                 "blocked_by", number_or_null(entry->blocked_by)));
    }
    bytes_release(&text);
    output_json(out,
                json_pack("{so so so sI so}", "dump", number_or_null(number), "at_ms",
                          cli_json_decimal(dump->at_us, 3), "reason", cli_json_text(dump->reason),
                          "total", (json_int_t)dump->total, "entries", entries));
}

static void print_entries(struct output *out, const struct dump *dump) {
    static const char *const columns[] = {"position", "op", "kind", "channels", "state"};
    struct bytes text = {0};
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        rows_column(&rows, columns[i]);
    for (size_t i = 0; i < dump->entries.count; i++) {
        const struct dump_entry *entry = &dump->entries.items[i];
        const char *kind = entry->kind ? op_kind_name(entry->kind) : "operation";
        rows_integer(&rows, (int64_t)i + 1);
        rows_integer(&rows, entry->op);
        rows_text(&rows, kind_of(entry));
        text.size = 0;
        channels_put_text(&text, entry->channels);
        rows_text(&rows, bytes_text(&text));
        text.size = 0;
        if (entry->barrier)
            bytes_printf(&text, "held by its %s", kind);
        else
            bytes_printf(&text, "waits for operation %" PRId64, entry->blocked_by);
        rows_text(&rows, bytes_text(&text));
    }
    rows_end(&rows);
    bytes_release(&text);
}

static void print_text(struct output *out, const struct dump *dump, int64_t number) {
    char time[TIMES_TEXT_SIZE];
    times_format(dump->at_us, time);
    if (number) {
        output_printf(out, "Dump %" PRId64 " at %s (", number, time);
        output_safe(out, dump->reason ? dump->reason : "");
        output_text(out, "): ");
    } else {
        output_printf(out, "At %s: ", time);
    }
    if (!dump->total)
        output_text(out, "the queue is empty");
    else
        output_printf(out, "%" PRId64 " in the queue", dump->total);
    if (dump->total > (int64_t)dump->entries.count)
        output_printf(out, ", of which %zu are listed; --at lists all", dump->entries.count);
    output_text(out, ".\n");
    if (dump->entries.count)
        print_entries(out, dump);
}

/* `number` is 0 for one that is not the recording's own. */
static enum status show_record(struct showing *showing, const struct record *record, int64_t number,
                               bool in_list, struct error *error) {
    struct output *out = showing->cli->out;
    struct dump dump;
    arena_reset(&showing->arena);
    if (record_get(record, &showing->arena, &dump, error))
        return error->status;
    if (cli_has(showing->cli, "--json")) {
        output_text(out, !in_list ? "" : showing->count ? "," : "[");
        print_json(out, &dump, number);
    } else {
        output_text(out, showing->count ? "\n" : "");
        print_text(out, &dump, number);
    }
    showing->count++;
    return STATUS_OK;
}

static enum status show_moment(struct showing *showing, struct error *error) {
    const struct cli *cli = showing->cli;
    int64_t rate = log_reader_preamble(showing->reader)->header.tick_rate;
    int64_t tick = 0;
    if (cli_tick(cli, rate, &tick, error))
        return error->status;
    int64_t at_us = tick_start_us(tick + 1, rate) - 1;
    struct bytes encoded = {0};
    enum status status = cli_time(cli, "--at", &at_us, error);
    int64_t estimated_from_us = NEVER_US;
    char time[TIMES_TEXT_SIZE];
    if (!status)
        status = reenact_queue(showing->reader, at_us, &encoded, &estimated_from_us, error);
    if (estimated_from_us != NEVER_US)
        terminal_report("this queue is an estimate: the recording is outdated, and from %s this "
                        "release performs its operations at other times",
                        times_format(estimated_from_us, time));
    struct span rest = bytes_span(&encoded);
    struct record record;
    if (!record_take(&rest, &record) && show_record(showing, &record, 0, false, error))
        status = error->status;
    bytes_release(&encoded);
    return status;
}

/* All of them, if `wanted` is 0. */
static enum status show_dumps(struct showing *showing, int64_t wanted, struct error *error) {
    struct log_batch batch = {0};
    int64_t number = 0;
    while (!batch.end && !output_stopped(showing->cli->out)) {
        if (log_reader_next(showing->reader, &batch, error))
            return error->status;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            if (record->kind == RECORD_DUMP && (++number == wanted || !wanted) &&
                show_record(showing, record, number, !wanted, error))
                return error->status;
        }
    }
    if (wanted > number)
        return error_set(error, STATUS_BAD_INPUT, "%s has no dump %" PRId64 ": it has %" PRId64,
                         log_reader_name(showing->reader), wanted, number);
    return STATUS_OK;
}

static enum status show(struct showing *showing, struct error *error) {
    struct cli *cli = showing->cli;
    int64_t wanted = 0;
    if (cli_exclusive(cli, "--dump", "--at", error) ||
        cli_exclusive(cli, "--dump", "--tick", error) ||
        cli_integer(cli, "--dump", 1, INT64_MAX, &wanted, error))
        return error->status;
    if (cli_has(cli, "--at") || cli_has(cli, "--tick"))
        return show_moment(showing, error);
    enum status status = show_dumps(showing, wanted, error);
    if (!wanted && cli_has(cli, "--json"))
        output_text(cli->out, showing->count ? "]\n" : "[]\n");
    else if (!status && !showing->count)
        output_text(cli->out, "The queue was never dumped. --at TIME shows it at any moment.\n");
    return status;
}

static enum status run(struct cli *cli, struct error *error) {
    struct recording recording;
    if (recording_open(cli, cli->operands[0], &recording, error))
        return error->status;
    struct showing showing = {.cli = cli, .reader = recording.reader, .arena.pool = &showing.pool};
    enum status status = show(&showing, error);
    pool_release(&showing.pool);
    return recording_close(&recording, status, error);
}

const struct cli_command cli_queue_command = {
    .name = "queue",
    .summary = "show the operation queue, as dumped or at any moment",
    .usage = "RECORDING [--at TIME | --tick N | --dump N] [OPTIONS]",
    .description =
        "Shows the barriers and waiting operations in the renderer's queue, with their channels "
        "and "
        "what each waits for. With no option it shows every dump that the session made. For any "
        "other moment it performs the recorded operations again up to there.",
    .examples = {"troupe queue last --at 12:40", "troupe queue 3 --dump 1 --json"},
    .options = {{"--at", "TIME", "at this time: 12.5, 12:40 or 1:02:03.5", NULL, NULL},
                {"--tick", "N", "at the end of this tick", NULL, NULL},
                {"--dump", "N", "only this dump, counted from 1", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
