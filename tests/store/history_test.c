/* The history's index, against answers that are found without it. */
#include "base/random.h"
#include "runtime/sessions.h"
#include "state/recorded_world.h"
#include "store/history.h"
#include "support/take.h"

#include <inttypes.h>

/* Nothing here depends on the tick rate, and much of it lasts less than a slow tick. */
static const char flurry[] =
    "duration: %d\n"
    "tick_rate: %d\n"
    "seed: %d\n"
    "catch_up: false\n"
    "stalls: [{at: 3, for: 1.3}, {at: 7, for: 0.4, thread: render}]\n"
    "vars: {lifts: 0, heat: {value: 0, rate: 3, levels: [1, 2, 7]}}\n"
    "clips:\n"
    "  toss: {length: 0.23, events: {throw: 0.071, late: 0.19}}\n"
    "  hop: {length: 0.09, moves: [0, 0.4]}\n"
    "objects: {cup: {at: [1, 1]}, lid: {at: [1, 1]}, chip: {at: [0, 0], vars: {n: 1}}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 9, does: juggle,\n"
    "        vars: {n: 0, zeal: {value: 0, rate: 7, levels: [0.3, 0.9]}}}\n"
    "  ant: {at: [3, 3], count: 4, speed: 7, does: dart}\n"
    "interactions:\n"
    "  dart:\n"
    "    roles: [self]\n"
    "    steps:\n"
    "      - {route: self, to: random, within: 1.5}\n"
    "      - {claim: lid, queue: true}\n"
    "      - {play: {self: hop}}\n"
    "  juggle:\n"
    "    roles: [a]\n"
    "    steps:\n"
    "      - {parent: cup, to: a, socket: hand}\n"
    "      - {route: a, to: random, within: 2, face: [0, 9]}\n"
    "      - play: {a: toss}\n"
    "        events:\n"
    "          throw: [{set: a, vars: {zeal: 0}}, {spawn: shard, like: chip, to: [2, 2]}]\n"
    "          late: [{set: world, add: {lifts: 1}}]\n"
    "      - {move: cup, to: [2, 3], for: 0.13, arc: 0.5, after: [a]}\n"
    "      - {remove: shard}\n"
    "      - {set: a, add: {n: 1}}\n"
    "script: [{at: 5, cancel: ant_1}, {at: 6, cancel: ann}]\n";

static struct take *record_flurry(int seconds, int tick_rate, int seed) {
    struct session_def def = {.mode = SESSION_SINGLE};
    struct error error;
    REQUIRE_OK(store_open_temporary(&def.store, &error), error);
    struct bytes text = {0};
    bytes_printf(&text, flurry, seconds, tick_rate, seed);
    struct take *take = take_try(bytes_text(&text), def);
    REQUIRE_OK(take->error.status, take->error);
    bytes_release(&text);
    return take;
}

static void describe(struct bytes *out, const struct entity_sample *entity, struct vars vars) {
    const struct entity_fields *fields = &entity->fields;
    bytes_printf(out, "%s #%" PRId64 " at %d %d %d facing %" PRId64 " on %s ", entity->name,
                 fields->born, fields->at.x, fields->at.y, fields->at.z, fields->facing,
                 fields->parent ? fields->parent : "nothing");
    struct writer writer = writer_json(out);
    world_sample_write_vars(&writer, NULL, vars);
    bytes_append_text(out, "\n");
}

static void describe_world(struct bytes *out, struct log_reader *reader, enum world_view view,
                           int64_t at_us) {
    struct recorded_world world;
    struct error error;
    REQUIRE_OK(recorded_world_load_at(reader, view, at_us, &world, &error), error);
    for (size_t i = 0; i < world.sample.entities.count; i++) {
        const struct entity_sample *entity = &world.sample.entities.items[i];
        describe(out, entity, view == WORLD_DECIDED ? entity->vars : (struct vars){0});
    }
    if (view == WORLD_DECIDED)
        describe(out, &(struct entity_sample){.name = "world"}, world.sample.vars);
    recorded_world_release(&world);
}

struct question {
    struct history *history;
    enum world_view view;
    int64_t at_us;
    struct arena arena;
    struct bytes answer;
};

static void describe_history(void *context) {
    struct question *question = context;
    struct arena *arena = &question->arena;
    struct history_moment moment =
        history_moment(question->history, 1, question->view, question->at_us, arena);
    struct series entity;
    for (uint64_t next = 0; history_next_entity(&moment, &next, &entity);) {
        struct entity_sample sample = history_sample(&moment, entity, arena);
        describe(&question->answer, &sample, history_vars(&moment, entity, arena));
    }
    history_find_entity(&moment, "world", &entity);
    if (question->view == WORLD_DECIDED)
        describe(&question->answer, &(struct entity_sample){.name = "world"},
                 history_vars(&moment, entity, arena));
    history_check(question->history, arena->pool);
}

