/* The world state on random scenarios: as decided against the running simulation, and as shown
 * against a model that searches the list of cues and interpolates in floating point. */
#include "base/random.h"
#include "base/text.h"
#include "record/trend.h"
#include "sim/hooks/hook_host.h"
#include "sim/random_scenario.h"
#include "sim/sim.h"
#include "sim/state/door.h"
#include "sim/state/entity.h"
#include "state/world_state.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include <math.h>

enum { BATCHES = 4, SEEDS_A_BATCH = 12 };

struct comparison {
    uint64_t seed;
    struct take *take;
    struct world_state state;
    struct arena arena;
    VEC(const struct cue *) cues;          /* applied so far */
    size_t moving, carried, clips, claims; /* how many of each have been compared */
};

#define HOLD(condition, name)                                                                      \
    REQUIRE(condition, "seed %d, %s: %s", (int)run->seed, name, #condition)

static void require_var(const struct comparison *run, const struct entity_sample *sample,
                        struct var expected) {
    for (size_t i = 0; i < sample->vars.count; i++) {
        const struct var *var = &sample->vars.items[i];
        if (!text_equal(var->name, expected.name))
            continue;
        HOLD(var->value.kind == expected.value.kind && var->value.number == expected.value.number &&
                 text_equal(var->value.text, expected.value.text),
             sample->name);
        return;
    }
    REQUIRE(false, "seed %d: %s lacks %s", (int)run->seed, sample->name, expected.name);
}

/* ---- As decided */

static void require_claims(struct comparison *run, const struct sim *sim,
                           const struct entity_sample *sample) {
    size_t found = 0;
    size_t expected = 0;
    LIST_EACH (row, &sim->journal.rows[TABLE_CLAIMS], struct row, in_table) {
        if (!text_equal(row->key.entity, sample->name))
            continue;
        expected++;
        for (size_t i = 0; i < sample->claims.count; i++) {
            const struct claim_sample *claim = &sample->claims.items[i];
            found += claim->interaction == row->key.id && text_equal(claim->part, row->key.name) &&
                     text_equal(claim->by, ((const struct claim_fields *)row->fields)->by);
        }
    }
    HOLD(found == expected && sample->claims.count == expected, sample->name);
    run->claims += found;
}

static void require_as_simulated(struct comparison *run, struct sim *sim) {
    struct world_sample world = world_state_sample(&run->state, sim->now_us, &run->arena);
    size_t living = 0;
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim)
        living += entity_is_alive(entity);
    HOLD(world.entities.count == living && world.doors.count == sim->content->doors.count, "all");
    for (size_t i = 0; i < world.doors.count; i++) {
        const struct door_sample *door = &world.doors.items[i];
        const struct door_fields *is = door_state(map_get_text(&sim->entities, door->name));
        HOLD(door->fields.open == is->open && door->fields.locked == is->locked, door->name);
    }
    for (size_t i = 0; i < world.entities.count; i++) {
        const struct entity_sample *sample = &world.entities.items[i];
        const struct entity *entity = map_get_text(&sim->entities, sample->name);
        struct host_entity is;
        HOLD(!i || strcmp(sample[-1].name, sample->name) < 0, sample->name);
        HOLD(host_entity(sim, sample->name, &is), sample->name);
        HOLD(point_equal(sample->fields.at, is.at) && sample->fields.facing == is.facing, is.name);
        HOLD(text_equal(sample->fields.parent, entity->parent ? entity->parent->name : NULL),
             is.name);
        HOLD(sample->fields.draws == entity->fields->draws, is.name);
        HOLD(sample->destination.set == (entity->route != NULL), is.name);
        struct vars vars = entity_vars_into(
            sim, entity, arena_alloc(&run->arena, entity->vars.count, sizeof(struct var)));
        HOLD(sample->vars.count == vars.count, is.name);
        for (size_t k = 0; k < vars.count; k++)
            require_var(run, sample, vars.items[k]);
        require_claims(run, sim, sample);
        run->moving += sample->destination.set;
        run->carried += entity->parent != NULL;
    }
}

