/* Creates an interaction's lanes, binds them to entities, and moves them through its steps. */
#include "sim/schedule/lane.h"

#include "content/late.h"
#include "sim/schedule/arrivals.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"
#include "sim/schedule/timer.h"
#include "sim/steps/follow.h"
#include "sim/steps/journey.h"

/* Greater than the alarm id of any other lane. */
#define COPY_ALARMS (INT64_C(1) << 59)

struct lane *lane_at(const struct interaction *interaction, size_t index, int64_t position) {
    const struct loop_copy *copy =
        interaction->copies
            ? copy_at(interaction, respawn_of_lane(interaction->program, index), position)
            : NULL;
    struct lane *lane = copy ? copy_lane(copy, index) : NULL;
    return lane ? lane : interaction->lanes[index];
}

static void release(struct sim *sim, struct alarm *alarm);

/* Updates the entity's indexes and the lane's alarm to match the lane's fields. */
static void index_lane(struct sim *sim, struct lane *lane) {
    lane->release.fire = release;
    follow_index(sim, lane);
    if (lane->fields->step)
        alarm_set(sim, &lane->release, lane->fields->until_us, ALARM_RELEASE,
                  (lane->copy ? COPY_ALARMS : lane->interaction->id << LANE_INDEX_BITS) |
                      lane->row->key.index);
    if (lane->copy)
        copy_wake(sim, lane);
    arrivals_update(sim, lane);
    lineup_update(sim, lane);
}

static void changed(struct sim *sim, struct lane *lane) {
    index_lane(sim, lane);
    interaction_wake(sim, lane->interaction);
    deadlock_suspect(sim, lane->interaction);
    if (lane->entity && !lane->fields->step)
        lanes_wake(sim, lane->entity);
}

static struct lane *make_lane(struct sim *sim, struct interaction *interaction, struct row *row) {
    struct lane *lane = POOL_NEW(&sim->pool, struct lane);
    *lane = (struct lane){.row = row, .fields = row->fields, .interaction = interaction};
    interaction->lanes[row->key.index] = lane;
    sim->scheduler.may_deadlock |= interaction->program->lateness != NULL;
    return lane;
}

static void set_player(struct lane *lane, struct entity *player) {
    lane->entity = lane->fields->late ? NULL : player;
    lane->expected = lane->fields->late ? player : NULL;
}

void lane_adopt(struct sim *sim, struct row *row) {
    struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
    const struct wait_fields *fields = row->fields;
    struct lane *lane = (fields->copy_ends ? copy_add_lane : make_lane)(sim, interaction, row);
    sim->scheduler.may_deadlock |= fields->late || fields->ticket;
    set_player(lane, entity_named(sim, fields->entity));
    index_lane(sim, lane);
}

void lane_remove(struct sim *sim, struct lane *lane) {
    follow_forget(sim, lane);
    lineup_remove(sim, lane);
    journal_remove(&sim->journal, lane->row);
}

static struct resolved_role role_on(struct sim *sim, const struct lane *lane) {
    return role_of(sim, lane->interaction,
                   &lane->interaction->program->lanes.items[lane_index(lane)]);
}

static void set_standing(struct sim *sim, struct lane *lane, bool late, struct ticket ticket) {
    journal_set_bool(&sim->journal, lane->row, FIELD_WAIT_LATE, late);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_BEHIND, ticket.serial ? ticket.behind : 0);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_TICKET, ticket.serial);
}

/* Puts the lane on the role's entity, as its `late` and its ticket say. */
static void seat(struct sim *sim, struct lane *lane, struct resolved_role role) {
    struct entity *former = lane->entity;
    lineup_remove(sim, lane);
    set_player(lane, role.entity);
    if (lane->entity)
        steer_yield(sim, role.entity);
    journal_set_text(&sim->journal, lane->row, FIELD_WAIT_ENTITY,
                     role.entity ? role.entity->name : NULL);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_MASK, role.entity ? role_mask(role) : 0);
    index_lane(sim, lane);
    if (former)
        lanes_wake(sim, former);
}

void lanes_give_ticket(struct sim *sim, struct interaction *interaction, struct entity *entity,
                       struct ticket ticket) {
    LINEUP_EACH_OF (lane, entity, interaction) {
        bool late = lane->fields->late;
        set_standing(sim, lane, false, ticket);
        if (late) {
            set_player(lane, entity);
            steer_yield(sim, entity);
            /* The entity may have been spawned meanwhile, and only now have parts. */
            journal_set_int(&sim->journal, lane->row, FIELD_WAIT_MASK,
                            role_mask(role_on(sim, lane)));
        }
        changed(sim, lane);
    }
}

/* An interaction's lanes on one entity are taken together, and share a ticket. So an entity is late
 * only if every role that it plays is. */
