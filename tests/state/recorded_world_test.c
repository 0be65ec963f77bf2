/* Loading the world at a tick of a recording, whole or damaged. */
#include "log/sample.h"
#include "state/recorded_world.h"
#include "support/test.h"

/* A log in which both the journal and the cues put ann at x = n metres in tick n. */
static void record_walk(struct sample *sample, int64_t ticks) {
    sample_begin(sample, SAMPLE_HEADER, NULL, (struct span){0});
    for (int64_t tick = 0; tick < ticks; tick++) {
        struct point at = {(int32_t)tick * 1000, 0, 0};
        struct change ann = {.entity = "ann"};
        struct cue cue = {CUE_PLACE, tick * 100000, .actor = "ann", .at = SOME_POINT(at)};
        bool has_keyframe = tick % SAMPLE_KEYFRAME_TICKS == 0;
        sample_put_cell(&sample->pending, RECORD_CHANGE, ann, FIELD_ENTITY_AT, &type_point, &at);
        if (has_keyframe) {
            sample_append(sample);
            record_put(&sample->pending, RECORD_KEYFRAME,
                       &(struct keyframe){.tick = tick, .rows = 1});
            sample_put_cell(&sample->pending, RECORD_SAVED, ann, FIELD_ENTITY_AT, &type_point, &at);
            sample_mark(sample, tick, 1);
            record_put(&sample->pending, RECORD_SCENE, &(struct scene){cue.at_us, 1});
            cue.kind = CUE_SPAWN;
        }
        record_put(&sample->pending, has_keyframe ? RECORD_RECAP : RECORD_CUE, &cue);
        if (!has_keyframe)
            sample_mark(sample, tick, 1);
    }
    sample_end(sample, ticks);
}

/* Loads a tick, and checks that ann is where the tick that was reached put her. */
static enum status load(struct span log, int view, int64_t tick, int64_t *reached,
                        struct error *error) {
    struct log_reader *reader = NULL;
    struct recorded_world world;
    REQUIRE_OK(sample_open(log, &reader, error), *error);
    enum status status = recorded_world_load(reader, (enum world_view)view, tick, &world, error);
    *reached = world.tick;
    ck_assert_uint_eq(world.sample.entities.count, world.tick >= 0);
    if (world.tick >= 0)
        ck_assert_int_eq(world.sample.entities.items[0].fields.at.x, world.tick * 1000);
    recorded_world_release(&world);
    log_reader_destroy(reader);
    return status;
}

TEST_EACH(every_tick_loads_and_none_past_the_end, 2) {
    struct sample sample;
    struct error error;
    int64_t reached = 0;
    record_walk(&sample, 45);
    for (int64_t tick = 0; tick < 45; tick++) {
        REQUIRE_OK(load(bytes_span(&sample.log), index, tick, &reached, &error), error);
        ck_assert_int_eq(reached, tick);
    }
    ck_assert_int_eq(load(bytes_span(&sample.log), index, 45, &reached, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "its last is 44");
    sample_release(&sample);
}

TEST_EACH(with_damage_the_last_good_tick_is_loaded, 2) {
    struct sample sample;
    struct error error;
    int64_t reached = 0;
    record_walk(&sample, 200);
    struct span cut = {sample.log.data, sample.log.size * 3 / 4};
    ck_assert_int_eq(load(cut, index, 15, &reached, &error), STATUS_DAMAGED);
    ck_assert_int_eq(reached, 15);
    ck_assert_int_eq(load(cut, index, 199, &reached, &error), STATUS_DAMAGED);
    int64_t last_good = reached;
    ck_assert(last_good > 100 && last_good < 199);

    /* The index is whole, and leads into the damage. */
    sample.log.data[cut.size] ^= 1;
    ck_assert_int_eq(load(bytes_span(&sample.log), index, last_good + 3, &reached, &error),
                     STATUS_DAMAGED);
    ck_assert_int_eq(reached, last_good);
    sample_release(&sample);
}

TEST(a_field_or_table_of_a_later_release_is_skipped) {
    struct sample sample;
    struct error error;
    int64_t reached = -1;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    sample_put_cell(&sample.pending, RECORD_CHANGE, (struct change){.entity = "ann"}, 900,
                    &type_int, &(int64_t){1750});
    sample_put_cell(&sample.pending, RECORD_CHANGE,
                    (struct change){.table = TABLE_COUNT, .entity = "io"}, 901, &type_int,
                    &(int64_t){5});
    sample_mark(&sample, 0, 1);
    sample_end(&sample, 1);
    REQUIRE_OK(load(bytes_span(&sample.log), WORLD_DECIDED, 0, &reached, &error), error);
    ck_assert_int_eq(reached, 0);
    sample_release(&sample);
}

TEST_EACH(a_malformed_change_is_damage_at_its_tick, 5) {
    static const struct {
        struct change change;
        enum field_id field;
        const char *says;
    } cases[] = {
        {{.entity = "ann"}, FIELD_ENTITY_AT, "a malformed point"},
        {{.entity = "ann"}, FIELD_ROUTE_SPEED, "a field of another table"},
        {{0}, FIELD_ENTITY_FACING, "an entity with no name"},
        {{.table = TABLE_VARS, .entity = "ann"}, FIELD_VAR_VALUE, "a variable with no name"},
        {{.table = TABLE_ROUTES, .entity = "ann"}, FIELD_ROUTE_SPEED, "leads nowhere"},
    };
    struct sample sample;
    struct error error;
    int64_t reached = 0;
    sample_begin(&sample, SAMPLE_HEADER, NULL, (struct span){0});
    sample_put_cell(&sample.pending, RECORD_CHANGE, cases[index].change, cases[index].field,
                    &type_int, &(int64_t){5});
    sample_mark(&sample, 3, 1);
    sample_end(&sample, 4);
    ck_assert_int_eq(load(bytes_span(&sample.log), WORLD_DECIDED, 3, &reached, &error),
                     STATUS_DAMAGED);
    REQUIRE_CONTAINS(error.message, "damaged at tick 3");
    REQUIRE_CONTAINS(error.message, cases[index].says);
    sample_release(&sample);
}
