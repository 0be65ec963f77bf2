/* Following a session's files through its reloads. */
#include "record/line_history.h"

#include "record/reload.h"

struct period_source {
    struct line_history *history;
    int64_t tick;
    const struct source *sources;
    size_t count;
};

static void add_period(void *context) {
    const struct period_source *from = context;
    struct line_history *history = from->history;
    struct source *names = pool_alloc(&history->pool, from->count, sizeof *names);
    int64_t *lines_before = pool_alloc(&history->pool, from->count, sizeof *lines_before);
    for (size_t i = 0; i < from->count; i++) {
        names[i].name = pool_copy_text(&history->pool, from->sources[i].name);
        if (i)
            lines_before[i] = lines_before[i - 1] + lines_count(from->sources[i - 1].text);
    }
    history->has_includes |= from->count > 1;
    VEC_PUSH(&history->pool, &history->periods,
             (struct line_period){from->tick, {names, from->count, lines_before}});
}

static bool covers(const struct line_history *history, int64_t tick) {
    size_t count = history->periods.count;
    return count && history->periods.items[count - 1].tick >= tick;
}

enum status line_history_add(struct line_history *history, int64_t tick,
                             const struct source *sources, size_t count, struct error *error) {
    if (covers(history, tick))
        return STATUS_OK;
    return pool_run(&history->pool, add_period,
                    &(struct period_source){history, tick, sources, count}, error);
}

enum status line_history_follow(struct line_history *history, int64_t tick,
                                const struct record *records, size_t count, struct error *error) {
    if (covers(history, tick))
        return STATUS_OK;
    struct pool pool = {0};
    struct reloaded_content reload;
    enum status status = reload_get(records, count, &(struct arena){.pool = &pool}, &reload, error);
    if (!status && reload.sources.count)
        status = line_history_add(history, tick, reload.sources.items, reload.sources.count, error);
    pool_release(&pool);
    return status;
}

struct source_line line_history_find(const struct line_history *history, int64_t tick,
                                     int64_t line) {
    if (!history->periods.count)
        return (struct source_line){.line = line};
    size_t low = 0;
    for (size_t high = history->periods.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(history->periods.items[middle].tick <= tick ? &low : &high) = middle;
    }
    return line_index_find(&history->periods.items[low].lines, line);
}

void line_history_release(struct line_history *history) {
    pool_release(&history->pool);
    *history = (struct line_history){0};
}
