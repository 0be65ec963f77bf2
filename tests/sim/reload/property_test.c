/* What must hold after any edit, checked on random edits of random scenarios and of the examples.
 * TROUPE_TEST_SEED=N moves on to other seeds. */
#include "apps/import/import.h"
#include "log/file.h"
#include "runtime/restore/save.h"
#include "runtime/sessions.h"
#include "sim/random_scenario.h"
#include "sim/reload/random_edit.h"
#include "sim/state/entity.h"
#include "support/scratch.h"

#include <stdlib.h>

enum { BATCHES = 4, SEEDS_A_BATCH = 12, RELOADS = 3 };

/* A scenario, and the edits that it gets as it runs. */
struct trial {
    uint64_t seed;
    struct draft drafts[1 + RELOADS];
    int64_t ticks[RELOADS], end;
};

static uint64_t seed_of(int batch, int index) {
    const char *first = getenv("TROUPE_TEST_SEED");
    uint64_t seed = first ? strtoull(first, NULL, 10) : 0;
    return seed + (uint64_t)batch * SEEDS_A_BATCH + (uint64_t)index;
}

/* Returns false if the scenario does not compile. The edits come within `span_us`. */
static bool plan_trial(struct trial *trial, struct donor donor, int64_t span_us) {
    struct random random = random_stream(trial->seed, NULL, "edits");
    struct content *content = draft_compile(&trial->drafts[0]);
    if (!content)
        return false;
    int64_t span = tick_at_or_after(span_us, content->tick_rate);
    content_destroy(content);
    for (int i = 0; i < RELOADS; i++) {
        trial->drafts[i + 1] = random_edit(trial->drafts[i], donor, &random);
        trial->ticks[i] = (i ? trial->ticks[i - 1] + 1 : 0) +
                          (int64_t)random_below(&random, (uint64_t)(span / RELOADS));
    }
    trial->end = span + span / 2;
    return true;
}

static const char *scenario_text(uint64_t seed, int flavour) {
    struct bytes text = {0};
    if (flavour)
        random_crowded_scenario(seed, flavour == 2, &text);
    else
        random_scenario(seed, &text);
    /* All have one tick rate, so that any can replace any other. */
    const char *rate = strstr(bytes_text(&text), "tick_rate:");
    const char *whole = scratch_printf("troupe: 1\ntick_rate: 10%s", strchr(rate, '\n'));
    bytes_release(&text);
    return whole;
}

static struct content *load_example(const char *name) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(source_path(scratch_printf("examples/%s", name)), &mesh_importer,
                            &content, &error),
               error);
    return content;
}

/* Returns an encoded mesh level, which lasts until the test ends. */
static struct span any_mesh(void) {
    static struct bytes level;
    if (level.size)
        return bytes_span(&level);
    struct content *content = load_example("townhouse.yaml");
    level_encode(content->level, &level);
    content_destroy(content);
    return bytes_span(&level);
}

static bool plan_random_trial(struct trial *trial, uint64_t seed, int flavour) {
    *trial = (struct trial){
        seed, .drafts = {{{{"random.yaml", scenario_text(seed, flavour)}}, .count = 1}}};
    return plan_trial(trial, (struct donor){scenario_text(~seed, flavour), any_mesh()},
                      6 * SECOND_US);
}

/* ---- Invariants */

struct standing {
    struct sim *sim;
    struct pool pool;
    struct map on_floor; /* the names of those who were */
};

static struct point destination_of(struct sim *sim, const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    return route ? course_position(&route->course, NEVER_US) : pose_position(sim, entity);
}

static void note_standing(void *context) {
    struct standing *standing = context;
    struct sim *sim = standing->sim;
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        if (!entity_is_alive(entity) || entity->parent ||
            !world_on_floor(sim->world, pose_position(sim, entity)) ||
            !world_on_floor(sim->world, destination_of(sim, entity)) || entity->timers.first)
            continue;
        const char *name = pool_copy_text(&standing->pool, entity->name);
        map_put_text(&standing->pool, &standing->on_floor, name, name);
    }
}

