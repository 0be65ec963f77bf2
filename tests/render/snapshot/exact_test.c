/* A renderer that is restored again and again is compared with one that is left alone. */
#include "apps/import/import.h"
#include "render/reel.h"
#include "render/snapshot/format.h"
#include "runtime/sessions.h"
#include "support/scratch.h"

static void require_same_state(struct deck *a, struct deck *b) {
    struct bytes one = deck_save(a);
    struct bytes other = deck_save(b);
    REQUIRE(span_equal(bytes_span(&one), bytes_span(&other)), "the states differ at %lld us",
            (long long)render_clock(a->render).now_us);
    ck_assert_int_eq(render_shown_ops(a->render), render_shown_ops(b->render));
    bytes_release(&one);
    bytes_release(&other);
}

static void look_at(struct deck *deck) {
    REQUIRE_OK(render_dump(deck->render, "look", &deck->error), deck->error);
    REQUIRE_OK(render_scene(deck->render, &deck->error), deck->error);
    deck->records.size = 0;
}

/* `plain` gets each tick at the last moment, and is never saved. `rough` gets ticks early if the
 * seed is odd, and is restored at random times about `stride_us` apart. From time to time, `twin`
 * gets the same ticks as `rough` has had, at the last moment, and must then save the same bytes. */
static void check(const struct reel *reel, uint64_t seed, int64_t stride_us) {
    struct random random = random_stream(seed, "reel", "times");
    struct deck plain = {.reel = reel};
    struct deck rough = {.reel = reel};
    struct deck twin = {.reel = reel};
    int64_t rate = reel->content->tick_rate;
    int64_t end_us = reel->ticks[reel->count].at_us;
    deck_start(&plain);
    deck_start(&rough);
    deck_start(&twin);
    for (int64_t tick = 1; tick <= reel->count; tick++)
        REQUIRE(deck_play(&plain, tick_start_us(tick, rate)), "%s", plain.error.message);
    for (int64_t now_us = 0; now_us < end_us;) {
        int64_t tick = tick_at_or_after(now_us, rate);
        if (seed % 2 && !random_below(&random, 4))
            REQUIRE(deck_give(&rough, tick + (int64_t)random_below(&random, 12)), "early");
        REQUIRE(deck_play(&rough, now_us), "%s", rough.error.message);
        deck_round_trip(&rough);
        if (!random_below(&random, 8)) {
            REQUIRE(deck_play(&twin, now_us), "%s", twin.error.message);
            int64_t given = rough.submitted + (int64_t)random_below(&random, 3);
            REQUIRE(deck_give(&twin, given) && deck_give(&rough, given), "late");
            look_at(&twin);
            require_same_state(&twin, &rough);
        }
        now_us += random_between(&random, 1, 2 * stride_us);
        if (random_below(&random, 2))
            now_us = tick_start_us(tick_at_or_after(now_us, rate), rate);
    }
    REQUIRE(deck_finish(&plain), "%s", plain.error.message);
    REQUIRE(deck_finish(&rough), "%s", rough.error.message);
    deck_require_same_output(&plain, &rough);
    deck_release(&plain);
    deck_release(&rough);
    deck_release(&twin);
}

static void check_content(struct content *content, int64_t most_ticks, uint64_t seed,
                          int64_t stride_us) {
    struct reel reel = reel_record(content, most_ticks);
    check(&reel, seed, stride_us);
    reel_release(&reel);
    content_destroy(content);
}

TEST_EACH(random_sessions_go_on_exactly, 24) {
    check_content(sessions_compile(reel_random_scenario((uint64_t)index, NULL)), 200,
                  (uint64_t)index, 60000);
}

static const char *const examples[] = {
    "plaza.yaml",         "wrong-channel.yaml",   "household/household.yaml",
    "runner/runner.yaml", "starter/game.yaml",    "godot/yard.yaml",
    "townhouse.yaml",     "stealth/stealth.yaml", "tavern/tavern.yaml"};

TEST_EACH(the_examples_go_on_exactly, COUNT_OF(examples)) {
    struct content *content = NULL;
    struct error error;
    if (content_load(source_path(scratch_printf("examples/%s", examples[index])), &mesh_importer,
                     &content, &error)) {
        REQUIRE_CONTAINS(error.message, "assimp");
        SKIP("this build cannot read meshes");
    }
    check_content(content, 1500, 1, 200000);
}

