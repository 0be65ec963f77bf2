/* `troupe queue`: the renderer's queue of operations, as dumped or at any moment. */
#include "apps/listing/listing.h"
#include "apps/text/rows.h"
#include "apps/text/terminal.h"
#include "apps/text/times.h"
#include "runtime/replay/queue_replay.h"

#include <inttypes.h>

struct queue_printer {
    struct output *out;
    struct writer *json; /* or NULL */
    int64_t count;       /* of dumps printed */
};

static const char *kind_of(const struct dump_entry *entry) {
    return entry->barrier ? "barrier" : op_kind_name(entry->kind);
}

static void print_json(struct output *out, struct writer *json, const struct dump *dump,
                       int64_t number) {
    struct bytes text = {0};
    /* In a list, each dump has its own line, which begins with the comma and no space. */
    json->spaced = false;
    writer_begin_object(json, NULL);
    json->spaced = true;
    writer_int_or_null(json, "dump", number);
    writer_decimal(json, "at_ms", dump->at_us, 3);
    writer_text(json, "reason", dump->reason);
    writer_int(json, "total", dump->total);
    writer_begin_array(json, "entries");
    for (size_t i = 0; i < dump->entries.count; i++, text.size = 0) {
        const struct dump_entry *entry = &dump->entries.items[i];
        channels_put_text(&text, entry->channels);
        writer_begin_object(json, NULL);
        writer_int(json, "position", (int64_t)i + 1);
        writer_int(json, "op", entry->op);
        writer_text(json, "kind", kind_of(entry));
        writer_text(json, "of", op_kind_name(entry->kind));
        writer_text(json, "channels", bytes_text(&text));
        writer_int_or_null(json, "blocked_by", entry->blocked_by);
        writer_end_object(json);
    }
    writer_end_array(json);
    writer_end_object(json);
    output_drain(out, json->out);
    output_text(out, "\n");
    bytes_release(&text);
}

static void print_entries(struct output *out, const struct dump *dump) {
    struct rows rows;
    rows_begin(&rows, out, ROWS_TABLE);
    rows_columns(&rows, (const char *[]){"position", "op", "kind", "channels", "state", NULL});
    for (size_t i = 0; i < dump->entries.count; i++) {
        const struct dump_entry *entry = &dump->entries.items[i];
        const char *kind = entry->kind ? op_kind_name(entry->kind) : "operation";
        rows_integer(&rows, (int64_t)i + 1);
        rows_integer(&rows, entry->op);
        rows_text(&rows, kind_of(entry));
        channels_put_text(&rows.value, entry->channels);
        rows_built_text(&rows);
        if (entry->barrier)
            bytes_printf(&rows.value, "held by its %s", kind);
        else
            bytes_printf(&rows.value, "waits for operation %" PRId64, entry->blocked_by);
        rows_built_text(&rows);
    }
    rows_end(&rows);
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

/* `number` is 0 for a dump that is not in the recording. */
static enum status print_record(struct queue_printer *printer, const struct record *record,
                                int64_t number, struct error *error) {
    struct pool pool = {0};
    struct dump dump;
    enum status status = record_get(record, &(struct arena){.pool = &pool}, &dump, error);
    if (!status && printer->json) {
        print_json(printer->out, printer->json, &dump, number);
    } else if (!status) {
        output_text(printer->out, printer->count++ ? "\n" : "");
        print_text(printer->out, &dump, number);
    }
    pool_release(&pool);
    return status;
}

enum status listing_print_queue(struct log_reader *reader, int64_t at_us, struct output *out,
                                bool json, struct error *error) {
    struct bytes text = {0};
    struct writer writer = writer_spaced_json(&text);
    struct queue_printer printer = {.out = out, .json = json ? &writer : NULL};
    struct bytes encoded = {0};
    int64_t estimated_from_us = NEVER_US;
    char time[TIMES_TEXT_SIZE];
    enum status status = queue_replay_dump(reader, at_us, &encoded, &estimated_from_us, error);
    if (estimated_from_us != NEVER_US)
        terminal_report("this queue is an estimate: the recording is outdated, and from %s this "
                        "release performs its operations at other times",
                        times_format(estimated_from_us, time));
    struct span rest = bytes_span(&encoded);
    struct record record;
    if (!record_take(&rest, &record) && print_record(&printer, &record, 0, error))
        status = error->status;
    bytes_release(&encoded);
    bytes_release(&text);
    return status;
}

static enum status print_dumps(struct queue_printer *printer, struct log_reader *reader,
                               int64_t wanted, struct error *error) {
    struct log_batch batch = {0};
    int64_t number = 0;
    while (!batch.end && !output_stopped(printer->out)) {
        if (log_reader_next(reader, &batch, error))
            return error->status;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            if (record->kind == RECORD_DUMP && (++number == wanted || !wanted) &&
                print_record(printer, record, number, error))
                return error->status;
        }
    }
    if (wanted > number)
        return error_set(error, STATUS_BAD_INPUT, "%s has no dump %" PRId64 ": it has %" PRId64,
                         log_reader_name(reader), wanted, number);
    return STATUS_OK;
}

enum status listing_print_dumps(struct log_reader *reader, int64_t number, struct output *out,
                                bool json, struct error *error) {
    struct bytes text = {0};
    struct writer writer = writer_spaced_json(&text);
    struct queue_printer printer = {.out = out, .json = json ? &writer : NULL};
    if (json && !number)
        writer_begin_array(&writer, NULL);
    enum status status = print_dumps(&printer, reader, number, error);
    if (json && !number) {
        writer_end_array(&writer);
        writer_end_line(&writer);
        output_drain(out, &text);
    } else if (!json && !status && !printer.count) {
        output_text(out, "The queue was never dumped. --at TIME shows it at any moment.\n");
    }
    bytes_release(&text);
    return status;
}
