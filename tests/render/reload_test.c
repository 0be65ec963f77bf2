/* Changing the renderer's content: cases worked by hand, and random sessions. The operations are
 * always those of the first content, as they are when the simulation is late. */
#include "render/reel.h"
#include "runtime/sessions.h"
#include "support/scratch.h"

/* Changes to a fresh copy of the content, and frees the former copy. */
static void reload(struct deck *deck, struct content **own, const char *scenario) {
    struct content *content = sessions_compile(scenario);
    REQUIRE_OK(render_reload(deck->render, content, &deck->error), deck->error);
    if (*own)
        content_destroy(*own);
    deck->content = *own = content;
}

/* Returns the cues from the reload on, as "2000 reload; 3000 door d open; 3000 move ann 1000". */
static const char *cues_of(const struct deck *deck) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct span rest = bytes_span(&deck->shown);
    const char *text = NULL;
    for (struct record record; !record_take(&rest, &record);) {
        struct cue cue;
        struct error error;
        if (record.kind != RECORD_CUE)
            continue;
        REQUIRE_OK(record_get(&record, &arena, &cue, &error), error);
        if (!text && cue.kind != CUE_RELOAD)
            continue;
        text = scratch_printf("%s%s%d %s", text ? text : "", text ? "; " : "",
                              (int)(cue.at_us / 1000), type_cue_kind.names[cue.kind]);
        if (cue.door)
            text = scratch_printf("%s %s %s%s", text, cue.door, cue.open.value ? "open" : "shut",
                                  cue.locked.value ? " locked" : "");
        else if (cue.actor)
            text = scratch_printf("%s %s", text, cue.actor);
        if (cue.kind == CUE_MOVE)
            text = scratch_printf("%s %d", text, (int)cue.speed);
    }
    pool_release(&pool);
    return text;
}

/* A door at x = 4.5 covers x from 4 to 5. ann reaches it after 3 s, and leaves it after 4 s. */
#define DOOR "level: {text: '....+....'}\ndoors: {d: {at: [4.5, 0.5]}}\n"
#define NO_DOOR "level: {text: '.........'}\n"
#define TWO_DOORS "level: {text: '..+.+....'}\ndoors: {e: {at: [2.5, 0.5]}, d: {at: [4.5, 0.5]}}\n"
#define ANN "actors: {ann: {at: [1, 0.5], speed: 1, catch_up: false}}\n"
#define CROSS "script: [{route: ann, to: [7, 0.5]}]\n"
#define STALL "stalls: [{at: 1, for: 4}]\n"

static const struct {
    const char *says, *before, *after;
    int64_t at_ms;
    const char *cues;
} cases[] = {
    {"a walker that is halted at a door that goes walks on", DOOR ANN CROSS STALL, NO_DOOR ANN,
     4000, "4000 reload; 4000 door d open; 4000 remove d; 4000 move ann 1000; 7000 stop ann"},
    {"operations on a door that is gone show nothing",
     DOOR ANN "script: [{at: 2, door: d, locked: true}]\n" STALL, NO_DOOR ANN, 3000,
     "3000 reload; 3000 door d open; 3000 remove d"},
    {"a new door opens for a walker that is on its way", NO_DOOR ANN CROSS, DOOR ANN, 1000,
     "1000 reload; 1000 door d shut; 3000 door d open; 4000 door d shut; 6000 stop ann"},
    {"a door that appears round a walker stays open until the walker has left", NO_DOOR ANN CROSS,
     DOOR ANN, 3500,
     "3500 reload; 3500 door d shut; 3500 door d open; 4000 door d shut; 6000 stop ann"},
    {"a halted walker stays halted when its door gets another number", DOOR ANN CROSS STALL,
     TWO_DOORS ANN, 4000,
     "4000 reload; 4000 door e shut; 5000 door d open; 5000 move ann 1000; 8000 stop ann"},
    {"a door keeps its state",
     DOOR ANN "script: [{door: d, locked: true}, {at: 2, door: d, open: true}]\n", TWO_DOORS ANN,
     1000, "1000 reload; 1000 door e shut; 2000 door d open locked"},
    {"a late walker takes up a new rate at once", NO_DOOR ANN CROSS "stalls: [{at: 0, for: 1}]\n",
     NO_DOOR "actors: {ann: {catch_up: {route_rate: 2}}}\n", 2000,
     "2000 reload; 2000 move ann 2000; 3000 move ann 1000; 6000 stop ann"},
    {"an entity whose kind is gone is spawned and removed all the same",
     "objects: {cup: {}}\nscript: [{at: 2, spawn: mug, like: cup}, {at: 3, remove: cup}]\n", ANN,
     1000, "1000 reload; 2000 spawn mug; 3000 remove cup"},
    {"at time 0, the cast and the doors start afresh",
     DOOR "actors: {ann: {at: [1, 0.5]}, bob: {at: [2, 0.5]}, cy: {at: [3, 0.5]}}\n",
     "level: {text: '....+....'}\ndoors: {d: {at: [4.5, 0.5], open: true}}\n"
     "actors: {di: {at: [6, 0.5]}, bob: {at: [2, 0.5]}, cy: {at: [7, 0.5]}}\n",
     0, "0 reload; 0 door d open; 0 remove ann; 0 spawn di; 0 remove cy; 0 spawn cy"},
};

static const char *whole(const char *scenario) {
    return scratch_printf("troupe: 1\ntick_rate: 10\nduration: 10\n%s", scenario);
}

