/* Finds steps by position, keeps each entity's lists of lanes, and tests whether a step may
 * start. */
#include "sim/schedule/lane.h"

#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/journey.h"

/* Greater than the alarm id of any other lane. */
#define COPY_ALARMS (INT64_C(1) << 59)

/* Returns the index of the step whose unrolled range covers `offset`, or else the last step's. */
static size_t step_covering(const struct block *block, int64_t offset) {
    size_t low = 0;
    for (size_t high = block->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(block->steps[middle].position > offset ? &high : &low) = middle;
    }
    return low;
}

/* Returns the step at a position. If it is in a loop, sets `loop_end` to the innermost loop's last
 * position. */
static const struct step *find_step(const struct program *program, int64_t position,
                                    int64_t *loop_end) {
    bool cancelled = position > program->steps.span;
    const struct block *block = cancelled ? &program->on_cancel : &program->steps;
    int64_t offset = position - 1 - (cancelled ? program->steps.span : 0);
    for (;;) {
        const struct step *step = &block->steps[step_covering(block, offset)];
        if (step->kind != STEP_REPEAT)
            return step;
        block = &step->body;
        *loop_end = position - (offset - step->position) + step->times * block->span - 1;
        offset = (offset - step->position) % block->span;
    }
}

const struct step *lane_step_at(const struct program *program, int64_t position) {
    int64_t loop_end = 0;
    return find_step(program, position, &loop_end);
}

/* Returns the first unrolled offset at or after `from` whose step uses the lane, or -1. */
static int64_t next_in_block(const struct block *block, size_t lane, int64_t from) {
    for (size_t i = step_covering(block, from); from < block->span && i < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (!indexes_have(step->lanes, lane) || (step->aside && from <= step->position))
            continue;
        if (step->kind != STEP_REPEAT)
            return step->position;
        int64_t into = fixed_max(from - step->position, 0);
        int64_t lap = into / step->body.span;
        int64_t found = next_in_block(&step->body, lane, into % step->body.span);
        if (found < 0 && ++lap < step->times)
            found = next_in_block(&step->body, lane, 0);
        if (found >= 0)
            return step->position + lap * step->body.span + found;
    }
    return -1;
}

/* Returns the lane's first position after `passed`, in `steps` or `on_cancel`, or 0. */
static int64_t next_after(const struct program *program, size_t lane, bool cancelled,
                          int64_t passed) {
    int64_t before = cancelled ? program->steps.span : 0;
    int64_t found = next_in_block(cancelled ? &program->on_cancel : &program->steps, lane,
                                  fixed_max(passed - before, 0));
    return found < 0 ? 0 : before + found + 1;
}

int64_t lane_next_after(const struct program *program, size_t index, int64_t position) {
    return next_after(program, index, position > program->steps.span, position);
}

struct lane *lane_at(const struct interaction *interaction, size_t index, int64_t position) {
    const struct loop_copy *copy =
        interaction->copies
            ? copy_at(interaction, respawn_of_lane(interaction->program, index), position)
            : NULL;
    struct lane *lane = copy ? copy_lane(copy, index) : NULL;
    return lane ? lane : interaction->lanes[index];
}

static void wake(struct sim *sim, struct lane *lane) {
    if (lane->copy)
        copy_wake(sim, lane);
    interaction_wake(sim, lane->interaction);
}

void lanes_wake(struct sim *sim, struct entity *entity) {
    int64_t taken = 0; /* the parts wanted by interactions ahead of the current one */
    int64_t wanted = 0;
    const struct interaction *last = NULL;
    LIST_EACH (lane, &entity->queued, struct lane, in_queued) {
        if (lane->interaction != last)
            taken = wanted;
        if (taken == MASK_WHOLE)
            break;
        if (!(lane->fields->mask & taken))
            wake(sim, lane);
        wanted |= lane->fields->mask;
        last = lane->interaction;
    }
    LIST_EACH (lane, &entity->interleaving, struct lane, in_interleaving) {
        wake(sim, lane);
    }
    if (entity->row && (entity->fields->does.name || entity->fields->entered_at.set ||
                        entity->kind->needs.count || hook_is_wanted(sim, HOOK_IDLE)))
        heap_set(&sim->pool, &sim->idle, &entity->idle, entity->order, 0);
}

static void unlink_lane(struct lane *lane) {
    if (!lane->entity)
        return;
    list_remove(&lane->entity->lanes, &lane->in_lanes);
    list_remove(&lane->entity->queued, &lane->in_queued);
    list_remove(&lane->entity->busy, &lane->in_busy);
    list_remove(&lane->entity->interleaving, &lane->in_interleaving);
}

static void enqueue(struct lane *lane) {
    struct list *queued = &lane->entity->queued;
    struct link *before = NULL;
    for (struct link *link = queued->last;
         link && OWNER_OF(link, struct lane, in_queued)->interaction->id > lane->interaction->id;
         link = link->previous)
        before = link;
    list_insert(queued, before, &lane->in_queued);
}

