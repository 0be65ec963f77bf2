/* Takes late roles, and keeps what that pre-empts in step with the taker on screen. */
#include "sim/schedule/late.h"

#include "content/late.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"
#include "sim/steps/follow.h"

/* How many of a `take` operation's temporary channels are for its victims. One more is its own. */
enum { VICTIM_SLOTS = 64 };

static struct gate gate_at(int64_t op, size_t slot) {
    return (struct gate){{.op = op, .slot = (int64_t)slot + 1, .mask = MASK_WHOLE}, op};
}

/* Emits an operation that starts when the step's other roles are ready on screen, as when a guard
 * is shown arriving. Returns its id. Call it before taking the lanes, which it must not wait for.
 */
static int64_t emit_take(struct attempt *attempt, struct lane_list lanes, size_t victims) {
    struct sim *sim = attempt->sim;
    size_t own = victims < VICTIM_SLOTS ? victims : VICTIM_SLOTS;
    struct channel *channels = SCRATCH(sim, struct channel, own + 1);
    for (size_t i = 0; i <= own; i++)
        channels[i] = gate_at(emit_next_op(sim), i).channel;
    struct op op = {.kind = OP_TAKE, .source = lanes.items[0]->expected->name};
    attempt_address(attempt, &op, (struct channels){channels, own + 1});
    emit_op(sim, &op);
    /* The operation has used up the lanes' gates. Each gets a bit of a new one. */
    struct gate gate = gate_at(op.id, own);
    for (size_t i = 0; i < lanes.count; i++) {
        gate.channel.mask = INT64_C(1) << i % 32;
        lane_set_gate(sim, lanes.items[i], gate);
    }
    return op.id;
}

/* A last clip that is cut with no branch point has freed its role on screen already. So the `stop`
 * can take that channel, which keeps the role's next motion from replacing the clip too soon. */
struct channels late_stop_channels(struct sim *sim, const struct lane *lane, int64_t position,
                                   struct endings endings) {
    const struct step *step = lane_step_at(lane->interaction->program, position);
    struct channel *channels = SCRATCH(sim, struct channel, endings.count + 1);
    size_t count = 1;
    channels[0] = sim->scheduler.stop_gate;
    for (const struct ending *ending = endings.items; endings.count--; ending++) {
        if (ending->moves_to.set)
            return (struct channels){0}; /* root motion would overshoot, and jump back */
        const struct controller *clip = &step->controllers.items[ending->controller];
        const struct track *track = &step->tracks.items[clip->track];
        const struct lane *playing = lane_at(lane->interaction, track->lane, position);
        bool frees = ending->clip_us.set && !clip->branches_us.count &&
                     !playing->fields->clips.count &&
                     (size_t)ending->controller + 1 == track->first + track->count;
        /* Another track on the same entity might hold the `stop` back. */
        bool alone = true;
        LINEUP_EACH_OF (other, playing->entity, lane->interaction) {
            alone &= other == playing || other->fields->step != position;
        }
        if (frees && alone)
            channels[count++] =
                (struct channel){.entity = playing->entity->name, .mask = playing->fields->mask};
    }
    return (struct channels){channels, count};
}

/* Returns false if the interaction is dropped, because a role is busy. */
static bool find_victims(const struct attempt *attempt, struct lane_list lanes,
                         struct interaction_list *victims) {
    for (size_t i = 0; i < lanes.count; i++) {
        LINEUP_EACH_OF (lane, lanes.items[i]->expected, attempt->interaction) {
            if (lane->fields->next && cancel_drop_if_busy(attempt->sim, lane, attempt->step))
                return false;
            if (lane->fields->next)
                cancel_find_victims(attempt->sim, lane, victims);
        }
    }
    interaction_list_sort(victims);
    return true;
}

/* `lanes` are not taken yet. The attempt's step is the one that needs them, or NULL. */
static void take(struct attempt *attempt, struct lane_list lanes) {
    struct sim *sim = attempt->sim;
    struct interaction_list victims = {0};
    if (!find_victims(attempt, lanes, &victims)) {
        pool_free(&sim->pool, victims.items);
        return;
    }
    struct gate gate = {lanes.items[0]->fields->gate, lanes.items[0]->fields->cause};
    int64_t op = victims.count && attempt->step ? emit_take(attempt, lanes, victims.count) : 0;
    struct ticket ticket = {sim->counts->interactions,
                            emit_number(sim, FIELD_SESSION_TIMERS, sim->counts->timers)};
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->expected)
            lanes_give_ticket(sim, attempt->interaction, lanes.items[i]->expected, ticket);
    for (size_t i = 0; i < victims.count; i++) {
        if (op) {
            gate = gate_at(op, i % VICTIM_SLOTS);
            sim->scheduler.stop_gate = gate.channel;
        }
        cancel_preempt(sim, attempt->interaction, victims.items[i], &gate);
    }
    sim->scheduler.stop_gate = (struct channel){0};
    pool_free(&sim->pool, victims.items);
}

