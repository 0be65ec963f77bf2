/* Writes queue dumps and scenes, and compares the final state with the simulation's. */
#include "render/observe.h"

#include "render/door.h"
#include "render/shown_entity.h"
#include "render/shown_vars.h"

#include <inttypes.h>
#include <string.h>

static int64_t blocker_of(const struct render *render, const struct queue_entry *entry) {
    const struct queue_entry *foremost = NULL;
    for (size_t i = 0; !entry->barrier && i < entry->count; i++) {
        const struct queue_entry *blocker = queue_blocker(&render->queue, &entry->claims[i]);
        if (blocker && (!foremost || blocker->place < foremost->place))
            foremost = blocker;
    }
    return foremost ? ((const struct job *)foremost->payload)->op.id : 0;
}

/* A barrier's channel is put in `channel`. */
static struct dump_entry describe(const struct render *render, const struct queue_entry *entry,
                                  struct channel *channel) {
    const struct job *job = entry->payload;
    struct dump_entry described = {job->op.id, job->op.kind, entry->barrier, job->op.channels,
                                   blocker_of(render, entry)};
    if (!entry->barrier)
        return described;
    struct queue_channel held = entry->claims[0].channel;
    for (size_t i = 0; i < job->op.channels.count; i++)
        if (job->channels[i].id == held.id && (job->channels[i].mask & held.mask))
            *channel = job->op.channels.items[i];
    channel->mask = held.mask;
    described.channels = (struct channels){channel, 1};
    return described;
}

static void tell_watcher(void *context, const struct queue_entry *entry, bool enters) {
    struct render *render = context;
    struct channel channel = {0};
    struct dump_entry described =
        enters ? describe(render, entry, &channel) : (struct dump_entry){0};
    render->watcher.tell(render->watcher.context,
                         &(struct render_queue_event){(uintptr_t)entry, render->now_us,
                                                      entry->place, enters ? &described : NULL});
}

void render_watch(struct render *render, struct render_watcher watcher) {
    render->watcher = watcher;
    render->queue.watch = watcher.tell ? tell_watcher : NULL;
    if (!watcher.tell)
        return;
    LIST_EACH (entry, &render->queue.entries, struct queue_entry, in_queue) {
        tell_watcher(render, entry, true);
    }
}

static bool matters(const struct render *render, const struct queue_entry *entry,
                    const struct shown_entity *subject) {
    return !entry->barrier || (subject && entry->claims[0].channel.id == subject->id) ||
           queue_is_awaited(&render->queue, entry);
}

void observe_dump(struct render *render, const char *reason, bool brief,
                  const struct shown_entity *subject) {
    size_t total = render->queue.operation_count + render->queue.barrier_count;
    brief &= total > OBSERVE_BRIEF_ENTRIES;
    size_t room = brief ? OBSERVE_BRIEF_ENTRIES : total;
    struct dump_entry *entries = SCRATCH(render, struct dump_entry, room);
    size_t count = 0;
    LIST_EACH (entry, &render->queue.entries, struct queue_entry, in_queue) {
        if (count == room)
            break;
        if (!brief || matters(render, entry, subject))
            entries[count++] =
                describe(render, entry, SCRATCH(render, struct channel, entry->barrier));
    }
    record_put(render->records, RECORD_DUMP,
               &(struct dump){render->now_us, reason, (int64_t)total, {entries, count}});
}

static void dump_for_episode(struct render *render, struct wakeup *wakeup) {
    static const char prefix[] = "drift: ";
    const struct shown_entity *entity = render->dump_subject;
    size_t size = strlen(entity->name) + 1;
    char *reason = SCRATCH(render, char, sizeof prefix + size);
    (void)wakeup;
    memcpy(reason, prefix, sizeof prefix);
    memcpy(reason + strlen(prefix), entity->name, size);
    observe_dump(render, reason, true, entity);
}

/* A handler may be running, so the dump waits until everything else at this instant is done. */
void observe_episode(struct render *render, const struct shown_entity *entity) {
    if (render->now_us < render->next_dump_us)
        return;
    render->next_dump_us = render->now_us + SECOND_US;
    render->dump_subject = entity;
    render->dump_wakeup.fire = dump_for_episode;
    wakeup_set(render, &render->dump_wakeup, render->now_us, WAKEUP_OBSERVER, 0, 0);
}

static int64_t recap(struct render *render, struct bytes *out) {
    int64_t count = level_recap(render, out);
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        if (!entity->exists)
            continue;
        count += shown_entity_introduce(render, entity, 0, RECORD_RECAP, out);
        LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
            struct cue cue;
            if (!activity->kind->describe(render, activity, &cue))
                continue;
            cue.at_us = render->now_us;
            record_put(out, RECORD_RECAP, &cue);
            count++;
        }
        arena_reset(&render->scratch);
    }
    return count + shown_world_introduce(render, RECORD_RECAP, out);
}

void observe_scene(struct render *render) {
    struct bytes *recaps = &render->recaps;
    struct scene scene = {render->now_us, recap(render, recaps)};
    record_put(render->records, RECORD_SCENE, &scene);
    bytes_append(render->records, recaps->data, recaps->size);
    render->records->failed |= recaps->failed;
    bytes_release(recaps);
}

static bool has_vars(struct render *render, const struct shown_entity *entity, struct vars wanted) {
    for (size_t i = 0; i < wanted.count; i++) {
        const struct shown_var *shown = shown_var_find(entity, wanted.items[i].name);
        if (!shown || !trend_agree(trend_advance(shown->var, render->now_us), wanted.items[i]))
            return false;
    }
    return shown_entity_vars(render, entity).count == wanted.count;
}

/* Returns the name of a field in which the entity is not as expected, or NULL. */
static const char *difference(struct render *render, const struct shown_entity *entity,
                              const struct cue *expected) {
    if (entity->exists != (expected->kind == CUE_SPAWN))
        return "existence";
    if (!entity->exists)
        return expected->kind != CUE_VARS || has_vars(render, entity, expected->vars) ? NULL
                                                                                      : "variables";
    if (!text_equal(entity->parent ? entity->parent->name : NULL, expected->parent))
        return "parent";
    if (expected->at.set && !point_equal(entity->at, expected->at.value))
        return "position";
    return has_vars(render, entity, expected->vars) ? NULL : "variables";
}

void observe_ending(struct render *render, struct span expected) {
    const struct queue_entry *left =
        OWNER_OF(render->queue.entries.first, struct queue_entry, in_queue);
    if (left) {
        observe_dump(render, "left over", true, NULL);
        pool_fail(&render->pool, STATUS_FAILED,
                  "a barrier of operation %" PRId64 " was left in the queue",
                  ((const struct job *)left->payload)->op.id);
    }
    for (struct record record; !record_take(&expected, &record); arena_reset(&render->scratch)) {
        struct cue cue;
        struct error error;
        if (record_get(&record, &render->scratch, &cue, &error))
            pool_fail_with(&render->pool, &error);
        if (cue.kind == CUE_DOOR && !door_matches(render, &cue))
            pool_fail(&render->pool, STATUS_FAILED,
                      "the renderer and the simulation ended apart on the door %s", cue.door);
        if (cue.kind == CUE_DOOR)
            continue;
        const char *field = difference(render, shown_entity_named(render, cue.actor), &cue);
        if (field)
            pool_fail(&render->pool, STATUS_FAILED,
                      "the renderer and the simulation ended apart on the %s of %s", field,
                      cue.actor);
    }
}