static void compare_with_simulation(void *context) {
    struct comparison *run = context;
    const struct content *content = run->take->content;
    struct sim_input *inputs = pool_alloc(run->state.pool, content->script.count, sizeof *inputs);
    struct bytes log = {0};
    struct bytes feed = {0};
    struct sim *sim = NULL;
    struct error error;
    REQUIRE_OK(
        sim_create(&(struct sim_def){.content = content, .seed = content->seed}, &sim, &error),
        error);
    for (int64_t number = 0; number < run->take->result.ticks; number++) {
        struct sim_tick tick = {.inputs = inputs, .log = &log, .feed = &feed};
        for (size_t i = 0; i < content->script.count; i++)
            if (tick_at_or_after(content->script.items[i].at_us, content->tick_rate) == number)
                inputs[tick.input_count++] =
                    (struct sim_input){&content->script.items[i], ORIGIN_SCRIPT, false};
        log.size = feed.size = 0;
        REQUIRE_OK(sim_tick(sim, &tick, &error), error);
        struct span rest = bytes_span(&log);
        for (struct record record; !record_take(&rest, &record);)
            if (record.kind == RECORD_CHANGE)
                world_state_apply_change(&run->state, &record);
        arena_reset(&run->arena);
        require_as_simulated(run, sim);
    }
    sim_destroy(sim);
    bytes_release(&log);
    bytes_release(&feed);
}

/* ---- As shown */

/* Returns the index of the entity's last `spawn`, or -1 if it does not exist. */
static ptrdiff_t model_spawn(const struct comparison *run, const char *name) {
    for (ptrdiff_t i = (ptrdiff_t)run->cues.count; i-- > 0;) {
        const struct cue *cue = run->cues.items[i];
        if (text_equal(cue->actor, name) && (cue->kind == CUE_SPAWN || cue->kind == CUE_REMOVE))
            return cue->kind == CUE_SPAWN ? i : -1;
    }
    return -1;
}

/* Returns the last cue that says where the entity is, or that gives it a parent. */
static const struct cue *model_placing(const struct comparison *run, const char *name) {
    for (size_t i = run->cues.count; i-- > 0;) {
        const struct cue *cue = run->cues.items[i];
        bool is_effect = cue->kind == CUE_SOUND || cue->kind == CUE_VFX || cue->kind == CUE_FOLEY ||
                         cue->kind == CUE_DEMOLISH;
        if (text_equal(cue->actor, name) && !is_effect &&
            (cue->points.count || cue->at.set || cue->parent))
            return cue;
    }
    ck_abort_msg("%s has no place", name);
}

static double leg_mm(const struct point *leg) {
    return hypot(hypot(leg[1].x - leg[0].x, leg[1].y - leg[0].y), leg[1].z - leg[0].z);
}

/* Returns the cue that places the entity's carrier, or NULL if its parents form a loop. */
static const struct cue *model_carrier(const struct comparison *run, const char *name) {
    const struct cue *cue = model_placing(run, name);
    for (int depth = 0; cue->parent && depth < 20; depth++)
        cue = model_placing(run, cue->parent);
    return cue->parent ? NULL : cue;
}

static struct point model_position(const struct cue *cue, int64_t at_us) {
    if (cue->points.count < 2)
        return cue->points.count ? cue->points.items[0] : cue->at.value;
    const struct point *leg = cue->points.items;
    double elapsed_us = (double)(at_us - cue->at_us);
    if (cue->kind == CUE_MOVE)
        elapsed_us = (double)cue->offset_us + (cue->speed ? elapsed_us : 0);
    double part = 1;
    if (cue->duration_us) {
        part = fmin(elapsed_us / (double)cue->duration_us, 1);
    } else if (cue->kind == CUE_MOVE) {
        double left_mm = elapsed_us * (double)cue->speed / 1e6;
        for (; leg + 2 < cue->points.items + cue->points.count && left_mm >= leg_mm(leg); leg++)
            left_mm -= leg_mm(leg);
        part = left_mm < leg_mm(leg) ? left_mm / leg_mm(leg) : 1;
    }
    double rise_mm = 4 * (double)cue->arc_mm * part * (1 - part);
    return (struct point){(int32_t)lround(leg[0].x + part * (leg[1].x - leg[0].x)),
                          (int32_t)lround(leg[0].y + part * (leg[1].y - leg[0].y) + rise_mm),
                          (int32_t)lround(leg[0].z + part * (leg[1].z - leg[0].z))};
}

/* Returns whether a later cue replaces or ends the clip of cue `index`, or sets `var` again. */
static bool model_is_superseded(const struct comparison *run, size_t index, const char *var) {
    const struct cue *first = run->cues.items[index];
    for (size_t i = index + 1; i < run->cues.count; i++) {
        const struct cue *cue = run->cues.items[i];
        if (!text_equal(cue->actor, first->actor))
            continue;
        if (!var && (cue->kind == CUE_CLIP || cue->kind == CUE_CLIP_END) && cue->op == first->op &&
            cue->controller == first->controller)
            return true;
        for (size_t k = 0; var && k < cue->vars.count; k++)
            if (text_equal(cue->vars.items[k].name, var))
                return true;
    }
    return false;
}

