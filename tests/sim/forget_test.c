/* Memory stays flat however many names and variables a session goes through. */
#include "audio/private.h"
#include "render/state.h"
#undef SCRATCH /* the simulation has its own */

#include "sim/reload/playtest.h"
#include "sim/state/state.h"
#include "state/world_state.h"
#include "support/test.h"

/* Each tick makes two variables that last a tick, and eight entities that last a few. */
static const char rules[] =
    "function on_start() timer('maker', 'make', 0) end\n"
    "function on_idle(a)\n"
    "  if a.like == 'maker' or a.vars.old then return end\n"
    "  a.vars.old = true; timer(a, 'go', 0.5)\n"
    "  command{set = 'maker', vars = {last = {entity = a.name}}}\n"
    "  command{route = a, to = 'random', within = 3}\n"
    "end\n"
    "function on_timer(a, what)\n"
    "  if what == 'go' then return command{remove = a, now = true} end\n"
    "  local n = a.vars.n + 1\n"
    "  a.vars.n = n; a.vars['v' .. n - 1] = nil; a.vars['v' .. n] = n\n"
    "  command{set = 'world', vars = {['w' .. n] = n}}\n"
    "  command{set = 'world', vars = {['w' .. n] = {var = 'world.none'}}}\n"
    "  for i = 1, 8 do command{spawn = 'g' .. n .. 'x' .. i, like = i > 1 and 'crate' or 'guest',\n"
    "                          to = {3 * i, n % 8 * 3}} end\n"
    "  for i = 2, n > 3 and 8 or 0 do command{remove = 'g' .. n - 3 .. 'x' .. i} end\n"
    "  timer(a, 'make', 0)\n"
    "end\n";

static const char scenario[] =
    "troupe: 1\ntick_rate: 5\nrules: r.lua\navoidance: true\nvars: {none: null}\n"
    "zones: {all: {box: [[-9, -9], [30, 30]]}}\n"
    "actors: {maker: {at: [-3, 0], vars: {n: 0}, sight: {fov: 360}}, guest: {count: 0, character: "
    "light, hum: buzz}}\n"
    "listener: maker\nsounds: {buzz: {}}\ncharacters: {light: {step_noise: {walk: 2}}}\n"
    "objects: {crate: {count: 0, solid: [0.4, 1, 0.4]}}\n";

/* The worlds that `troupe state` and a live session build from the records. */
struct follower {
    struct playtest *play;
    struct pool pool;
    struct world_state decided, shown;
    struct audio *audio;
};

static void apply_cue(void *context, const union record_value *value) {
    world_state_apply_cue(context, &value->cue);
}

static void follow(void *context) {
    struct follower *follower = context;
    struct span rest = bytes_span(&follower->play->log);
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind == RECORD_CHANGE)
            world_state_apply_change(&follower->decided, &record);
    playtest_each(bytes_span(&follower->play->shown), RECORD_CUE, apply_cue, &follower->shown);
    struct bytes heard = {0};
    struct error error;
    REQUIRE_OK(audio_follow(follower->audio, bytes_span(&follower->play->shown),
                            follower->play->render->now_us, &heard, &error),
               error);
    bytes_release(&heard);
    follower->play->log.size = follower->play->shown.size = 0;
}

struct peaks {
    size_t sim, render, state; /* `state` has audio too */
};

static struct peaks run_to(struct follower *follower, int64_t ticks) {
    struct playtest *play = follower->play;
    struct peaks most = {0};
    struct error error;
    while (sim_summary(play->sim).ticks < ticks) {
        REQUIRE(playtest_tick(play, NULL), "%s", play->error.message);
        REQUIRE_OK(pool_run(&follower->pool, follow, follower, &error), error);
        size_t now[] = {play->sim->pool.live_bytes, play->render->pool.live_bytes,
                        follower->pool.live_bytes + follower->audio->pool.live_bytes};
        most = (struct peaks){now[0] > most.sim ? now[0] : most.sim,
                              now[1] > most.render ? now[1] : most.render,
                              now[2] > most.state ? now[2] : most.state};
    }
    return most;
}

/* Each module frees in batches, so the peaks of two stretches are compared. The 4,800 names between
 * them would take 75 KB even at 16 bytes each. */
TEST(memory_is_flat_under_ever_new_names_and_variables) {
    enum { SLACK_BYTES = 48 << 10 };
    struct playtest play;
    struct follower follower = {.play = &play};
    follower.decided.pool = follower.shown.pool = &follower.pool;
    playtest_start(&play, &(struct draft){{{"s.yaml", scenario}, {"r.lua", rules}}, 2, {0}}, 1);
    struct error error;
    REQUIRE_OK(audio_create(play.content, 1, (struct sector_source){0}, &follower.audio, &error),
               error);
    struct peaks early = run_to(&follower, 400);
    run_to(&follower, 700);
    struct peaks late = run_to(&follower, 1000);
    ck_assert_int_gt(play.sim->counts->births, 7900);
    ck_assert_uint_le(late.sim, early.sim + SLACK_BYTES);
    ck_assert_uint_le(late.render, early.render + SLACK_BYTES);
    ck_assert_uint_le(late.state, early.state + SLACK_BYTES);
    playtest_finish(&play);
    audio_destroy(follower.audio);
    playtest_release(&play);
    pool_release(&follower.pool);
}

