/* Seeking in a recording, and applying its changes or cues up to a tick. */
#include "state/recorded_world.h"

#include <inttypes.h>

struct world_load {
    struct log_reader *reader;
    enum world_view view;
    int64_t tick, at_us;   /* wanted */
    int64_t applying_tick; /* whose changes are being applied, or -1 */
    struct error damage;   /* that ended the cues early */
    struct world_state state;
    struct arena arena;
    struct world_sample sample;
};

/* Returns the tick of the keyframe at or before `tick`, or -1 for the start of the log. */
static int64_t seek(struct world_load *load, int64_t tick) {
    struct error error;
    if (log_reader_seek(load->reader, tick, &tick, &error))
        pool_fail_with(load->state.pool, &error);
    return tick;
}

static void apply_changes(struct world_load *load) {
    struct record_filter filter = {0};
    int64_t keyframe_tick = seek(load, load->tick);
    for (int64_t done = -1; done < load->tick;) {
        struct log_batch batch;
        struct error error;
        if (log_reader_next(load->reader, &batch, &error))
            pool_fail_with(load->state.pool, &error);
        if (batch.end || batch.mark.tick > load->tick)
            return;
        if (done < 0 && keyframe_tick >= 0 &&
            (batch.records.items[0].kind != RECORD_KEYFRAME || batch.mark.tick != keyframe_tick))
            pool_fail(load->state.pool, STATUS_DAMAGED, "%s is damaged: its index is wrong",
                      log_reader_name(load->reader));
        load->applying_tick = done = batch.mark.tick;
        for (size_t i = 0; i < batch.records.count; i++)
            if (record_filter_next(&filter, batch.records.items[i].kind) == RECORD_CHANGE)
                world_state_apply_change(&load->state, &batch.records.items[i]);
        load->applying_tick = -1;
    }
}

/* Applies the next scene and the cues after it, up to the wanted time. Returns false, having
 * applied nothing, if no scene comes before that time. The scene that a loaded session opens with
 * always does: it has only what came before the session's first tick. */
static bool apply_scene_and_cues(struct world_load *load, int64_t keyframe_tick) {
    int64_t first_tick = log_reader_preamble(load->reader)->header.first_tick;
    bool from_opening = first_tick && keyframe_tick < first_tick;
    struct record_filter filter = {0};
    bool has_scene = false;
    for (struct log_batch batch = {0}; !batch.end;) {
        struct error error;
        enum status status = log_reader_next(load->reader, &batch, &error);
        if (status == STATUS_DAMAGED) {
            load->damage = error;
            break;
        }
        if (status)
            pool_fail_with(load->state.pool, &error);
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            uint64_t kind = record_filter_next(&filter, record->kind);
            if (kind != RECORD_SCENE && (kind != RECORD_CUE || !has_scene))
                continue;
            union record_value value;
            arena_reset(&load->arena);
            if (record_get(record, &load->arena, &value, &error))
                pool_fail_with(load->state.pool, &error);
            bool opens = from_opening && filter.scenes == 1 && record->kind != RECORD_CUE;
            if (!opens &&
                (kind == RECORD_SCENE ? value.scene.at_us : value.cue.at_us) >= load->at_us)
                return has_scene;
            has_scene = true;
            if (kind == RECORD_CUE)
                world_state_apply_cue(&load->state, &value.cue);
        }
    }
    return has_scene;
}

/* A keyframe's scene is written when its tick reaches the renderer. After a stall that may be later
 * than the wanted time, and then the keyframe before is tried. */
static void apply_cues(struct world_load *load) {
    int64_t keyframe_tick = seek(load, load->tick);
    while (!apply_scene_and_cues(load, keyframe_tick) && keyframe_tick >= 0)
        keyframe_tick = seek(load, keyframe_tick - 1);
}

static void load_and_sample(void *context) {
    struct world_load *load = context;
    (load->view == WORLD_SHOWN ? apply_cues : apply_changes)(load);
    load->sample = world_state_sample(&load->state, load->at_us, &load->arena);
}

static enum status try_load(struct log_reader *reader, enum world_view view, int64_t tick,
                            struct recorded_world *world, struct error *error) {
    const char *name = log_reader_name(reader);
    struct log_extent extent;
    enum status status = log_reader_extent(reader, &extent, error);
    if (status && (status != STATUS_DAMAGED || !extent.ticks))
        return status;
    if (!extent.ticks)
        return error_set(error, STATUS_BAD_INPUT, "%s has no ticks", name);
    if (!status && tick >= extent.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": its last is %" PRId64, name, tick,
                         extent.ticks - 1);
    int64_t first_tick = log_reader_preamble(reader)->header.first_tick;
    if (tick < first_tick - 1)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": it starts at tick %" PRId64, name, tick,
                         first_tick);
    struct world_load load = {.reader = reader,
                              .view = view,
                              .tick = fixed_min(tick, extent.ticks - 1),
                              .applying_tick = -1,
                              .state.pool = &world->pool,
                              .arena.pool = &world->pool};
    load.at_us = tick_start_us(load.tick + 1, log_reader_preamble(reader)->header.tick_rate);
    if (pool_run(&world->pool, load_and_sample, &load, error)) {
        if (error->status == STATUS_DAMAGED && load.applying_tick >= 0)
            error_set(error, STATUS_DAMAGED, "%s is damaged at tick %" PRId64 ": %s", name,
                      load.applying_tick, error->message);
        return error->status;
    }
    world->tick = load.tick;
    world->sample = load.sample;
    if (load.damage.status)
        *error = load.damage;
    return load.damage.status ? load.damage.status : status;
}

enum status recorded_world_load(struct log_reader *reader, enum world_view view, int64_t tick,
                                struct recorded_world *world, struct error *error) {
    *world = (struct recorded_world){.tick = -1};
    enum status status = try_load(reader, view, tick, world, error);
    if (status != STATUS_DAMAGED)
        return status;
    /* A sound index may lead into damage. The reader has then learnt where the good ticks end, so a
     * second try stops short of the damage. */
    struct log_extent extent;
    struct error unused;
    if (world->tick >= 0 && log_reader_extent(reader, &extent, &unused) == STATUS_DAMAGED &&
        world->tick < extent.ticks)
        return status;
    recorded_world_release(world);
    return try_load(reader, view, tick, world, error);
}

void recorded_world_release(struct recorded_world *world) {
    pool_release(&world->pool);
    *world = (struct recorded_world){.tick = -1};
}