static void bind(struct sim *sim, struct lane *lane) {
    struct interaction *interaction = lane->interaction;
    struct resolved_role role = role_on(sim, lane);
    if (!sim->scheduler.may_deadlock || (role.entity && role.entity == lane_player(lane))) {
        seat(sim, lane, role);
        return;
    }
    bool late = late_lane_is_deferred(interaction->program, lane_index(lane));
    const struct lane *sibling = role.entity ? lineup_first_of(role.entity, interaction) : NULL;
    if (sibling && sibling->expected && !late)
        lanes_give_ticket(sim, interaction, role.entity, (struct ticket){0});
    if (sibling)
        set_standing(sim, lane, sibling->fields->late, lane_ticket(sibling));
    else
        set_standing(sim, lane, late, (struct ticket){0});
    seat(sim, lane, role);
}

static void set_next(struct sim *sim, struct lane *lane, int64_t next) {
    bool beyond = lane->copy && next >= lane->copy->ends;
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_NEXT, beyond ? 0 : next);
    changed(sim, lane);
}

static void drop_copies_steps(struct sim *sim, struct interaction *interaction) {
    for (struct copies *copies = interaction->copies; copies && copies->pending.first;)
        set_next(sim, &OWNER_OF(copies->pending.first, struct copy_lane, in_pending)->lane, 0);
    copies_sweep(sim, interaction);
}

void lane_set_gate(struct sim *sim, struct lane *lane, struct gate gate) {
    journal_set(&sim->journal, lane->row, FIELD_WAIT_GATE, &gate.channel);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_CAUSE, gate.cause);
}

void lanes_rewind(struct sim *sim, struct interaction *interaction, bool to_on_cancel,
                  const struct gate *gate) {
    size_t count = interaction->program->lanes.count;
    interaction->starting = 0;
    drop_copies_steps(sim, interaction);
    for (size_t i = 0; i < count; i++) {
        int64_t next = lane_next_in(interaction->program, i, to_on_cancel, 0);
        if (next && !interaction->lanes[i]) {
            struct row_key key = {TABLE_WAITS, interaction->row->key.entity, NULL, interaction->id,
                                  (int64_t)i};
            bind(sim, make_lane(sim, interaction, journal_add(&sim->journal, key)));
        }
        struct lane *lane = interaction->lanes[i];
        if (!lane)
            continue;
        if (next && gate && gate->channel.mask) {
            /* Each lane gets one bit, so that the lanes wait for the gate but not for one
             * another. */
            struct channel channel = gate->channel;
            channel.mask = count == 1 ? MASK_WHOLE : INT64_C(1) << i % 32;
            lane_set_gate(sim, lane, (struct gate){channel, gate->cause});
        }
        set_next(sim, lane, next);
    }
}

void lanes_drop_steps(struct sim *sim, struct interaction *interaction) {
    drop_copies_steps(sim, interaction);
    for (size_t i = 0; i < interaction->program->lanes.count; i++)
        if (interaction->lanes[i])
            set_next(sim, interaction->lanes[i], 0);
}

void lanes_rebind(struct sim *sim, struct interaction *interaction, size_t role) {
    struct indexes lanes = interaction->program->role_lanes[role];
    for (size_t i = 0; i < lanes.count; i++)
        if (interaction->lanes[lanes.items[i]])
            bind(sim, interaction->lanes[lanes.items[i]]);
}

static bool is_short_of(const struct lane *lane, int64_t position) {
    return lane->fields->step || lane->fields->next != position;
}

/* Moves the lane's steps before `position` to a new lane of an earlier copy. */
static void split(struct sim *sim, struct lane *lane, int64_t position) {
    struct wait_fields fields = *lane->fields;
    struct row_key key = lane->row->key;
    fields.next = fields.next < position ? fields.next : 0;
    fields.copy_ends = position;
    key.index |= emit_number(sim, FIELD_SESSION_TIMERS, sim->counts->timers) << LANE_INDEX_BITS;
    struct row *row = journal_add(&sim->journal, key);
    journal_set_all(&sim->journal, row, &fields);
    lane_adopt(sim, row);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_NEXT, position);
    lane_set_gate(sim, lane, (struct gate){0});
    lane_vacate(sim, lane);
}

void lanes_begin_step(struct sim *sim, struct interaction *interaction, int64_t position) {
    const struct program *program = interaction->program;
    interaction->starting = position;
    if (!program->respawns)
        return;
    struct indexes lanes = lane_step_at(program, position)->lanes;
    for (size_t i = 0; i < lanes.count; i++) {
        const struct respawn *respawn = respawn_spawned_on(program, lanes.items[i]);
        bool unfinished = false;
        for (size_t k = 0; respawn && k < respawn->lanes.count; k++)
            unfinished |= is_short_of(interaction->lanes[respawn->lanes.items[k]], position);
        /* The whole entity's lane is always split, because it identifies the copy. */
        for (size_t k = 0; unfinished && k < respawn->lanes.count; k++) {
            struct lane *lane = interaction->lanes[respawn->lanes.items[k]];
            if (respawn->lanes.items[k] == respawn->whole_lane || is_short_of(lane, position))
                split(sim, lane, position);
        }
    }
}

