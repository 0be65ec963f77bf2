/* What a host's outcome cues and queries cost in a crowd: the outcomes' share of a log, the CPU
 * time of each query, and whether a flood of queries makes memory grow. */
#include "log/file.h"
#include "runtime/live/live.h"
#include "support/crowd.h"
#include "support/timing.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

enum { WALKERS = 10000, SECONDS = 60, QUERIES = 100, FLOOD = 2000, ZSTD_LEVEL = 3 };

static const double most_share = 0.1, most_growth_bytes = 65536;

static const char furniture[] = "objects:\n"
                                "  table: {at: random, solid: [1.6, 0.8, 0.9]}\n"
                                "  camera: {at: random, sight: {range: 20}}\n";

static double packed_size(const struct bytes *records) {
    struct bytes packed = {0};
    size_t room = ZSTD_compressBound(records->size);
    size_t size =
        ZSTD_compress(bytes_reserve(&packed, room), room, records->data, records->size, ZSTD_LEVEL);
    bytes_release(&packed);
    return (double)size;
}

/* Compresses a session's records with and without its outcomes. */
static bool measure_log(const char *folder) {
    struct content *content = crowd_make(folder, WALKERS, "");
    struct bytes log = {0};
    struct bytes records[2] = {{0}};
    struct session_def def = {.content = content,
                              .ticks = SOME_INT(SECONDS * content->tick_rate),
                              .sink = log_memory_sink(&log)};
    struct log_reader *reader = NULL;
    struct error error;
    long outcomes = 0;
    bench_require(session_run(&def, &(struct session_result){0}, &error), &error);
    bench_require(log_reader_open_memory("crowd", &log, &reader, &error), &error);
    for (struct log_batch batch = {0}; !batch.end;) {
        bench_require(log_reader_next(reader, &batch, &error), &error);
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            outcomes += record->kind == RECORD_OUTCOME;
            for (int kept = record->kind == RECORD_OUTCOME; kept < 2; kept++)
                bytes_append(&records[kept], record->whole.data, record->whole.size);
        }
    }
    double without = packed_size(&records[0]);
    double more = packed_size(&records[1]) - without;
    printf("  %ld outcomes in %d s make the log %.1f%% larger, at %.1f bytes each\n", outcomes,
           SECONDS, 100 * more / without, more / (double)outcomes);
    bytes_release(&records[0]);
    bytes_release(&records[1]);
    log_reader_destroy(reader);
    content_destroy(content);
    return more / without > most_share;
}

struct asking {
    struct live *live;
    const char *name;
    const char *before, *after; /* the query is these, round a number that changes */
    enum status expected;
};

static enum status ignore(void *context, const struct query_answer *answer, struct error *error) {
    (void)context, (void)answer, (void)error;
    return STATUS_OK;
}

static void ask(struct asking *asking, int number) {
    char json[128];
    struct error error;
    (void)snprintf(json, sizeof json, "%s%d%s", asking->before, number, asking->after);
    struct span text = {(const uint8_t *)json, strlen(json)};
    ENSURE(live_query(asking->live, text, ignore, NULL, &error) == asking->expected);
}

static void ask_many(void *context) {
    for (int i = 1; i <= QUERIES; i++)
        ask(context, i);
}

static bool measure_queries(const char *folder, int walkers) {
    struct content *content = crowd_make(folder, walkers, furniture);
    struct live *live = NULL;
    struct live_frame frame;
    struct error error;
    bench_require(live_start(&(struct live_def){.session.content = content, .lock_step = true},
                             &live, &error),
                  &error);
    for (int64_t clock_us = 0; clock_us <= SECOND_US; clock_us += SECOND_US)
        bench_require(live_frame(live, clock_us, &frame, &error), &error);
    struct asking askings[] = {
        {live, "fit", "{\"query\":\"fit\",\"like\":\"table\",\"to\":\"walker_", "\"}", STATUS_OK},
        {live, "path across the map", "{\"query\":\"path\",\"to\":\"table\",\"from\":\"walker_",
         "\"}", STATUS_OK},
        {live, "one pair", "{\"query\":\"sight\",\"watcher\":\"camera\",\"target\":\"walker_",
         "\"}", STATUS_OK},
        {live, "all who see one", "{\"query\":\"sight\",\"target\":\"walker_", "\"}", STATUS_OK},
        {live, "an unknown name", "{\"query\":\"sight\",\"target\":\"nobody_", "\"}",
         STATUS_BAD_INPUT}};
    struct timed timings[COUNT_OF(askings)];
    for (size_t i = 0; i < COUNT_OF(askings); i++)
        timings[i] = (struct timed){.work = ask_many, .context = &askings[i]};
    timing_compare(timings, COUNT_OF(timings));
    for (size_t i = 0; i < COUNT_OF(askings); i++)
        printf("  %-20s %8.1f us\n", askings[i].name, timings[i].median_seconds * 1e6 / QUERIES);
    double before = (double)mallinfo2().uordblks;
    for (int i = 0; i < FLOOD; i++) {
        ask(&askings[0], 1 + i % walkers);
        ask(&askings[COUNT_OF(askings) - 1], i);
    }
    double growth = (double)mallinfo2().uordblks - before;
    printf("  %d more queries, half of new names, take %.0f bytes\n", 2 * FLOOD, growth);
    bench_require(live_finish(live, &(struct session_result){0}, &error), &error);
    content_destroy(content);
    return growth > most_growth_bytes;
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : NULL;
    bool missed = measure_log(folder);
    missed |= measure_queries(folder, WALKERS / 10);
    missed |= measure_queries(folder, WALKERS);
    printf("%s", missed ? "MISSED\n" : "");
    return missed;
}
