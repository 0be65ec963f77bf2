/* What a loaded session inherits: operations and interactions that began in another session. Its
 * tables have no rows for those operations, so this asks the cues and the renderer's queue. */
#include "apps/explain/explainer.h"
#include "runtime/replay/queue_replay.h"

#include <string.h>

bool explain_is_inherited(struct explainer *explainer, int64_t op) {
    if (!explainer->start.tick || op < 1)
        return false;
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT coalesce((SELECT min(op) - 1 FROM ops WHERE session = ?1), ops) "
                        "FROM sessions WHERE session = ?1",
                        NULL, 0);
    return explainer_step(explainer, row) && op <= sqlite3_column_int64(row, 0);
}

void explain_note_past(struct explainer *explainer, const char *label, const char *what) {
    explainer_note(explainer, label, 0, 0,
                   "%s from before this session was loaded at %s; %s has the rest", what,
                   explainer_moment(explainer, explainer->start.at_us), explainer->start.past);
}

void explain_note_inherited_op(struct explainer *explainer, const char *label, int64_t op) {
    explain_note_past(explainer, label, explainer_format(explainer, "op %" PRId64 " is", op));
}

static void note_running(struct explainer *explainer, const struct entity_sample *entity,
                         struct inherited_activities *found) {
    for (size_t i = 0; i <= entity->clips.count; i++) {
        const struct cue *cue = i < entity->clips.count ? &entity->clips.items[i] : entity->move;
        if (!cue || !explain_is_inherited(explainer, cue->op))
            continue;
        found->running = cue->op;
        explainer_note(explainer, "doing", 0, 0, "op %" PRId64 " (%s %s%s), from before the load",
                       cue->op, entity->name, cue->clip ? "plays " : "is on its way",
                       cue->clip ? cue->clip : "");
    }
}

static bool has_channel(const struct dump_entry *entry, const char *entity) {
    for (size_t i = 0; i < entry->channels.count; i++)
        if (text_equal(entry->channels.items[i].entity, entity) &&
            !entry->channels.items[i].blocks_only)
            return true;
    return false;
}

/* Returns the entity's oldest inherited operation that waits in the queue, or 0. */
static int64_t find_waiting(struct explainer *explainer, const char *entity, int64_t at_us) {
    struct bytes encoded = {0};
    struct dump dump = {0};
    struct record record;
    struct error error = {0};
    int64_t estimated_from_us = 0;
    queue_replay_dump(explainer->subject->reader, fixed_min(at_us, explainer->length_us), &encoded,
                      &estimated_from_us, &error);
    struct span rest = bytes_span(&encoded);
    uint8_t *kept = arena_try_alloc(&explainer->arena, rest.size + 1, 1);
    if (kept && rest.size)
        rest.data = memcpy(kept, rest.data, rest.size);
    bytes_release(&encoded);
    if (!kept)
        pool_fail_no_memory(explainer->pool);
    if (!record_take(&rest, &record))
        record_get(&record, &explainer->arena, &dump, &error);
    if (error.status && error.status != STATUS_DAMAGED)
        pool_fail_with(explainer->pool, &error);
    for (size_t i = 0; i < dump.entries.count; i++) {
        const struct dump_entry *entry = &dump.entries.items[i];
        if (!entry->barrier && has_channel(entry, entity) &&
            explain_is_inherited(explainer, entry->op))
            return entry->op;
    }
    return 0;
}

struct inherited_activities explain_note_inherited(struct explainer *explainer, const char *entity,
                                                   int64_t at_us) {
    struct inherited_activities found = {0};
    if (!explainer->start.tick)
        return found;
    const struct entity_sample *shown = explain_sample(explainer, WORLD_SHOWN, entity, at_us);
    if (shown)
        note_running(explainer, shown, &found);
    found.waiting = find_waiting(explainer, entity, at_us);
    if (found.waiting)
        explainer_note(explainer, "waiting", 0, 0, "to start op %" PRId64 ", from before the load",
                       found.waiting);
    return found;
}