/* Takes the roles that waited for queued claims that have now been made, or skipped. */
static void take_after_claims(struct sim *sim, struct interaction *interaction) {
    const struct program *program = interaction->program;
    if (!program->claims_lane.set || interaction->fields->outcome)
        return;
    const struct lane *claims = interaction->lanes[program->claims_lane.value];
    int64_t unmade = claims && claims->fields->next ? claims->fields->next : INT64_MAX;
    struct lane_list lanes = {SCRATCH(sim, struct lane *, program->lanes.count), 0};
    for (size_t i = 0; i < program->lanes.count; i++) {
        struct lane *lane = interaction->lanes[i];
        int64_t claim = program->lateness->lanes[i].claim;
        if (claim && claim < unmade && lane && lane->expected && lane->fields->next)
            lanes.items[lanes.count++] = lane;
    }
    if (lanes.count)
        take(&(struct attempt){.sim = sim, .interaction = interaction}, lanes);
}

static bool names_untaken(const struct interaction *interaction, const struct step *step) {
    for (size_t i = 0; i < step->named.count; i++)
        if (interaction->lanes[step->named.items[i]]->expected)
            return true;
    return false;
}

bool late_take_for_step(struct sim *sim, struct interaction *interaction, int64_t position) {
    if (!sim->scheduler.may_deadlock || interaction->fields->outcome)
        return false;
    const struct step *step = lane_step_at(interaction->program, position);
    if (!names_untaken(interaction, step))
        return false;
    interaction->starting = position;
    /* A test names only its `after`, which it must wait for whatever its result. */
    if (step->kind != STEP_IF &&
        !condition_holds(sim, step->condition, role_bindings(sim, interaction)))
        return false;
    struct lane_list lanes = {SCRATCH(sim, struct lane *, step->named.count), 0};
    for (size_t i = 0; i < step->named.count; i++)
        if (interaction->lanes[step->named.items[i]]->expected)
            lanes.items[lanes.count++] = interaction->lanes[step->named.items[i]];
    take(&(struct attempt){.sim = sim, .interaction = interaction, .step = step}, lanes);
    return true;
}

void late_look(struct sim *sim, struct interaction *interaction) {
    heap_set(&sim->pool, &sim->ready, &interaction->ready, interaction->id, 0);
    take_after_claims(sim, interaction);
    cohorts_refresh(sim);
    int64_t position = lanes_ready(interaction);
    if (position && !follow_must_reopen(sim, interaction, position) &&
        !turn_is_kept(interaction, lane_step_at(interaction->program, position)))
        late_take_for_step(sim, interaction, position);
}

bool late_allows(struct attempt *attempt) {
    const struct step *step = attempt->step;
    if (!attempt->interaction->fields->outcome || !step_takes_time(step))
        return true;
    for (size_t i = 0; i < step->named.count; i++) {
        const struct entity *expected = attempt_lane(attempt, step->named.items[i])->expected;
        if (expected)
            return attempt_fail(attempt, OUTCOME_CANCELLED, expected->name,
                                "is a late role that was never taken");
    }
    return true;
}

static bool is_ready_but_for(const struct sim *sim, const struct lane *follower, int64_t position) {
    const struct interaction *interaction = follower->interaction;
    const struct step *step = lane_step_at(interaction->program, position);
    for (size_t i = 0; i < step->lanes.count; i++) {
        if (indexes_have(step->renews, step->lanes.items[i]))
            continue;
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        bool arrived = lane == follower || follow_has_caught_up(sim, lane);
        if (arrived ? lane->fields->next != position || !lane_is_first(lane)
                    : !lane_is_free_for(lane, position))
            return false;
    }
    return lanes_claims_allow(interaction, position);
}

bool lane_take_on_arrival(struct sim *sim, struct lane *follower, struct lane *target) {
    int64_t position = target->fields->next;
    if (target->expected && position && position == follower->fields->next &&
        is_ready_but_for(sim, follower, position))
        late_take_for_step(sim, target->interaction, position);
    return !target->interaction->fields->outcome && !lane_is_clear(target);
}
