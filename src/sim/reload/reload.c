/* Runs the parts of a reload in order. */
#include "sim/reload/reload.h"

#include "sim/schedule/interaction.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/solid.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { SENTENCE_SIZE = 2048 }; /* enough for four names and the words between */

void adjustment_put(struct sim *sim, const char *kind, const char *entity, int64_t interaction,
                    const char *format, ...) {
    char text[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text[text_valid_prefix(text, strlen(text))] = '\0';
    record_put(sim->tick->log, RECORD_ADJUSTMENT,
               &(struct adjustment){kind, entity, interaction, text});
}

struct entities reload_entities(struct sim *sim) {
    struct entities all = {SCRATCH(sim, struct entity *, sim->entities.count), 0};
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        all.items[all.count++] = entity_named(sim, row->key.entity);
    }
    return all;
}

static void forget_timers_lines(const struct list *timers) {
    LIST_EACH (timer, timers, struct timer, in_entity) {
        timer->line = timer->asker.line = 0;
        timer->step_site = timer->handler_site = 0;
    }
}

/* Lines of the old sources mean nothing in the new ones, and the old rules are already gone. */
static void forget_lines(struct sim *sim) {
    sim->last_rule_line = (struct source_line){0};
    forget_timers_lines(&sim->unowned_timers);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        forget_timers_lines(&entity->timers);
        entity->moved_by = 0; /* as in a restored simulation */
    }
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        interaction->given = (struct source_line){0};
        interaction->asker.line = 0;
    }
}

/* Like any input, a reload comes after what ends at its instant. Operations that were emitted early
 * for this instant have lower ids than the reload's, so they must take effect first. */
static void fire_alarms(struct sim *sim) {
    for (struct heap_node *node = NULL; (node = heap_pop(&sim->alarms, sim->now_us));) {
        struct alarm *alarm = OWNER_OF(node, struct alarm, node);
        alarm->fire(sim, alarm);
        sim->journal.op = 0;
        sim->asker = (struct asker){0};
        solids_settle(sim);
        arena_reset(&sim->scratch);
    }
}

static bool levels_differ(const struct edit *edit) {
    bool failed = false;
    bool same = level_equal(edit->before->level, edit->after->level, &failed);
    if (failed)
        pool_fail_no_memory(&edit->sim->pool);
    return !same;
}

static bool moves_walls(const struct edit *edit) {
    bool differs = edit->before->doors.count != edit->after->doors.count;
    for (size_t i = 0; !differs && i < edit->after->doors.count; i++)
        differs = !text_equal(edit->before->doors.items[i].name, edit->after->doors.items[i].name);
    return differs || levels_differ(edit);
}

typedef void edit_fn(const struct edit *edit);

static void run_each(const struct edit *edit, edit_fn *const *stages, size_t count) {
    for (size_t i = 0; i < count; i++) {
        edit->sim->journal.op = 0;
        stages[i](edit);
        solids_follow(edit->sim);
        arena_reset(&edit->sim->scratch);
    }
}

static void change_and_repair(void *context) {
    static edit_fn *const stages[] = {doors_add_new,
                                      cast_add_new,
                                      variables_link,
                                      level_repair,
                                      interactions_resume_cancelled,
                                      senses_look_again,
                                      idlers_wake};
    struct edit *edit = context;
    snapshot_rebuild(edit->sim, edit->sim->tick->reload);
    edit->rows_before = edit->sim->journal.clock;
    run_each(edit, stages, COUNT_OF(stages));
}

void reload_run(struct sim *sim) {
    static edit_fn *const stages[] = {
        interactions_cancel_edited, senses_end_misfits, timers_drop_misfits, cast_refit,
        variables_drop_world,       interactions_refit, doors_remove_gone};
    const struct sim_def *def = sim->tick->reload;
    record_put(sim->tick->log, RECORD_INPUT,
               &(struct input){.origin = ORIGIN_CLIENT, .kind = "reload"});
    struct asker asker = {
        .kind = ASKER_CLIENT, .input = ++sim->inputs_emitted, .command = ++sim->inputs};
    if (!sim->session) {
        snapshot_rebuild(sim, def);
        return;
    }
    struct edit edit = {.sim = sim, .before = sim->content, .after = def->content};
    edit.moves_walls = moves_walls(&edit);
    edit.wakes_idle = !hook_is_wanted(sim, HOOK_IDLE);
    sim->hooks = def->hooks;
    sim->outgoing = true;
    forget_lines(sim);
    fire_alarms(sim);
    sim->asker = asker;
    run_each(&edit, stages, COUNT_OF(stages));

    struct error error;
    edit.old_world = sim->world;
    sim->world = NULL;
    enum status status = pool_run(&sim->pool, change_and_repair, &edit, &error);
    if (status)
        sim_drop_caches(sim); /* the planners may still be the old world's */
    world_destroy(edit.old_world);
    if (status)
        pool_fail_with(&sim->pool, &error);
}