static void stop_step(struct sim *sim, struct lane *lane) {
    if (lane && lane->fields->step && lane->fields->step <= lane->interaction->program->steps.span)
        step_stop(sim, lane);
}

void lanes_stop_steps(struct sim *sim, struct interaction *interaction) {
    for (size_t i = 0; i < interaction->program->lanes.count; i++)
        stop_step(sim, interaction->lanes[i]);
    if (!interaction->copies)
        return;
    LIST_EACH (copy, &interaction->copies->all, struct loop_copy, in_all) {
        LIST_EACH (own, &copy->lanes, struct copy_lane, in_copy) {
            stop_step(sim, &own->lane);
        }
    }
}

/* Moves the lanes of the step at `position` on to their first steps after `passed`. */
static void move_on(struct sim *sim, struct interaction *interaction, struct indexes lanes,
                    int64_t position, int64_t passed) {
    const struct program *program = interaction->program;
    for (size_t i = 0; i < lanes.count; i++)
        set_next(sim, lane_at(interaction, lanes.items[i], position),
                 lane_next_in(program, lanes.items[i], position > program->steps.span, passed));
    copies_sweep(sim, interaction);
}

void lanes_pass(struct sim *sim, struct interaction *interaction, int64_t position) {
    move_on(sim, interaction, lane_step_at(interaction->program, position)->lanes, position,
            position);
}

void lanes_skip(struct sim *sim, struct interaction *interaction, int64_t position) {
    move_on(sim, interaction, lane_step_at(interaction->program, position)->lanes, position,
            lane_skipped_to(interaction->program, position));
}

bool lanes_are_finished(const struct interaction *interaction) {
    bool has_copies = interaction->copies && interaction->copies->all.first;
    if (interaction->arrivals)
        return arrivals_are_over(interaction->arrivals) && !has_copies;
    /* Search from the back, since lanes tend to finish from the front. */
    for (size_t i = interaction->program->lanes.count; i-- > 0;) {
        const struct lane *lane = interaction->lanes[i];
        if (lane && (lane->fields->next || lane->fields->step))
            return false;
    }
    return !has_copies;
}

void lanes_destroy(struct sim *sim, struct interaction *interaction) {
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        struct lane *lane = interaction->lanes[i];
        if (!lane)
            continue;
        lane_remove(sim, lane);
        pool_free(&sim->pool, lane);
        interaction->lanes[i] = NULL;
    }
    arrivals_release(sim, interaction);
    copies_destroy(sim, interaction);
    interaction->copies = NULL;
    cohort_leave(sim, interaction);
    list_remove(&sim->scheduler.suspects, &interaction->in_suspects);
}

/* Counts the lanes, and also lists them unless `items` is NULL. */
static size_t gather_lanes(const struct interaction *interaction, struct lane **items) {
    size_t count = 0;
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        if (items && interaction->lanes[i])
            items[count] = interaction->lanes[i];
        count += interaction->lanes[i] != NULL;
    }
    if (!interaction->copies)
        return count;
    LIST_EACH (copy, &interaction->copies->all, struct loop_copy, in_all) {
        LIST_EACH (own, &copy->lanes, struct copy_lane, in_copy) {
            if (items)
                items[count] = &own->lane;
            count++;
        }
    }
    return count;
}

struct lane_list lanes_list(struct sim *sim, const struct interaction *interaction) {
    struct lane **items = SCRATCH(sim, struct lane *, gather_lanes(interaction, NULL));
    return (struct lane_list){items, gather_lanes(interaction, items)};
}

static void set_occupant(struct sim *sim, struct lane *lane, int64_t step, int64_t until_us,
                         int64_t op) {
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_STEP, step);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_UNTIL, until_us);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_OP, op);
    changed(sim, lane);
}

void lane_occupy(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op) {
    if (until_us > sim->now_us)
        hook_note_busy(sim, lane->entity);
    set_occupant(sim, lane, lane->fields->next, until_us, op);
    if (lane->entity)
        turn_note_start(sim, lane->entity);
}

void lane_resume(struct sim *sim, struct lane *lane, int64_t until_us, int64_t op) {
    set_occupant(sim, lane, lane->fields->step, until_us, op);
}

void lane_cut_short(struct sim *sim, struct lane *lane, int64_t until_us) {
    set_occupant(sim, lane, lane->fields->step, fixed_min(until_us, lane->fields->until_us), 0);
}

void lane_vacate(struct sim *sim, struct lane *lane) {
    heap_remove(&sim->alarms, &lane->release.node);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_BEGAN, 0);
    journey_set(sim, lane, &(struct journey){0});
    set_occupant(sim, lane, 0, 0, 0);
}

static void release(struct sim *sim, struct alarm *alarm) {
    struct lane *lane = OWNER_OF(alarm, struct lane, release);
    struct interaction *interaction = lane->interaction;
    if (step_resume(sim, lane))
        return;
    lane_vacate(sim, lane);
    copies_sweep(sim, interaction);
    /* End it at once, so that a cancel at this same instant finds it done. */
    if (lanes_are_finished(interaction))
        interaction_end(sim, interaction);
}