static void release(struct sim *sim, struct alarm *alarm);

/* Updates the entity's lists and the lane's alarm to match the lane's fields. */
static void index_lane(struct sim *sim, struct lane *lane) {
    struct entity *entity = lane->entity;
    lane->release.fire = release;
    if (lane->fields->step)
        alarm_set(sim, &lane->release, lane->fields->until_us, ALARM_RELEASE,
                  (lane->copy ? COPY_ALARMS : lane->interaction->id << LANE_INDEX_BITS) |
                      lane->row->key.index);
    if (lane->copy)
        copy_wake(sim, lane);
    if (!entity)
        return;
    entity->least_priority = fixed_min(entity->least_priority, lane->interaction->fields->priority);
    if (!list_has(&entity->lanes, &lane->in_lanes))
        list_append(&entity->lanes, &lane->in_lanes);
    if (!lane->fields->next)
        list_remove(&entity->queued, &lane->in_queued);
    else if (!list_has(&entity->queued, &lane->in_queued))
        enqueue(lane);
    list_remove(&entity->interleaving, &lane->in_interleaving);
    if (lane->fields->next && interleaves(lane->interaction))
        list_append(&entity->interleaving, &lane->in_interleaving);
    list_remove(&entity->busy, &lane->in_busy);
    if (lane->fields->step)
        list_append(&entity->busy, &lane->in_busy);
}

static void changed(struct sim *sim, struct lane *lane) {
    index_lane(sim, lane);
    interaction_wake(sim, lane->interaction);
    if (lane->entity && !lane->fields->step)
        lanes_wake(sim, lane->entity);
}

static struct lane *make_lane(struct sim *sim, struct interaction *interaction, struct row *row) {
    struct lane *lane = POOL_NEW(&sim->pool, struct lane);
    *lane = (struct lane){.row = row, .fields = row->fields, .interaction = interaction};
    interaction->lanes[row->key.index] = lane;
    return lane;
}

void lane_adopt(struct sim *sim, struct row *row) {
    struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
    const struct wait_fields *fields = row->fields;
    struct lane *lane = (fields->copy_ends ? copy_add_lane : make_lane)(sim, interaction, row);
    lane->entity = entity_named(sim, lane->fields->entity);
    index_lane(sim, lane);
}

void lane_remove(struct sim *sim, struct lane *lane) {
    unlink_lane(lane);
    journal_remove(&sim->journal, lane->row);
}

static void bind(struct sim *sim, struct lane *lane) {
    const struct ref *ref = &lane->interaction->program->lanes.items[lane->row->key.index];
    struct resolved_role role = role_of(sim, lane->interaction, ref);
    struct entity *former = lane->entity;
    unlink_lane(lane);
    lane->entity = role.entity;
    if (role.entity)
        steer_yield(sim, role.entity);
    journal_set_text(&sim->journal, lane->row, FIELD_WAIT_ENTITY,
                     role.entity ? role.entity->name : NULL);
    journal_set_int(&sim->journal, lane->row, FIELD_WAIT_MASK, role.entity ? role_mask(role) : 0);
    index_lane(sim, lane);
    if (former)
        lanes_wake(sim, former);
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
        int64_t next = next_after(interaction->program, i, to_on_cancel, 0);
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
    for (size_t i = 0; i < interaction->program->lanes.count; i++) {
        const struct ref *ref = &interaction->program->lanes.items[i];
        if (interaction->lanes[i] && ref->kind == REF_ROLE && ref->role == role)
            bind(sim, interaction->lanes[i]);
    }
}

/* Returns whether the lane's step must wait for the other lane's, whose interaction is no newer.
 * Nothing interleaves with a cutscene, or with `on_cancel`. */
static bool is_behind(const struct lane *lane, const struct lane *other) {
    const struct interaction *ahead = other->interaction;
    if (ahead == lane->interaction)
        return other->fields->next < lane->fields->next;
    return !interleaves(lane->interaction) || ahead->program->marks || ahead->fields->outcome;
}

static bool claims_allow(const struct interaction *interaction, int64_t position) {
    struct maybe_int index = interaction->program->claims_lane;
    const struct lane *claims = index.set ? interaction->lanes[index.value] : NULL;
    if (!claims || !claims->fields->next || position < claims->fields->next)
        return true;
    return position == claims->fields->next && claim_may_start(interaction, position);
}

static bool is_next_on(const struct lane *lane, int64_t position) {
    return !lane->fields->step && lane->fields->next == position;
}

const struct lane *lane_occupant(const struct lane *lane) {
    LIST_EACH (other, &lane->entity->busy, struct lane, in_busy) {
        if (other->fields->mask & lane->fields->mask)
            return other;
    }
    return NULL;
}