/* Marks the members that a value of a saved type has set, in `seen`, by their addresses. */
static void note_members(struct pool *pool, struct map *seen, const struct type *type,
                         const void *value) {
    for (size_t i = 0; type->item && i < type_list(value).count; i++)
        note_members(pool, seen, type->item,
                     (const char *)type_list(value).items + i * type->item->size);
    for (size_t i = 0; type->members && i < type->count; i++) {
        const struct member *member = &type->members[i];
        const void *part = (const char *)value + member->offset;
        if (type_is_default(member->type, part))
            continue;
        map_put(pool, seen, (uintptr_t)member, member);
        note_members(pool, seen, member->type, part);
    }
}

static void list_unseen(struct bytes *out, const struct map *seen, const struct type *type) {
    type = type->item ? type->item : type;
    for (size_t i = 0; !strncmp(type->name, "saved_", 6) && i < type->count; i++) {
        const struct member *member = &type->members[i];
        const char *name = scratch_printf("%s.%s ", type->name + 6, member->name);
        if (map_get(seen, (uintptr_t)member))
            list_unseen(out, seen, member->type);
        else if (member->type != &type_cbor && !strstr(bytes_text(out), name))
            bytes_append_text(out, name);
    }
}

static void survey(void *context) {
    struct arena arena = {.pool = context};
    struct map seen = {0};
    for (uint64_t seed = 0; seed < 24; seed++) {
        struct content *content = sessions_compile(reel_random_scenario(seed, NULL));
        struct reel reel = reel_record(content, 200);
        struct deck deck = {.reel = &reel};
        deck_start(&deck);
        for (int64_t tick = 0; tick < reel.count; tick++) {
            REQUIRE(deck_give(&deck, seed % 2 ? tick + 12 : 0) &&
                        deck_play(&deck, tick_start_us(tick, content->tick_rate)),
                    "%s", deck.error.message);
            struct bytes state = deck_save(&deck);
            struct span rest = bytes_span(&state);
            struct span item;
            for (uint64_t kind = 0; !codec_take_pair(&rest, &kind, &item); arena_reset(&arena)) {
                void *saved = NULL;
                REQUIRE_OK(codec_get_new(item, saved_item_types[kind], &arena, &saved, &deck.error),
                           deck.error);
                note_members(arena.pool, &seen, saved_item_types[kind], saved);
            }
            bytes_release(&state);
        }
        deck_release(&deck);
        reel_release(&reel);
        content_destroy(content);
    }
    struct bytes unseen = {0};
    for (size_t kind = 0; kind < SAVED_ITEM_COUNT; kind++)
        list_unseen(&unseen, &seen, saved_item_types[kind]);
    /* The suites render/shown_field and render/reload, and the tests below, save these. */
    ck_assert_str_eq(bytes_text(&unseen),
                     "shown_entity.fields shown_door.closer render.next_forget_us ");
    bytes_release(&unseen);
}

/* If this fails for a new member, make reel_random_scenario use it. */
TEST(the_random_sessions_set_every_saved_member) {
    struct pool pool = {0};
    struct error error;
    REQUIRE_OK(pool_run(&pool, survey, &pool, &error), error);
    pool_release(&pool);
}