/* A step may put anything anywhere, and an object may be declared anywhere. */
static void excuse_the_placed(void *context, const union record_value *value) {
    struct standing *standing = context;
    const struct op *op = &value->op;
    bool places = op->kind == OP_PLACE || op->kind == OP_MOVE || op->kind == OP_PARENT;
    if (op->actor && ((places && op->interaction) || op->kind == OP_SPAWN))
        map_put_text(&standing->pool, &standing->on_floor, op->actor, NULL);
}

/* A mesh's floor may run a little below the treads of a stair. */
static bool is_in_wall(const struct world *world, struct point at) {
    return world_in_wall(world, at) && !world_on_floor(world, at);
}

static void require_nobody_in_a_wall(const struct playtest *play, struct standing *standing,
                                     uint64_t seed) {
    struct sim *sim = play->sim;
    playtest_each(playtest_since_reload(play), RECORD_OP, excuse_the_placed, standing);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        if (entity_is_alive(entity) && !entity->parent &&
            map_get_text(&standing->on_floor, entity->name))
            REQUIRE(!is_in_wall(sim->world, destination_of(sim, entity)),
                    "seed %d: %s is in a wall", (int)seed, entity->name);
    }
}

static void require_no_orphan(struct sim *sim, uint64_t seed) {
    LIST_EACH (row, &sim->journal.rows[TABLE_CLAIMS], struct row, in_table) {
        const struct entity *entity = map_get_text(&sim->entities, row->key.entity);
        REQUIRE(map_get(&sim->interactions, (uint64_t)row->key.id) && entity_is_alive(entity) &&
                    (!row->key.name || kind_part(entity->kind, row->key.name)),
                "seed %d: a claim on %s is orphaned", (int)seed, row->key.entity);
    }
}

static bool reload_and_check(struct playtest *play, const struct draft *edited, uint64_t seed) {
    struct standing standing = {.sim = play->sim};
    struct error error;
    REQUIRE_OK(pool_run(&standing.pool, note_standing, &standing, &error), error);
    bool ran = playtest_tick(play, edited);
    if (ran) {
        require_nobody_in_a_wall(play, &standing, seed);
        require_no_orphan(play->sim, seed);
    }
    pool_release(&standing.pool);
    return ran;
}

/* An edit may make a loop endless or a rule fail, and that ends a session with its place. */
static void require_users_mistake(const struct error *error, uint64_t seed) {
    REQUIRE(strstr(error->message, "steps in one tick") || strstr(error->message, ".lua:") ||
                strstr(error->message, "its limit"),
            "seed %d: %s", (int)seed, error->message);
}

/* If `disturbed`, the simulation is restored round each reload, and the renderer is late for it. */
static bool run_trial(struct playtest *play, const struct trial *trial, bool disturbed) {
    bool ran = true;
    playtest_start(play, &trial->drafts[0], trial->seed);
    for (int i = 0; ran && i < RELOADS; i++) {
        int64_t tick = trial->ticks[i];
        ran = playtest_run_to(play, tick - 2);
        if (disturbed)
            play->late_us = tick_start_us(tick + INT64_C(2) * i, play->content->tick_rate);
        ran = ran && playtest_run_to(play, tick);
        if (ran && disturbed)
            playtest_restore(play);
        ran = ran && reload_and_check(play, &trial->drafts[i + 1], trial->seed);
        if (ran && disturbed)
            playtest_restore(play);
    }
    ran = ran && playtest_run_to(play, trial->end);
    if (!ran)
        require_users_mistake(&play->error, trial->seed);
    return ran;
}

static void count_record(void *context, const union record_value *value) {
    (void)value;
    ++*(int *)context;
}

static int count_adjustments(const struct playtest *play) {
    int count = 0;
    playtest_each(bytes_span(&play->log), RECORD_ADJUSTMENT, count_record, &count);
    return count;
}