static void require_as_modelled(struct comparison *run, const char *name, int64_t at_us) {
    struct entity_sample sample;
    ptrdiff_t spawn = model_spawn(run, name);
    bool exists = world_state_sample_entity(&run->state, name, at_us, &run->arena, &sample);
    HOLD(exists == (spawn >= 0), name);
    if (!exists)
        return;
    const struct cue *carrier = model_carrier(run, name);
    HOLD(!carrier || point_distance(sample.fields.at, model_position(carrier, at_us)) <= 3, name);
    HOLD(text_equal(sample.fields.parent, model_placing(run, name)->parent), name);
    HOLD(text_equal(sample.fields.like, run->cues.items[spawn]->like), name);
    size_t clips = 0;
    size_t vars = 0;
    for (size_t i = (size_t)spawn; i < run->cues.count; i++) {
        const struct cue *cue = run->cues.items[i];
        if (!text_equal(cue->actor, name))
            continue;
        if (cue->kind == CUE_CLIP && !model_is_superseded(run, i, NULL)) {
            HOLD(clips < sample.clips.count, name);
            const struct cue *clip = &sample.clips.items[clips++];
            double played_us = (double)(at_us - cue->at_us) * (double)cue->rate / 1000;
            HOLD(text_equal(clip->clip, cue->clip) &&
                     fabs((double)(clip->offset_us - cue->offset_us) - played_us) <= 1,
                 name);
        }
        for (const struct var *var = cue->vars.items;
             var && var < cue->vars.items + cue->vars.count; var++) {
            if (var->value.kind == VALUE_NONE || model_is_superseded(run, i, var->name))
                continue;
            require_var(run, &sample, trend_advance(*var, at_us));
            vars++;
        }
    }
    HOLD(sample.clips.count == clips && sample.vars.count == vars, name);
    run->clips += clips;
    run->moving += sample.move != NULL;
    run->carried += sample.fields.parent != NULL;
}

/* Before each cue, looks at one entity at a random time since the cue before. */
static void compare_with_model(void *context) {
    struct comparison *run = context;
    struct random random = {.key = run->seed};
    struct record_filter filter = {0};
    int64_t last_us = 0;
    for (size_t i = 0; i < run->take->records.count; i++) {
        const struct cue *cue = &run->take->records.items[i]->is.cue;
        if (record_filter_next(&filter, run->take->records.items[i]->kind) != RECORD_CUE)
            continue;
        for (int look = 0; look < 4 && cue->at_us > last_us && run->cues.count; look++) {
            const char *name = run->cues.items[random_below(&random, run->cues.count)]->actor;
            arena_reset(&run->arena);
            if (name)
                require_as_modelled(run, name, random_between(&random, last_us, cue->at_us));
        }
        world_state_apply_cue(&run->state, cue);
        VEC_PUSH(run->state.pool, &run->cues, cue);
        last_us = cue->at_us;
    }
}

/* Returns the counts of what was compared. */
static struct comparison compare_batch(int batch, void (*compare)(void *context)) {
    struct comparison run = {0};
    for (int i = 0; i < SEEDS_A_BATCH; i++) {
        struct bytes text = {0};
        struct pool pool = {0};
        struct error error;
        run.seed = (uint64_t)batch * SEEDS_A_BATCH + (uint64_t)i;
        if (i % 2)
            random_crowded_scenario(run.seed, false, &text);
        else
            random_scenario(run.seed, &text);
        run.take = take_try(bytes_text(&text), (struct session_def){.mode = SESSION_SINGLE});
        run.state = (struct world_state){.pool = &pool};
        run.arena = (struct arena){.pool = &pool};
        memset(&run.cues, 0, sizeof run.cues);
        if (run.take->content)
            REQUIRE_OK(pool_run(&pool, compare, &run, &error), error);
        pool_release(&pool);
        take_destroy(run.take);
        bytes_release(&text);
    }
    return run;
}

TEST_EACH(changes_give_what_the_simulation_has_after_every_tick, BATCHES) {
    struct comparison run = compare_batch(index, compare_with_simulation);
    ck_assert(run.moving && run.carried && run.claims);
}

TEST_EACH(cues_give_what_a_search_of_them_gives_at_any_time, BATCHES) {
    struct comparison run = compare_batch(index, compare_with_model);
    ck_assert(run.moving && run.carried && run.clips);
}