/* Once a second, 100 new names come, are carried, and go. The first of them comes back once. */
static const char *stream_of_guests(void) {
    struct bytes text = {0};
    bytes_append_text(&text,
                      "troupe: 1\nduration: 40\ntick_rate: 10\nactors: {ann: {}}\n"
                      "objects: {cup: {vars: {n: 1}}}\nstalls: [{at: 9, for: 4}]\nscript:\n");
    for (int i = 0; i < 3800; i++) {
        int name = i % 1900 ? i : 0;
        bytes_printf(
            &text,
            "  - {at: %d, spawn: guest_%d, like: cup}\n"
            "  - {at: %d.2, parent: guest_%d, to: ann}\n  - {at: %d.5, remove: guest_%d}\n",
            i / 100, name, i / 100, name, i / 100, name);
    }
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

TEST(names_that_are_long_gone_are_not_saved) {
    struct content *content = sessions_compile(stream_of_guests());
    struct reel reel = reel_record(content, 400);
    struct deck deck = {.reel = &reel};
    size_t most[2] = {0};
    deck_start(&deck);
    for (int64_t second = 1; second <= 40; second++) {
        REQUIRE(deck_play(&deck, second * SECOND_US), "%s", deck.error.message);
        struct bytes state = deck_save(&deck);
        if (state.size > most[second > 20])
            most[second > 20] = state.size;
        bytes_release(&state);
    }
    ck_assert_uint_gt(deck.render->entity_ids, 3800);
    ck_assert_uint_lt(most[1], most[0] * 12 / 10);
    check(&reel, 1, 1500000);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}

static const struct shown_entity *last_entity(const struct deck *deck) {
    return OWNER_OF(deck->render->entity_list.last, struct shown_entity, in_render);
}

TEST(numbered_copies_that_are_gone_keep_only_their_places) {
    struct content *content = sessions_compile(
        "troupe: 1\nduration: 12\ntick_rate: 10\nobjects: {cup: {at: [9, 9], vars: {n: 1}}}\n"
        "interactions:\n"
        "  one: {steps: [{spawn: mug, like: cup}, {wait: mug, for: 1}, {remove: mug}]}\n"
        "script: [{repeat: 1500, steps: [{do: one}]}, {at: 4, spawn: jug, like: cup},\n"
        "  {at: 8, ui: hi}, {at: 10, do: one}]\n");
    struct reel reel = reel_record(content, 120);
    struct deck deck = {.reel = &reel};
    deck_start(&deck);
    ck_assert(deck_play(&deck, 3 * SECOND_US));
    struct bytes before = deck_save(&deck);
    ck_assert(deck_play(&deck, 10500000));
    struct bytes after = deck_save(&deck);
    ck_assert_uint_lt(after.size, before.size / 2);
    ck_assert_uint_eq(deck.render->entities.count, 1502);
    ck_assert_str_eq(last_entity(&deck)->name, "jug");
    check(&reel, 1, 500000);
    bytes_release(&before);
    bytes_release(&after);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}

/* The lag is seen at 2.5 s, and the answer comes in tick 33. */
TEST(a_resync_is_unanswered_until_its_tick_is_submitted) {
    struct content *content = sessions_compile(
        "troupe: 1\ntick_rate: 10\nduration: 12\nstalls: [{at: 0, for: 2.5}]\nactors: {ann: {}}\n"
        "clips: {hug: {length: 2}}\nscript: [{repeat: 3, steps: [{play: {ann: hug}}]}]\n");
    struct reel reel = reel_record(content, 120);
    struct deck deck = {.reel = &reel};
    struct deck ahead = {.reel = &reel};
    struct render_request request;
    deck_start(&deck);
    deck_start(&ahead);
    REQUIRE(deck_play(&deck, 3300000), "%s", deck.error.message);
    deck_round_trip(&deck);
    ck_assert(render_unanswered(deck.render, 0, &request));
    ck_assert_int_eq(request.at_us, 2500000);
    ck_assert(span_equal(request.record, bytes_span(&deck.feedback)));
    ck_assert(!render_unanswered(deck.render, 1, &request));
    ck_assert(deck_give(&deck, 34) && !render_unanswered(deck.render, 0, &request));

    ck_assert(deck_give(&ahead, 34));
    deck_round_trip(&ahead);
    ck_assert_int_eq(render_answers_ahead(ahead.render), 1);
    ck_assert(deck_play(&ahead, 3300000) && !render_unanswered(ahead.render, 0, &request));
    ck_assert_int_eq(render_answers_ahead(ahead.render), 0);
    deck_release(&deck);
    deck_release(&ahead);
    reel_release(&reel);
    content_destroy(content);
}

TEST(the_clock_knows_of_a_tick_that_has_not_arrived) {
    struct content *content =
        sessions_compile("troupe: 1\nduration: 5\nstalls: [{at: 1, for: 2}]\nactors: {ann: {}}\n");
    struct reel reel = reel_record(content, 150);
    struct deck deck = {.reel = &reel};
    deck_start(&deck);
    ck_assert(deck_give(&deck, 45) && deck_play(&deck, 1500000));
    deck_round_trip(&deck);
    ck_assert_int_eq(render_clock(deck.render).now_us, 1500000);
    ck_assert_int_eq(render_clock(deck.render).arrived_us, 3000000);
    ck_assert(deck_play(&deck, 4000000));
    ck_assert_int_eq(render_clock(deck.render).arrived_us, 4000000);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}

TEST(a_renderer_in_the_longest_stall_is_restored) {
    struct content *content = sessions_compile("troupe: 1\n"
                                               "actors: {ann: {}}\n"
                                               "script: [{route: ann, to: [9, 0]}]\n"
                                               "stalls: [{at: 0.1, for: 31622400}]\n");
    struct reel reel = reel_record(content, 10);
    struct deck deck = {.reel = &reel};
    ck_assert_int_gt(reel.ticks[reel.count - 1].at_us, SECOND_US * 31622400);
    deck_start(&deck);
    REQUIRE(deck_give(&deck, reel.count) && deck_play(&deck, SECOND_US / 4), "%s",
            deck.error.message);
    deck_round_trip(&deck);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}
