/* The sheet of each entry's time in the renderer's queue, found by rendering the operations again.
 */
#include "apps/viewer/page_work.h"
#include "base/decimal.h"
#include "runtime/replay/queue_replay.h"

struct stay {
    int64_t op, place, from_us;
    struct maybe_int to_us;
    const char *object; /* of a barrier; NULL for an operation that waits */
    int64_t mask;
    struct dump_entry *inherited; /* of an operation from before the load that waits */
};

struct stays {
    struct page_work *work;
    const struct render_queue_event *change;
    VEC(struct stay *) all;
    struct map open; /* by key */
    struct error failure;
};

static bool is_on_page(struct page_work *work, const struct dump_entry *entry) {
    if (entry->op > work->inherited_ops)
        return map_get(&work->ops_by_id, (uint64_t)entry->op);
    bool kept = !work->def->entity_count;
    for (size_t i = 0; i < entry->channels.count; i++)
        kept |= entry->channels.items[i].entity &&
                page_entity(work, entry->channels.items[i].entity)->kept;
    return kept;
}

static void add_stay(void *context) {
    struct stays *stays = context;
    struct page_work *work = stays->work;
    const struct render_queue_event *change = stays->change;
    struct stay *stay = map_get(&stays->open, change->key);
    if (stay) {
        stay->to_us = SOME_INT(change->at_us);
        map_put(&work->pool, &stays->open, change->key, NULL);
    }
    if (!change->entry || !is_on_page(work, change->entry))
        return;
    stay = arena_alloc(&work->kept, 1, sizeof *stay);
    *stay =
        (struct stay){.op = change->entry->op, .place = change->place, .from_us = change->at_us};
    if (change->entry->barrier) {
        work->text.size = 0;
        channel_put_object(&work->text, change->entry->channels.items);
        stay->object = pool_copy_text(&work->pool, bytes_text(&work->text));
        stay->mask = change->entry->channels.items->mask;
    } else if (stay->op <= work->inherited_ops) {
        stay->inherited = POOL_NEW(&work->pool, struct dump_entry);
        type_copy(&work->pool, &type_dump_entry, stay->inherited, change->entry);
    }
    map_put(&work->pool, &stays->open, change->key, stay);
    VEC_PUSH(&work->pool, &stays->all, stay);
}

/* Catches any failure, which must not jump out through the renderer. */
static void on_queue_change(void *context, const struct render_queue_event *change) {
    struct stays *stays = context;
    stays->change = change;
    if (!stays->failure.status)
        (void)pool_run(&stays->work->pool, add_stay, stays, &stays->failure);
}

/* The page has no other row for an operation from before the load. */
static void put_inherited(struct page_work *work, const struct stays *stays) {
    SHEET_BEGIN(work, "inherited", "op", "kind", "channels");
    for (size_t i = 0; i < stays->all.count; i++) {
        const struct dump_entry *entry = stays->all.items[i]->inherited;
        if (!entry)
            continue;
        sheet_int(work, entry->op);
        sheet_text(work, op_kind_name(entry->kind));
        struct writer *channels = sheet_cell(work);
        writer_begin_array(channels, NULL);
        for (size_t k = 0; k < entry->channels.count; k++) {
            work->text.size = 0;
            channel_put_object(&work->text, &entry->channels.items[k]);
            writer_begin_object(channels, NULL);
            writer_text(channels, "object", bytes_text(&work->text));
            writer_int(channels, "mask", entry->channels.items[k].mask);
            writer_end_object(channels);
        }
        writer_end_array(channels);
    }
    sheet_end(work);
}

void page_put_queue(struct page_work *work) {
    struct stays stays = {.work = work};
    int64_t estimated_from_us = NEVER_US;
    char seconds[DECIMAL_TEXT_SIZE];
    enum status status = queue_replay_watch(work->def->reader, work->to_us,
                                            (struct render_watcher){on_queue_change, &stays},
                                            &estimated_from_us, &work->error);
    if (stays.failure.status)
        pool_fail_with(&work->pool, &stays.failure);
    if (status && status != STATUS_DAMAGED)
        page_notice(work, "The queue is not known to the end: %s", work->error.message);
    if (estimated_from_us != NEVER_US)
        page_notice(work,
                    "From %s s the queue is an estimate: the recording is outdated, and this "
                    "release performs its operations at other times.",
                    decimal_format(estimated_from_us / 1000, 3, seconds));
    put_inherited(work, &stays);
    SHEET_BEGIN(work, "stays", "+op", "+place", "+from", "lasts", "object", "mask");
    for (size_t i = 0; i < stays.all.count; i++) {
        const struct stay *stay = stays.all.items[i];
        int64_t lasts_us = stay->to_us.value - stay->from_us;
        if (!stay->object && !lasts_us && stay->to_us.set)
            continue;
        sheet_int(work, stay->op);
        sheet_int(work, stay->place);
        sheet_int(work, stay->from_us);
        sheet_maybe(work, (struct maybe_int){stay->to_us.set, lasts_us});
        sheet_text(work, stay->object);
        sheet_int(work, stay->mask);
    }
    sheet_end(work);
}