static const char *cues_after_reload(const char *before, const char *after, int64_t at_ms) {
    struct content *first = sessions_compile(whole(before));
    struct content *own = NULL;
    struct reel reel = reel_record(first, 100);
    struct deck deck = {.reel = &reel};
    deck_start(&deck);
    REQUIRE(deck_play(&deck, at_ms * 1000), "%s", deck.error.message);
    reload(&deck, &own, whole(after));
    deck_round_trip(&deck);
    REQUIRE(deck_finish(&deck), "%s", deck.error.message);
    const char *cues = cues_of(&deck);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(own);
    content_destroy(first);
    return cues;
}

TEST_EACH(follows_its_rules, COUNT_OF(cases)) {
    const char *cues =
        cues_after_reload(cases[index].before, cases[index].after, cases[index].at_ms);
    REQUIRE(!strcmp(cues, cases[index].cues), "%s: %s", cases[index].says, cues);
}

TEST(avoidance_begins_and_ends_in_mid_walk) {
    const char *script = "script: [{route: ann, to: [8, 0]}, {route: bob, to: [0, 0]}]\n";
    const char *cast = "actors: {ann: {at: [0, 0], speed: 1}, bob: {at: [8, 0], speed: 1}}\n";
    const char *with = scratch_printf("avoidance: true\n%s%s", cast, script);
    const char *without = scratch_printf("%s%s", cast, script);
    ck_assert_str_eq(cues_after_reload(with, without, 1000),
                     "1000 reload; 8000 stop ann; 8000 stop bob");
    REQUIRE_CONTAINS(cues_after_reload(with, with, 1000), "move ann");
    ck_assert_str_eq(cues_after_reload(without, with, 1000), cues_after_reload(with, with, 1000));
}

static void drop_reload_cues(struct deck *deck) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct bytes kept = {0};
    struct span rest = bytes_span(&deck->shown);
    for (struct record record; !record_take(&rest, &record);) {
        struct cue cue = {0};
        if (record.kind == RECORD_CUE)
            REQUIRE_OK(record_get(&record, &arena, &cue, &deck->error), deck->error);
        if (cue.kind != CUE_RELOAD)
            bytes_append(&kept, record.whole.data, record.whole.size);
    }
    bytes_release(&deck->shown);
    deck->shown = kept;
    pool_release(&pool);
}

TEST_EACH(the_same_content_changes_nothing, 8) {
    const char *scenario = reel_random_scenario((uint64_t)index, NULL);
    struct content *first = sessions_compile(scenario);
    struct content *own = NULL;
    struct reel reel = reel_record(first, 200);
    struct deck plain = {.reel = &reel};
    struct deck reloaded = {.reel = &reel};
    deck_start(&plain);
    deck_start(&reloaded);
    for (int64_t tick = 0; tick < reel.count; tick += 3) {
        REQUIRE(deck_play(&reloaded, tick * 100000), "%s", reloaded.error.message);
        reload(&reloaded, &own, scenario);
    }
    ck_assert(deck_finish(&plain) && deck_finish(&reloaded));
    drop_reload_cues(&reloaded);
    deck_require_same_output(&plain, &reloaded);
    deck_release(&plain);
    deck_release(&reloaded);
    reel_release(&reel);
    content_destroy(own);
    content_destroy(first);
}

/* Doors come, go, move and swap names; so do kinds and their settings. */
static const char *random_content(struct random *random) {
    const char *rooms = PICK(
        random, "",
        "level: {text: \"....#....#....\\n....+....+....\\n....#....#....\\n....+....+....\"}\n"
        "doors: {d3: {at: [4.5, 1.5]}, d1: {at: [4.5, 3.5]}, d0: {at: [9.5, 1.5], locked: true}}\n",
        "level: {text: \"..+.#..+.#....\\n..+.+..+.+....\\n..+.#..+.#....\\n..+.+..+......\"}\n"
        "doors: {d0: {at: [4.5, 1.5]}, d1: {at: [4.5, 3.5]}, d2: {at: [7.5, 1.5]}}\n");
    const char *cast = PICK(random, "w0: {}", "w0: {}, w1: {}, w2: {}, w3: {}, w4: {}, w5: {}");
    const char *avoidance = PICK(random, "true", "false");
    return whole(scratch_printf("%sactors: {%s}\navoidance: %s\ncatch_up: %s\n", rooms, cast,
                                avoidance, PICK(random, "false", "{route_rate: 3}")));
}

/* `early` has its ticks before each reload, and is restored after it. Both must play out with
 * nothing left in the queue, which a walker that halted for ever would leave. */
TEST_EACH(any_content_can_follow_any_other, 16) {
    struct random random = random_stream((uint64_t)index, "reload", "edits");
    struct content *first = sessions_compile(reel_random_scenario((uint64_t)index, NULL));
    struct content *own[2] = {NULL};
    struct reel reel = reel_record(first, 200);
    struct deck late = {.reel = &reel};
    struct deck early = {.reel = &reel};
    deck_start(&late);
    deck_start(&early);
    for (int64_t tick = 0; tick < reel.count; tick += random_between(&random, 1, 12)) {
        const char *scenario = random_content(&random);
        REQUIRE(deck_play(&late, tick * 100000), "%s", late.error.message);
        REQUIRE(deck_give(&early, tick + 20) && deck_play(&early, tick * 100000), "%s",
                early.error.message);
        reload(&late, &own[0], scenario);
        reload(&early, &own[1], scenario);
        deck_round_trip(&early);
    }
    REQUIRE(deck_finish(&late), "%s", late.error.message);
    REQUIRE(deck_finish(&early), "%s", early.error.message);
    deck_require_same_output(&late, &early);
    deck_release(&late);
    deck_release(&early);
    reel_release(&reel);
    content_destroy(own[0]);
    content_destroy(own[1]);
    content_destroy(first);
}
