/* Making a page: the order of its sheets, its span of time and its notices. */
#include "apps/viewer/page_work.h"
#include "base/decimal.h"

#include <sqlite3.h>

void page_must(struct page_work *work, enum status status) {
    if (status)
        pool_fail_with(&work->pool, &work->error);
}

void page_notice(struct page_work *work, const char *format, ...) {
    struct error words;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&words, STATUS_FAILED, format, arguments);
    va_end(arguments);
    VEC_PUSH(&work->pool, &work->notices, pool_copy_text(&work->pool, words.message));
}

struct page_entity *page_entity(struct page_work *work, const char *name) {
    if (!name)
        return NULL;
    struct page_entity *entity = map_get_text(&work->entities_by_name, name);
    if (entity)
        return entity;
    entity = POOL_NEW(&work->pool, struct page_entity);
    entity->name = pool_copy_text(&work->pool, name);
    entity->kept = !work->def->entity_count;
    map_put_text(&work->pool, &work->entities_by_name, entity->name, entity);
    VEC_PUSH(&work->pool, &work->entities, entity);
    return entity;
}

enum status page_check_size(const char *name, int64_t ops, struct error *error) {
    if (ops <= PAGE_MOST_OPS)
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "%s is too large for a page, which holds %d operations; " PAGE_ADVICE, name,
                     PAGE_MOST_OPS);
}

static void choose_span(struct page_work *work) {
    const struct page_def *def = work->def;
    struct log_extent extent;
    char from[DECIMAL_TEXT_SIZE];
    char to[DECIMAL_TEXT_SIZE];
    if (log_reader_extent(def->reader, &extent, &work->damage) &&
        work->damage.status != STATUS_DAMAGED)
        pool_fail_with(&work->pool, &work->damage);
    int64_t end_us = tick_start_us(extent.ticks, work->tick_rate);
    page_must(work, recording_start_check_span(
                        &work->start, (struct maybe_int){def->from_us > 0, def->from_us},
                        (struct maybe_int){def->to_us.set, def->to_us.value - 1}, &work->error));
    work->from_us = fixed_max(def->from_us, work->start.at_us);
    work->to_us = def->to_us.set ? fixed_min(def->to_us.value, end_us) : end_us;
    decimal_format(end_us / 1000, 3, to);
    if (def->from_us && def->from_us >= end_us)
        pool_fail(&work->pool, STATUS_BAD_INPUT, "--from is too late: %s ends at %s s", def->name,
                  to);
    work->known_short = work->damage.status || def->damage;
    if (work->damage.status && store_is_running(def->store, def->session)) {
        work->damage.status = STATUS_OK;
        page_notice(work, "The session is still running: this is as far as %s s.", to);
    } else if (work->known_short) {
        page_notice(work, "The recording is truncated or damaged: this is what it has, to %s s.",
                    to);
    }
    if (extent.end && extent.end->error)
        page_notice(work, "The session failed: %s", extent.end->error);
    if (work->from_us > work->start.at_us || work->to_us < end_us)
        page_notice(work, "Only the part from %s s to %s s is shown.",
                    decimal_format(work->from_us / 1000, 3, from),
                    decimal_format(work->to_us / 1000, 3, to));
}

static void note_loads(struct page_work *work) {
    enum { MOST_LISTED = 5 };
    char seconds[DECIMAL_TEXT_SIZE];
    size_t reloads = work->contents.count - 1;
    if (work->start.tick)
        page_notice(work,
                    "The session was loaded at %s s. The operations that were in progress then are "
                    "not on the timeline: they are in %s.",
                    decimal_format(work->start.at_us / 1000, 3, seconds), work->start.past);
    work->text.size = 0;
    for (size_t period = 1; period <= reloads && period <= MOST_LISTED; period++)
        bytes_printf(&work->text, "%s%s s", period > 1 ? ", " : "",
                     decimal_format(page_period_start_us(work, period) / 1000, 3, seconds));
    if (reloads > MOST_LISTED)
        bytes_printf(&work->text, " and %zu more", reloads - MOST_LISTED);
    if (reloads)
        page_notice(work, "Edited content was loaded at %s.", bytes_text(&work->text));
}

static void put_preface(struct page_work *work) {
    const struct log_preamble *preamble = log_reader_preamble(work->def->reader);
    SHEET_BEGIN(work, "span", "from", "to");
    sheet_int(work, work->from_us);
    sheet_int(work, work->to_us);
    sheet_end(work);
    SHEET_BEGIN(work, "notices", "text");
    for (size_t i = 0; i < work->notices.count; i++)
        sheet_text(work, work->notices.items[i]);
    sheet_end(work);
    SHEET_BEGIN(work, "sources", "name");
    for (size_t i = 0; i < preamble->sources.count; i++)
        sheet_text(work, preamble->sources.items[i].name);
    sheet_end(work);
}

static void gather(void *context) {
    struct page_work *work = context;
    work->writer = writer_json(&work->json);
    writer_begin_object(&work->writer, NULL);
    work->start = recording_start_of(work->def->reader, work->def->store);
    page_must(work, recorded_contents_open(work->def->store, work->def->session, work->def->reader,
                                           &work->contents, &work->error));
    choose_span(work);
    note_loads(work);
    if (work->def->notice)
        page_notice(work, "%s", work->def->notice);
    page_list_cast(work);
    page_choose(work);
    page_read_log(work);
    page_read_contents(work);
    page_put_history(work);
    page_put_tables(work);
    page_put_lines(work);
    page_put_findings(work);
    page_put_queue(work);
    page_put_noises(work);
    page_put_paths(work);
    put_preface(work);
    writer_end_object(&work->writer);
    if (work->json.failed || work->text.failed)
        pool_fail_no_memory(&work->pool);
}

static void release(struct page_work *work) {
    sqlite3_finalize(work->statement);
    explain_release(&work->explanation);
    if (work->hearing)
        hearing_destroy(work->hearing);
    if (work->world)
        world_destroy(work->world);
    recorded_contents_release(&work->contents);
    recorded_world_release(&work->opening);
    for (size_t i = 0; i < SHEET_MOST_COLUMNS; i++)
        bytes_release(&work->sheet.cells[i]);
    bytes_release(&work->json);
    bytes_release(&work->text);
    pool_release(&work->pool);
}

enum status page_write(const struct page_def *def, struct bytes *html, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(def->reader);
    struct page_work work = {.def = def,
                             .scratch.pool = &work.pool,
                             .kept.pool = &work.pool,
                             .tick_rate = preamble->header.tick_rate};
    enum status status = pool_run(&work.pool, gather, &work, error);
    if (!status)
        status = page_html(preamble->sources.items->name, bytes_span(&work.json), html, error);
    if (!status && work.damage.status) {
        *error = work.damage;
        status = error->status;
    }
    release(&work);
    return status;
}