/* Returns the number of adjustments. */
static int check_trial(const struct trial *trial) {
    struct playtest plays[2];
    for (int i = 0; i < 2; i++)
        if (run_trial(&plays[i], trial, i == 1))
            playtest_finish(&plays[i]);
    REQUIRE(sim_summary(plays[0].sim).hash == sim_summary(plays[1].sim).hash,
            "seed %d: a restore changes the hash", (int)trial->seed);
    int adjustments = count_adjustments(&plays[0]);
    playtest_release(&plays[0]);
    playtest_release(&plays[1]);
    return adjustments;
}

/* Records a session from a save of `log`, with edited content, in its place. Returns false if the
 * edit makes the session fail. */
static bool load_edited(struct bytes *log, const struct trial *trial, int index) {
    struct log_reader *reader = sessions_open(log);
    struct save saved = {0};
    struct save loaded = {0};
    struct bytes file = {0};
    struct session_def def = {.mode = index % 2 ? SESSION_THREADED : SESSION_SINGLE};
    struct session_result result;
    struct error error;
    REQUIRE_OK(save_from_recording(reader, trial->ticks[index], &def, &saved, &error), error);
    REQUIRE_OK(save_encode(&saved, &file, &error), error);
    REQUIRE_OK(save_load("save", bytes_span(&file), &loaded, &error), error);
    REQUIRE_OK(
        save_define(&loaded, draft_compile(&trial->drafts[index + 1]), "edited.yaml", &def, &error),
        error);
    bytes_release(log);
    def.ticks = SOME_INT(trial->end);
    def.sink = log_memory_sink(log);
    bool ran = !session_run(&def, &result, &error) || result.failure.place == FAILED_IN_STEP;
    if (!ran)
        require_users_mistake(&error, trial->seed);
    save_release(&loaded);
    save_release(&saved);
    bytes_release(&file);
    log_reader_destroy(reader);
    return ran;
}

/* Each load is of the one before. These sessions have their stalls, resyncs and audio. */
static void check_loads(const struct trial *trial) {
    struct content *content = draft_compile(&trial->drafts[0]);
    struct bytes log = sessions_record(
        content, (struct session_def){.mode = SESSION_SINGLE, .ticks = SOME_INT(trial->end)});
    for (int i = 0; i < RELOADS && load_edited(&log, trial, i); i++) {
        struct replay_result replayed = sessions_replay(&log);
        REQUIRE(!replayed.divergence && replayed.drift_compared, "seed %d: load %d does not replay",
                (int)trial->seed, i);
    }
    bytes_release(&log);
    content_destroy(content);
}

TEST_EACH(each_edited_load_runs_on_and_replays, BATCHES) {
    for (int i = 0; i < SEEDS_A_BATCH / 3; i++) {
        struct trial trial;
        if (plan_random_trial(&trial, seed_of(index, i), i % 2))
            check_loads(&trial);
    }
}

TEST_EACH(random_scenarios_run_on_after_random_edits, BATCHES) {
    int adjustments = 0;
    for (int i = 0; i < SEEDS_A_BATCH; i++) {
        struct trial trial;
        if (plan_random_trial(&trial, seed_of(index, i), i % 2))
            adjustments += check_trial(&trial);
    }
    ck_assert_int_gt(adjustments, 0);
}

static const char *const examples[] = {
    "household/household.yaml", "stealth/stealth.yaml", "starter/game.yaml", "runner/runner.yaml",
    "godot/yard.yaml",          "townhouse.yaml",       "tavern/tavern.yaml"};

/* Returns the example's files, which `level` and the content keep. */
static struct draft draft_of(const struct content *content, struct bytes *level) {
    struct draft draft = {.count = content->sources.count};
    REQUIRE(draft.count <= COUNT_OF(draft.sources), "an example has too many files");
    memcpy(draft.sources, content->sources.items, draft.count * sizeof *draft.sources);
    struct content *inline_level = draft_compile(&draft);
    if (inline_level) {
        content_destroy(inline_level);
        return draft;
    }
    level_encode(content->level, level);
    draft.level = bytes_span(level);
    return draft;
}

