/* Seeking in a recording, and applying its changes or cues up to a time. */
#include "state/playthrough.h"

#include "state/timing.h"

static const struct header *header_of(const struct playthrough *play) {
    return &log_reader_preamble(play->reader)->header;
}

static int64_t last_us_of(const struct playthrough *play, int64_t tick) {
    return tick_start_us(tick + 1, header_of(play)->tick_rate) - 1;
}

/* Returns the tick of the keyframe at or before `tick`, or -1 for the start of the log. */
static int64_t seek(struct playthrough *play, int64_t tick) {
    struct error error;
    if (log_reader_seek(play->reader, tick, &tick, &error))
        pool_fail_with(play->state->pool, &error);
    return tick;
}

/* Returns false at damage. */
static bool read_batch(struct playthrough *play, struct log_batch *batch) {
    struct error error;
    if (play->must_stop && play->must_stop())
        pool_fail(play->state->pool, STATUS_FAILED, "reading %s was stopped",
                  log_reader_name(play->reader));
    enum status status = log_reader_next(play->reader, batch, &error);
    if (status == STATUS_DAMAGED)
        play->damage = error;
    else if (status)
        pool_fail_with(play->state->pool, &error);
    return !status;
}

/* ---- As decided */

static bool has_record(const struct log_batch *batch, enum record_kind kind) {
    for (size_t i = 0; i < batch->records.count; i++)
        if (batch->records.items[i].kind == kind)
            return true;
    return false;
}

/* For a keyframe, or a tick of which only the end matters. */
static void apply_whole(struct playthrough *play, struct change_clock *clock,
                        const struct log_batch *batch, enum record_kind kind) {
    play->now_us = last_us_of(play, batch->mark.tick);
    change_clock_pass(clock, batch);
    for (size_t i = 0; i < batch->records.count; i++)
        if (batch->records.items[i].kind == kind)
            world_state_apply_change(play->state, &batch->records.items[i]);
}

static void apply_in_order(struct playthrough *play, struct change_clock *clock,
                           const struct log_batch *batch) {
    struct timed_changes changes = change_clock_time(clock, batch);
    for (size_t i = 0; i < changes.count; i++) {
        play->now_us = changes.items[i].at_us;
        if (play->now_us > play->at_us && !play->finishes_stretch)
            return;
        world_state_apply_decoded(play->state, &changes.items[i].change);
    }
}

static void apply_changes(struct playthrough *play) {
    int64_t rate = header_of(play)->tick_rate;
    int64_t last_tick = play->finishes_stretch ? INT64_MAX : tick_containing(play->at_us, rate);
    int64_t keyframe_tick = seek(play, tick_containing(play->at_us + 1, rate) - 1);
    struct change_clock clock = {.state = play->state, .tick_rate = rate};
    struct log_batch batch = {.mark.tick = -1};
    play->from_us = last_us_of(play, keyframe_tick);
    while (batch.mark.tick < last_tick && play->until_us == INT64_MAX) {
        bool is_keyframe = batch.mark.tick < keyframe_tick;
        if (!read_batch(play, &batch) || batch.end || batch.mark.tick > last_tick)
            return;
        if (is_keyframe &&
            (batch.records.items[0].kind != RECORD_KEYFRAME || batch.mark.tick != keyframe_tick))
            pool_fail(play->state->pool, STATUS_DAMAGED, "%s is damaged: its index is wrong",
                      log_reader_name(play->reader));
        int64_t last_us = last_us_of(play, batch.mark.tick);
        play->applying_tick = batch.mark.tick;
        if (is_keyframe || (last_us <= play->at_us && !play->state->observer))
            apply_whole(play, &clock, &batch, is_keyframe ? RECORD_SAVED : RECORD_CHANGE);
        else
            apply_in_order(play, &clock, &batch);
        play->applying_tick = -1;
        if (last_us > play->at_us && has_record(&batch, RECORD_KEYFRAME))
            play->until_us = last_us;
    }
}

/* ---- As shown */

struct showing {
    struct playthrough *play;
    bool from_opening;
    int64_t scenes;
    struct arena arena;
};

/* A scene's recaps replace all that the cues before it left, so a time has the same state from
 * whichever scene it is reached. The scene that a loaded session opens with has only what came
 * before the session's first tick. Returns false if the record is too late. */
static bool show(struct showing *showing, const struct record *record) {
    struct playthrough *play = showing->play;
    bool is_scene = record->kind == RECORD_SCENE;
    union record_value value;
    struct error error;
    arena_reset(&showing->arena);
    if (record_get(record, &showing->arena, &value, &error))
        pool_fail_with(play->state->pool, &error);
    int64_t at_us = is_scene ? value.scene.at_us : value.cue.at_us;
    if (record->kind == RECORD_RECAP || (is_scene && showing->from_opening && !showing->scenes))
        at_us = play->now_us;
    if (at_us > play->at_us && (is_scene || !play->finishes_stretch)) {
        play->until_us = at_us;
        return false;
    }
    play->now_us = fixed_max(play->now_us, at_us);
    if (!is_scene)
        world_state_apply_cue(play->state, &value.cue);
    else if (!showing->scenes++)
        play->from_us = play->now_us;
    else
        world_state_begin_scene(play->state);
    return true;
}

static void show_from_next_scene(struct showing *showing) {
    showing->play->until_us = INT64_MAX;
    for (struct log_batch batch = {0}; !batch.end && read_batch(showing->play, &batch);) {
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            bool is_cue = record->kind == RECORD_CUE || record->kind == RECORD_RECAP;
            if ((record->kind == RECORD_SCENE || (is_cue && showing->scenes)) &&
                !show(showing, record))
                return;
        }
    }
}

/* A keyframe's scene is written when its tick reaches the renderer. That may be later than the
 * wanted time, and then the keyframe before is tried. */
static void apply_cues(struct playthrough *play) {
    const struct header *header = header_of(play);
    struct showing showing = {.play = play, .arena.pool = play->state->pool};
    int64_t tick = tick_containing(play->at_us, header->tick_rate) + 1;
    do {
        tick = seek(play, tick - 1);
        showing.from_opening = header->first_tick && tick < header->first_tick;
        show_from_next_scene(&showing);
    } while (!showing.scenes && tick >= header->first_tick);
    arena_release(&showing.arena);
}

void playthrough_run(struct playthrough *play) {
    play->now_us = play->from_us = play->applying_tick = -1;
    play->until_us = INT64_MAX;
    (play->view == WORLD_SHOWN ? apply_cues : apply_changes)(play);
}