static bool is_first_in_line(const struct lane *lane) {
    LIST_EACH (other, &lane->entity->queued, struct lane, in_queued) {
        if (other->interaction->id > lane->interaction->id)
            break;
        if ((other->fields->mask & lane->fields->mask) && is_behind(lane, other))
            return false;
    }
    return true;
}

/* A role that has yet to be spawned may have no entity, and so no queue to order its lanes. */
static bool is_before_its_spawn(const struct lane *lane) {
    const struct interaction *interaction = lane->interaction;
    const struct refs refs = interaction->program->lanes;
    const struct ref *own = &refs.items[lane_index(lane)];
    if (own->kind != REF_ROLE || own->role < interaction->program->declared_roles)
        return false;
    for (size_t i = 0; i < refs.count; i++) {
        const struct lane *other = interaction->lanes[i];
        if (other && refs.items[i].kind == REF_ROLE && refs.items[i].role == own->role &&
            other->fields->next && other->fields->next < lane->fields->next)
            return true;
    }
    return false;
}

static bool is_free_for(const struct lane *lane, int64_t position) {
    const struct entity *entity = lane->entity;
    if (!is_next_on(lane, position))
        return false;
    if (!entity)
        return !is_before_its_spawn(lane);
    return !(entity->row && entity->fields->held) && !lane_occupant(lane) && is_first_in_line(lane);
}

bool lane_awaits_others(const struct lane *waiting) {
    const struct interaction *interaction = waiting->interaction;
    int64_t position = waiting->fields->next;
    const struct step *step = lane_step_at(interaction->program, position);
    bool awaits = false;
    bool first = true;
    for (size_t i = 0; i < step->lanes.count; i++) {
        if (indexes_have(step->renews, step->lanes.items[i]))
            continue;
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        const struct lane *occupant = lane->entity ? lane_occupant(lane) : NULL;
        if (!is_next_on(lane, position) || (occupant && occupant->interaction == interaction))
            return false;
        awaits |= occupant != NULL;
    }
    for (size_t i = 0; i < step->lanes.count && awaits && first; i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        first = !lane->entity || indexes_have(step->renews, step->lanes.items[i]) ||
                is_first_in_line(lane);
    }
    return awaits && first && claims_allow(interaction, position);
}

static bool can_start(const struct interaction *interaction, const struct step *step,
                      int64_t position) {
    for (size_t i = 0; i < step->lanes.count; i++)
        if (!indexes_have(step->renews, step->lanes.items[i]) &&
            !is_free_for(lane_at(interaction, step->lanes.items[i], position), position))
            return false;
    /* Jumping back reuses positions, so earlier copies must have finished with them. */
    return !(step->skips < 0 && copies_remain(interaction, step)) &&
           claims_allow(interaction, position);
}

/* Returns the earliest copy's step that can start, or 0. A step that cannot start is not tried
 * again until its lane is woken, so waiting copies cost nothing. */
static int64_t copies_ready(const struct interaction *interaction) {
    for (struct copies *copies = interaction->copies; copies && copies->candidates.entries.count;) {
        int64_t position = heap_least_key(&copies->candidates);
        if (can_start(interaction, lane_step_at(interaction->program, position), position))
            return position;
        heap_pop(&copies->candidates, position);
    }
    return 0;
}

int64_t lanes_ready(const struct interaction *interaction) {
    const struct program *program = interaction->program;
    int64_t earliest = copies_ready(interaction);
    for (size_t i = 0; i < program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        int64_t position = lane && !lane->fields->step ? lane->fields->next : 0;
        if (!position || (earliest && position >= earliest))
            continue;
        /* Try each step only from its first lane, unless that lane may be a copy's. */
        const struct step *step = lane_step_at(program, position);
        if ((step->lanes.items[0] == i || respawn_of_lane(program, step->lanes.items[0])) &&
            can_start(interaction, step, position))
            earliest = position;
    }
    return earliest;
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
                 next_after(program, lanes.items[i], position > program->steps.span, passed));
    copies_sweep(sim, interaction);
}

void lanes_pass(struct sim *sim, struct interaction *interaction, int64_t position) {
    move_on(sim, interaction, lane_step_at(interaction->program, position)->lanes, position,
            position);
}

void lanes_skip(struct sim *sim, struct interaction *interaction, int64_t position) {
    int64_t loop_end = 0;
    const struct step *step = find_step(interaction->program, position, &loop_end);
    move_on(sim, interaction, step->lanes, position,
            (step->leaves_loop ? loop_end : position) + step->skips);
}

bool lanes_are_finished(const struct interaction *interaction) {
    /* Search from the back, since lanes tend to finish from the front. */
    for (size_t i = interaction->program->lanes.count; i-- > 0;) {
        const struct lane *lane = interaction->lanes[i];
        if (lane && (lane->fields->next || lane->fields->step))
            return false;
    }
    return !interaction->copies || !interaction->copies->all.first;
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
    copies_destroy(sim, interaction);
    interaction->copies = NULL;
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