/* A restored simulation has none of the old names, and forgets at other times. */
TEST(forgetting_changes_no_decision) {
    static const char numbered[] =
        "troupe: 1\ntick_rate: 5\nrules: r.lua\nactors: {maker: {vars: {n: 0}}}\n"
        "objects: {cup: {count: 0}}\n";
    static const char churn[] =
        "function on_start() timer('maker', 'make', 0) end\n"
        "function on_timer(a)\n"
        "  for i = 1, 9 do\n"
        "    local old = 'cup_' .. math.random(2, 400)\n"
        "    if entity(old) then command{remove = old} end\n"
        "    command{spawn = 'cup', like = 'cup'}; a.vars['v' .. math.random(300)] = nil\n"
        "    local once = 'x' .. now() .. '_' .. i\n"
        "    command{spawn = once, like = 'cup'}; command{remove = once}\n"
        "    a.vars[once] = 1; a.vars[once] = nil\n"
        "  end\n"
        "  timer(a, 'make', 0)\n"
        "end\n";
    const struct draft draft = {{{"s.yaml", numbered}, {"r.lua", churn}}, 2, {0}};
    struct playtest plays[2];
    playtest_start(&plays[0], &draft, 1);
    playtest_start(&plays[1], &draft, 1);
    for (int64_t ticks = 7; ticks < 120; ticks += 7) {
        for (size_t i = 0; i < 2; i++)
            REQUIRE(playtest_run_to(&plays[i], ticks), "%s", plays[i].error.message);
        playtest_restore(&plays[1]);
        ck_assert_uint_eq(sim_summary(plays[0].sim).hash, sim_summary(plays[1].sim).hash);
        ck_assert_int_eq(plays[0].sim->journal.row_count, plays[1].sim->journal.row_count);
    }
    for (size_t i = 0; i < 2; i++) {
        playtest_finish(&plays[i]);
        playtest_release(&plays[i]);
    }
}

/* Queues, lines, claims, following and late roles all keep pointers to entities, and here those are
 * removed at any moment. It is the sanitizers that would see a mistake. */
TEST(nothing_points_to_an_entity_that_is_forgotten) {
    static const char bar[] =
        "troupe: 1\ntick_rate: 5\nrules: r.lua\navoidance: true\nvars: {n: 0, all: []}\n"
        "clips: {sip: {length: 1, events: {gulp: 0.6}}}\n"
        "actors: {keep: {sight: {fov: 360}}, guest: {count: 0, speed: 6}}\n"
        "objects: {stool: {count: 0, tags: [seat], solid: [0.3, 0.5, 0.3]}}\n"
        "interactions:\n"
        "  drink: {roles: [g, pal], late: [pal], steps: [{claim: seat.any, as: s, queue: true, "
        "for: "
        "2},\n"
        "    {route: g, to: s, near: 1}, {route: g, to: pal, near: 1, for: 2},\n"
        "    {play: {g: sip, pal: sip}, events: {gulp: [{set: world, append: {all: {entity: "
        "pal}}}]}}]}\n";
    static const char churn[] =
        "function on_start() timer('keep', 'make', 0) end\n"
        "function on_timer(a, what)\n"
        "  if what == 'go' then return command{remove = a, now = true} end\n"
        "  vars.n = vars.n + 1\n"
        "  local last = a\n"
        "  for i = 1, 8 do\n"
        "    local made = spawn{name = 'x' .. vars.n .. 'y' .. i, like = i % 2 == 0 and 'guest' or "
        "'stool',\n"
        "                       to = {3 * i, 2 + vars.n % 12 * 2}}\n"
        "    if made then timer(made, 'go', math.random(1, 14) / 5) end\n"
        "    if made and i % 2 == 0 then start('drink', {g = made, pal = last}); last = made end\n"
        "  end\n"
        "  timer(a, 'make', 0)\n"
        "end\n";
    struct playtest play;
    playtest_start(&play, &(struct draft){{{"s.yaml", bar}, {"r.lua", churn}}, 2, {0}}, 1);
    play.late_us = 3 * SECOND_US;
    REQUIRE(playtest_run_to(&play, 220), "%s", play.error.message);
    ck_assert_int_gt(play.sim->counts->births, 1500);
    ck_assert_uint_lt(play.sim->entities.count, 500);
    ck_assert_uint_lt(play.render->entities.count, 1300);
    playtest_finish(&play);
    playtest_release(&play);
}