static void apply_cues_round_a_respawn(void *context) {
    struct comparison *run = context;
    static const struct var mood = {.name = "mood", .value = {.kind = VALUE_TEXT, .text = "calm"}};
    const struct cue cues[] = {
        {CUE_SPAWN, .actor = "ann", .at.set = true, .vars = {&mood, 1}},
        {CUE_CLIP, .actor = "ann", .op = 1, .clip = "wave"},
        {CUE_REMOVE, .actor = "ann"},
        {CUE_SPAWN, .actor = "ann", .at.set = true},
    };
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        world_state_apply_cue(&run->state, &cues[i]);
    struct entity_sample ann;
    ck_assert(world_state_sample_entity(&run->state, "ann", 0, &run->arena, &ann));
    ck_assert(!ann.clips.count && !ann.vars.count);
}

TEST(a_respawned_entity_has_none_of_its_old_clips_or_variables) {
    struct pool pool = {0};
    struct comparison run = {.state.pool = &pool, .arena.pool = &pool};
    struct error error;
    REQUIRE_OK(pool_run(&pool, apply_cues_round_a_respawn, &run, &error), error);
    pool_release(&pool);
}

static void spawn_and_remove_many(void *context) {
    struct comparison *run = context;
    for (int i = 0; i < 1000; i++) {
        const char *name = scratch_printf("ball_%d", i);
        world_state_apply_cue(&run->state, &(struct cue){CUE_SPAWN, .actor = name});
        world_state_apply_cue(&run->state, &(struct cue){CUE_CLIP, .actor = name, .clip = "spin"});
        if (i % 400 != 7) {
            const struct entity_state *gone =
                world_state_apply_cue(&run->state, &(struct cue){CUE_REMOVE, .actor = name});
            REQUIRE(!gone->clips.items, "%s keeps its memory", name);
        }
    }
    ck_assert_uint_eq(run->state.existing.count, 3);
    struct world_sample world = world_state_sample(&run->state, 0, &run->arena);
    ck_assert_str_eq(world.entities.items[0].name, "ball_407");
    ck_assert_str_eq(world.entities.items[1].name, "ball_7");
    ck_assert_str_eq(world.entities.items[2].name, "ball_807");
}

TEST(removed_entities_keep_no_clips_and_are_not_visited) {
    struct pool pool = {0};
    struct comparison run = {.state.pool = &pool, .arena.pool = &pool};
    struct error error;
    REQUIRE_OK(pool_run(&pool, spawn_and_remove_many, &run, &error), error);
    pool_release(&pool);
}

static const char *doors_of(struct comparison *run) {
    struct world_sample world = world_state_sample(&run->state, 0, &run->arena);
    const char *names = "";
    for (size_t i = 0; i < world.doors.count; i++)
        names = scratch_printf("%s%s", names, world.doors.items[i].name);
    return names;
}

static void remove_doors_as_shown(void *context) {
    struct comparison *run = context;
    world_state_apply_cue(&run->state, &(struct cue){CUE_SPAWN, .actor = "c"});
    for (const char *const *name = (const char *[]){"a", "b", "c", NULL}; *name; name++)
        world_state_apply_cue(&run->state, &(struct cue){CUE_DOOR, .door = *name});
    ck_assert(!world_state_apply_cue(&run->state, &(struct cue){CUE_REMOVE, .actor = "a"}));
    ck_assert_str_eq(doors_of(run), "bc");
    /* An edit has made a door of what was an entity. */
    world_state_apply_cue(&run->state, &(struct cue){CUE_REMOVE, .actor = "c"});
    ck_assert(!world_state_find(&run->state, "c"));
    world_state_apply_cue(&run->state, &(struct cue){CUE_DOOR, .door = "a"});
    ck_assert_str_eq(doors_of(run), "abc");
}

static void remove_doors_as_decided(void *context) {
    struct comparison *run = context;
    struct bytes changes = {0};
    record_put(&changes, RECORD_CHANGE, &(struct change){TABLE_DOORS, .entity = "a"});
    record_put(&changes, RECORD_CHANGE, &(struct change){TABLE_DOORS, .entity = "b"});
    record_put(&changes, RECORD_CHANGE, &(struct change){TABLE_DOORS, "a", .gone = true});
    struct span rest = bytes_span(&changes);
    for (struct record record; !record_take(&rest, &record);)
        world_state_apply_change(&run->state, &record);
    ck_assert_str_eq(doors_of(run), "b");
    bytes_release(&changes);
}

TEST_EACH(a_door_that_a_reload_takes_away_is_gone, 2) {
    struct pool pool = {0};
    struct comparison run = {.state.pool = &pool, .arena.pool = &pool};
    struct error error;
    REQUIRE_OK(
        pool_run(&pool, index ? remove_doors_as_decided : remove_doors_as_shown, &run, &error),
        error);
    pool_release(&pool);
}
