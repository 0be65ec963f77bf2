/* Writes requests for resyncs, and matches the answers to them by count. */
#include "render/resync.h"

#include "record/writer.h"

#include <string.h>

static void put_request(struct bytes *out, const char *actor, bool hold) {
    struct bytes json = {0};
    struct writer writer = writer_json(&json);
    writer_begin_object(&writer, NULL);
    writer_text(&writer, "resync", actor);
    writer_bool(&writer, "hold", hold);
    writer_end_object(&writer);
    record_put(out, RECORD_INPUT,
               &(struct input){.origin = ORIGIN_RENDERER, .command = bytes_text(&json)});
    out->failed |= json.failed;
    bytes_release(&json);
}

void resync_keep(struct render *render, struct resync request) {
    struct bytes record = {0};
    put_request(&record, request.actor, request.hold);
    uint8_t *copy = record.failed ? NULL : pool_try_alloc(&render->pool, record.size);
    if (copy)
        request.record = (struct span){memcpy(copy, record.data, record.size), record.size};
    bytes_release(&record);
    if (!copy)
        pool_fail_no_memory(&render->pool);
    VEC_PUSH(&render->pool, &render->resyncs, request);
}

void resync_ask(struct render *render, const char *actor, bool hold) {
    put_request(render->feedback, actor, hold);
    if (render->answers_ahead)
        render->answers_ahead--;
    else
        resync_keep(render, (struct resync){.at_us = render->now_us, .actor = actor, .hold = hold});
}

void resync_note_answer(struct render *render) {
    if (render->next_resync == render->resyncs.count) {
        render->answers_ahead++;
        return;
    }
    pool_free(&render->pool, render->resyncs.items[render->next_resync++].record.data);
    if (render->next_resync == render->resyncs.count)
        render->next_resync = render->resyncs.count = 0;
}

bool render_unanswered(const struct render *render, size_t index, struct render_request *request) {
    if (index >= render->resyncs.count - render->next_resync)
        return false;
    const struct resync *kept = &render->resyncs.items[render->next_resync + index];
    *request = (struct render_request){kept->at_us, kept->record};
    return true;
}

int64_t render_answers_ahead(const struct render *render) {
    return render->answers_ahead;
}
