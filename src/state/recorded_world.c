/* Checking a time against a recording's extent, and sampling the world there. */
#include "state/recorded_world.h"

#include <inttypes.h>

struct world_load {
    struct playthrough play;
    int64_t at_us; /* of the sample */
    struct world_state state;
    struct arena arena;
    struct world_sample sample;
};

static void load_and_sample(void *context) {
    struct world_load *load = context;
    playthrough_run(&load->play);
    if (load->play.view == WORLD_DECIDED && load->play.damage.status)
        pool_fail_with(load->state.pool, &load->play.damage);
    load->sample = world_state_sample(&load->state, load->at_us, &load->arena);
}

/* `at_us` is an instant in the tick, or else its end. */
static enum status try_load(struct log_reader *reader, enum world_view view, int64_t tick,
                            int64_t at_us, struct recorded_world *world, struct error *error) {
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
    tick = fixed_min(tick, extent.ticks - 1);
    int64_t end_us = tick_start_us(tick + 1, log_reader_preamble(reader)->header.tick_rate);
    /* Of the tick that a loaded session opens with, only the end is known. */
    at_us = tick < first_tick ? end_us : fixed_min(at_us, end_us);
    struct world_load load = {
        .play = {reader, view, fixed_min(at_us, end_us - 1), .state = &load.state},
        .at_us = at_us,
        .state.pool = &world->pool,
        .arena.pool = &world->pool};
    if (pool_run(&world->pool, load_and_sample, &load, error)) {
        if (error->status == STATUS_DAMAGED && load.play.applying_tick >= 0)
            error_set(error, STATUS_DAMAGED, "%s is damaged at tick %" PRId64 ": %s", name,
                      load.play.applying_tick, error->message);
        return error->status;
    }
    world->tick = tick;
    world->is_end_of_tick = at_us == end_us;
    world->sample = load.sample;
    if (load.play.damage.status)
        *error = load.play.damage;
    return load.play.damage.status ? load.play.damage.status : status;
}

static enum status load_world(struct log_reader *reader, enum world_view view, int64_t tick,
                              int64_t at_us, struct recorded_world *world, struct error *error) {
    *world = (struct recorded_world){.tick = -1};
    enum status status = try_load(reader, view, tick, at_us, world, error);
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
    return try_load(reader, view, tick, at_us, world, error);
}

enum status recorded_world_load(struct log_reader *reader, enum world_view view, int64_t tick,
                                struct recorded_world *world, struct error *error) {
    return load_world(reader, view, tick, INT64_MAX, world, error);
}

enum status recorded_world_load_at(struct log_reader *reader, enum world_view view, int64_t at_us,
                                   struct recorded_world *world, struct error *error) {
    int64_t rate = log_reader_preamble(reader)->header.tick_rate;
    struct log_extent extent;
    struct error unused; /* loading meets it again */
    log_reader_extent(reader, &extent, &unused);
    bool is_end = at_us == tick_start_us(extent.ticks, rate);
    return load_world(reader, view, tick_containing(at_us, rate) - is_end, at_us, world, error);
}

void recorded_world_release(struct recorded_world *world) {
    pool_release(&world->pool);
    *world = (struct recorded_world){.tick = -1};
}