TEST_EACH(the_examples_run_on_after_random_edits, COUNT_OF(examples) + 1) {
    struct bytes level = {0};
    struct content *content = (size_t)index < COUNT_OF(examples) ? load_example(examples[index])
                                                                 : sessions_compile(busy_scenario);
    struct draft draft = draft_of(content, &level);
    for (int i = 0; i < (level.size ? 1 : 3); i++) {
        struct trial trial = {seed_of(0, i), .drafts = {draft}};
        REQUIRE(plan_trial(&trial, (struct donor){busy_scenario, any_mesh()}, 24 * SECOND_US),
                "the example does not compile");
        check_trial(&trial);
        if (!i)
            check_loads(&trial);
    }
    bytes_release(&level);
    content_destroy(content);
}

/* Comments move every line. The clip, the kind and the interaction are never used. */
static struct draft without_consequence(struct draft draft) {
    const char *text = draft.sources[0].text;
    static const char *const additions[][2] = {
        {"\nclips:\n", "  spare: {length: 9}\n"},
        {"\nobjects:\n", "  unmade: {count: 0, vars: {n: 1}}\n"},
        {"\ninteractions:\n", "  # a remark\n\n  unasked: {roles: [a], steps: [{ui: no}]}\n"}};
    for (size_t i = 0; i < COUNT_OF(additions); i++) {
        const char *end = strstr(text, additions[i][0]) + strlen(additions[i][0]);
        text =
            scratch_printf("# a remark\n%.*s%s%s", (int)(end - text), text, additions[i][1], end);
    }
    draft.sources[0].text = text;
    return draft;
}

TEST_EACH(an_edit_that_changes_no_decision_changes_no_hash, BATCHES) {
    for (int i = 0; i < SEEDS_A_BATCH / 2; i++) {
        uint64_t seed = seed_of(index, i);
        struct draft drafts[2] = {{{{"random.yaml", scenario_text(seed, i % 2)}}, .count = 1}};
        struct content *content = draft_compile(&drafts[0]);
        struct playtest plain;
        struct playtest edited;
        if (!content)
            continue;
        content_destroy(content);
        drafts[1] = without_consequence(drafts[0]);
        playtest_start(&plain, &drafts[0], seed);
        playtest_start(&edited, &drafts[0], seed);
        for (int tick = 0; tick < 60; tick++) {
            const struct draft *draft = tick % 5 == i % 5 ? &drafts[tick % 2] : NULL;
            REQUIRE(playtest_tick(&plain, NULL) && playtest_tick(&edited, draft), "a tick fails");
            REQUIRE(sim_summary(plain.sim).hash == sim_summary(edited.sim).hash,
                    "seed %d: the hash changes at tick %d", (int)seed, tick);
        }
        ck_assert_int_eq(count_adjustments(&edited), 0);
        playtest_finish(&edited);
        playtest_release(&plain);
        playtest_release(&edited);
    }
}

static void count_open(void *context, const union record_value *value) {
    const struct interaction_update *update = &value->interaction_update;
    *(int *)context += (update->name != NULL) - update->end_us.set;
}

/* In these scenarios nobody does anything unasked, so everything must come to an end. */
TEST_EACH(nobody_is_left_stuck, BATCHES / 2) {
    for (int i = 0; i < SEEDS_A_BATCH; i++) {
        struct trial trial;
        struct playtest play;
        int open = 0;
        if (!plan_random_trial(&trial, seed_of(index, i), 2))
            continue;
        bool ran = run_trial(&play, &trial, false);
        while (ran && !sim_is_idle(play.sim) && sim_summary(play.sim).ticks < 20000)
            ran = playtest_tick(&play, NULL);
        playtest_each(bytes_span(&play.log), RECORD_INTERACTION, count_open, &open);
        REQUIRE(!ran || (!open && !play.sim->journal.rows[TABLE_CLAIMS].first),
                "seed %d: an interaction is stuck", (int)trial.seed);
        playtest_release(&play);
    }
}