static void require_same(struct history *history, struct log_reader *reader, enum world_view view,
                         int64_t at_us) {
    struct pool pool = {0};
    struct question question = {
        .history = history, .view = view, .at_us = at_us, .arena.pool = &pool};
    struct bytes expected = {0};
    struct error error;
    REQUIRE_OK(pool_run(&pool, describe_history, &question, &error), error);
    describe_world(&expected, reader, view, at_us);
    REQUIRE(span_equal(bytes_span(&question.answer), bytes_span(&expected)),
            "at %" PRId64 " us the history has\n%sand not\n%s", at_us, bytes_text(&question.answer),
            bytes_text(&expected));
    bytes_release(&expected);
    bytes_release(&question.answer);
    pool_release(&pool);
}

/* The last microsecond of a fast tick needs no change's time: it is the state that was hashed. */
TEST_EACH(between_slow_ticks_the_world_is_that_at_the_end_of_fast_ones, 3) {
    static const int slow_rates[] = {1, 4, 25};
    struct take *slow = record_flurry(8, slow_rates[index], index);
    struct take *fast = record_flurry(8, 1000, index);
    struct history *history = history_create(slow->store, 1 << 20);
    struct log_reader *reader = take_open_log(fast);
    for (int64_t at_us = 999; at_us < 8 * SECOND_US; at_us += 23000)
        require_same(history, reader, WORLD_DECIDED, at_us);
    log_reader_destroy(reader);
    history_destroy(history);
    take_destroy(slow);
    take_destroy(fast);
}

static void describe_claims(struct bytes *out, struct log_reader *reader, int64_t at_us) {
    struct recorded_world world;
    struct error error;
    out->size = 0;
    REQUIRE_OK(recorded_world_load_at(reader, WORLD_DECIDED, at_us, &world, &error), error);
    for (size_t i = 0; i < world.sample.entities.count; i++)
        for (size_t k = 0; k < world.sample.entities.items[i].claims.count; k++)
            bytes_printf(out, "%s has it; ", world.sample.entities.items[i].claims.items[k].by);
    for (size_t i = 0; i < world.sample.waiters.count; i++)
        bytes_printf(out, "%s waits; ", world.sample.waiters.items[i].entity);
    recorded_world_release(&world);
}

TEST(so_are_the_claims_and_queues) {
    struct take *takes[] = {record_flurry(3, 1, 0), record_flurry(3, 1000, 0)};
    struct log_reader *readers[] = {take_open_log(takes[0]), take_open_log(takes[1])};
    struct bytes claims[2] = {{0}};
    int waits = 0;
    for (int64_t at_us = 999; at_us < 3 * SECOND_US; at_us += 17000) {
        for (int i = 0; i < 2; i++)
            describe_claims(&claims[i], readers[i], at_us);
        ck_assert_str_eq(bytes_text(&claims[0]), bytes_text(&claims[1]));
        waits += strstr(bytes_text(&claims[0]), "waits") != NULL;
    }
    ck_assert_int_gt(waits, 10);
    for (int i = 0; i < 2; i++) {
        bytes_release(&claims[i]);
        log_reader_destroy(readers[i]);
        take_destroy(takes[i]);
    }
}

/* With room for three pages, nearly all of the index is in its file. */
TEST_EACH(times_in_any_order_give_what_a_playthrough_does, 2) {
    enum world_view view = index ? WORLD_SHOWN : WORLD_DECIDED;
    struct take *take = record_flurry(45, 30, 7);
    struct history *history = history_create(take->store, (size_t)2 * SPOOL_PAGE_SIZE);
    struct log_reader *reader = take_open_log(take);
    struct random random = {.key = (uint64_t)index};
    int starts = 0;
    for (int i = 0; i < 60; i++)
        require_same(history, reader, view, (int64_t)random_below(&random, 45 * SECOND_US));
    for (size_t i = 0; i < take->records.count; i++) {
        const struct taken *record = take->records.items[i];
        if (record->kind != (index ? RECORD_SCENE : RECORD_KEYFRAME))
            continue;
        int64_t at_us =
            index ? record->is.scene.at_us : tick_start_us(record->is.keyframe.tick + 1, 30);
        for (int64_t near_us = fixed_max(at_us - 2, 0); near_us <= at_us + 1; near_us++)
            require_same(history, reader, view, near_us);
        starts++;
    }
    ck_assert_int_ge(starts, 2);
    require_same(history, reader, view, 45 * SECOND_US);
    log_reader_destroy(reader);
    history_destroy(history);
    take_destroy(take);
}
