/* Decides who waits, who is served and who gives up. */
#include "content/tags.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim.h"
#include "sim/steps/claim_search.h"
#include "sim/steps/waiter.h"
#include "world/edit.h"

static struct waiter *first_of(const struct queue *queue) {
    return OWNER_OF(queue->waiters.first, struct waiter, in_queue);
}

static struct waiter *behind(const struct waiter *waiter) {
    return OWNER_OF(waiter->in_queue.next, struct waiter, in_queue);
}

static bool is_for_the_whole(const struct queue *queue) {
    return queue->entity && !queue->part && !queue->any;
}

static struct interaction *reserver_of(const struct entity *entity,
                                       const struct interaction *asker) {
    LIST_EACH (queue, &entity->queues, struct queue, in_owner) {
        if (!is_for_the_whole(queue))
            continue;
        const struct waiter *first = first_of(queue);
        bool earlier =
            asker && asker->waiter && asker->waiter->fields->ticket <= first->fields->ticket;
        return earlier || claim_is_by(entity, asker) ? NULL : first->interaction;
    }
    return NULL;
}

const struct interaction *claim_reserver(const struct entity *entity,
                                         const struct interaction *asker) {
    return reserver_of(entity, asker);
}

struct blocker_search {
    const struct interaction *waiting;
    bool (*visit)(void *context, struct interaction *blocker);
    void *context;
    bool has_candidates;
};

static bool visit_holder(void *context, struct interaction *holder) {
    const struct blocker_search *search = context;
    return holder == search->waiting || search->visit(search->context, holder);
}

static bool visit_blockers_of(void *context, struct resolved_role candidate) {
    struct blocker_search *search = context;
    int64_t mask = role_mask(candidate);
    search->has_candidates = true;
    if (claim_holder(candidate.entity, mask, NULL))
        return claim_each_holder(candidate.entity, mask, visit_holder, search);
    struct interaction *reserver = reserver_of(candidate.entity, search->waiting);
    return !reserver || search->visit(search->context, reserver);
}

bool claim_each_blocker(struct sim *sim, const struct interaction *interaction,
                        bool (*visit)(void *context, struct interaction *blocker), void *context) {
    if (!interaction->waiter)
        return false;
    struct step step;
    int64_t starting = interaction->starting;
    struct attempt attempt = waiter_attempt(sim, interaction->waiter, &step);
    claim_each_candidate(&attempt, visit_blockers_of,
                         &(struct blocker_search){interaction, visit, context, false});
    attempt.interaction->starting = starting;
    return true;
}

static bool stop_at_once(void *context, struct interaction *blocker) {
    (void)context;
    (void)blocker;
    return false;
}

/* Returns whether a failed search may yet succeed: another interaction has one of the candidates,
 * or a tag has none so far. Otherwise they are out of reach, or the claimant has them itself. */
static bool is_worth_waiting(const struct attempt *attempt) {
    struct blocker_search search = {.waiting = attempt->interaction, .visit = stop_at_once};
    return !claim_each_candidate(attempt, visit_blockers_of, &search) ||
           (attempt->step->tag && !search.has_candidates);
}

bool claim_join_queue(struct attempt *attempt) {
    if (!is_worth_waiting(attempt) || !line_can_join(attempt))
        return false;
    line_join(attempt->sim, waiter_create(attempt));
    interaction_wake(attempt->sim, attempt->interaction);
    deadlock_suspect(attempt->sim, attempt->interaction);
    return true;
}

static void make_due(struct sim *sim, struct waiter *waiter) {
    if (waiter)
        heap_set(&sim->pool, &sim->queues->due, &waiter->in_due, waiter->fields->ticket, 0);
}

/* The next in the queue inherits a turn that was not taken. */
static void leave(struct sim *sim, struct waiter *waiter, enum outcome outcome,
                  struct resolved_role got) {
    if (waiter->in_due.place)
        make_due(sim, behind(waiter));
    if (!got.entity && is_for_the_whole(waiter->queue) && !waiter->in_queue.previous) {
        queues_note_freed(sim, waiter->queue->entity); /* the parts that were kept for it */
        if (behind(waiter))
            deadlock_suspect(sim, behind(waiter)->interaction);
    }
    waiter_destroy(sim, waiter, outcome, got);
}

void claim_leave_queue(struct sim *sim, struct interaction *interaction) {
    if (interaction->waiter)
        leave(sim, interaction->waiter, (enum outcome)interaction->fields->outcome,
              (struct resolved_role){0});
}

void waiter_give_up(struct sim *sim, struct alarm *alarm) {
    struct waiter *waiter = OWNER_OF(alarm, struct waiter, patience);
    struct step step;
    struct attempt attempt = waiter_attempt(sim, waiter, &step);
    attempt_fail(&attempt, OUTCOME_BUSY, waiter_wish(sim, waiter), "did not become free in time");
    interaction_fail(&attempt);
}

/* ---- Serving */

static bool is_tagged(const struct tag *tag, const struct kind *kind) {
    for (size_t i = 0; i < kind->parts.count; i++)
        if (tag_is_on(tag, kind, &kind->parts.items[i]))
            return true;
    return tag_is_on(tag, kind, NULL);
}

static bool make_holder_due(void *context, struct interaction *holder) {
    make_due(context, holder->waiter);
    deadlock_suspect(context, holder); /* a waiter may now depend on it alone */
    return true;
}

void queues_note_freed(struct sim *sim, struct entity *entity) {
    struct queues *queues = sim->queues;
    if (!queues || !entity_is_alive(entity) || (!entity->queues.first && !queues->for_tags.first))
        return;
    if (!queues->freed.count || queues->freed.items[queues->freed.count - 1] != entity)
        VEC_PUSH(&sim->pool, &queues->freed, entity);
    LIST_EACH (queue, &entity->queues, struct queue, in_owner) {
        make_due(sim, first_of(queue));
    }
    LIST_EACH (queue, &queues->for_tags, struct queue, in_owner) {
        if (is_tagged(queue->tag, entity->kind))
            make_due(sim, first_of(queue));
    }
    /* One that has some of the parts may be able to use what those ahead of it cannot. */
    claim_each_holder(entity, MASK_WHOLE, make_holder_due, sim);
}

static bool suspect(void *context, struct interaction *holder) {
    deadlock_suspect(context, holder);
    return true;
}

void queues_note_removed(struct sim *sim, struct entity *entity) {
    struct queues *queues = sim->queues;
    if (!queues)
        return;
    while (entity->queues.first) {
        const struct queue *queue = OWNER_OF(entity->queues.first, struct queue, in_owner);
        struct waiter *oldest = first_of(queue);
        LIST_EACH (other, &entity->queues, struct queue, in_owner) {
            if (first_of(other)->fields->ticket < oldest->fields->ticket)
                oldest = first_of(other);
        }
        struct attempt attempt = {.sim = sim};
        attempt_fail(&attempt, OUTCOME_CANCELLED, entity->name, "was removed");
        cancel_because(sim, oldest->interaction, attempt.reason);
    }
    /* With one candidate fewer, a waiter may depend only on holders that depend on it. */
    LIST_EACH (queue, &queues->for_tags, struct queue, in_owner) {
        if (is_tagged(queue->tag, entity->kind))
            claim_each_blocker(sim, first_of(queue)->interaction, suspect, sim);
    }
    for (size_t i = queues->freed.count; i-- > 0;)
        if (queues->freed.items[i] == entity)
            queues->freed.items[i] = queues->freed.items[--queues->freed.count];
}

static bool could_take_what_is_freed(const struct attempt *attempt) {
    const struct queues *queues = attempt->sim->queues;
    for (size_t i = 0; i < queues->freed.count; i++)
        if (claim_search_could_take(attempt->sim, attempt->interaction, attempt->step,
                                    queues->freed.items[i]) &&
            !reserver_of(queues->freed.items[i], attempt->interaction))
            return true;
    return false;
}

static bool is_held(void *context, struct resolved_role candidate) {
    return claim_holder(candidate.entity, role_mask(candidate), NULL) ||
           reserver_of(candidate.entity, context);
}

/* Those behind a waiter are tried only if it is served, or cannot reach something that is free. So
 * the length of a queue does not matter. With `anything`, more may be free than is in `freed`. */
static void try_to_serve(struct sim *sim, struct waiter *waiter, bool anything) {
    struct interaction *interaction = waiter->interaction;
    struct step step;
    struct attempt attempt = waiter_attempt(sim, waiter, &step);
    struct resolved_role got;
    if (!anything && !could_take_what_is_freed(&attempt))
        return;
    if (claim_search(&attempt, &got)) {
        make_due(sim, behind(waiter));
        leave(sim, waiter, OUTCOME_DONE, got);
        claim_take(&attempt, got);
        lanes_pass(sim, interaction, interaction->starting);
        return;
    }
    if (!anything || !claim_each_candidate(&attempt, is_held, interaction))
        make_due(sim, behind(waiter));
    if (!is_worth_waiting(&attempt))
        interaction_fail(&attempt);
}

void queues_review(struct sim *sim) {
    if (!sim->queues)
        return;
    sim->queues->opened = true;
    LIST_EACH (row, &sim->journal.rows[TABLE_WAITERS], struct row, in_table) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        make_due(sim, interaction->waiter);
        line_review(sim, interaction->waiter);
    }
}

static void heed_edits(struct sim *sim) {
    static const struct rectangle everywhere = {{-POINT_LIMIT_MM, POINT_LIMIT_MM},
                                                {-POINT_LIMIT_MM, POINT_LIMIT_MM}};
    struct queues *queues = sim->queues;
    bool opens = false;
    while (queues->edit < world_last_edit(sim->world)) {
        const struct world_edit *edit = world_edit(sim->world, ++queues->edit);
        if (edit && !(edit->blocks & BLOCKS_WALKERS))
            continue;
        opens |= !edit || (edit->kind != EDIT_ADDS && edit->kind != EDIT_LOCKS);
        lines_meet_edit(sim, edit ? edit->area : everywhere);
    }
    if (!opens)
        return;
    queues->opened = true;
    LIST_EACH (queue, &queues->for_choices, struct queue, in_choices) {
        make_due(sim, first_of(queue));
    }
}

static bool serve_next(struct sim *sim) {
    struct queues *queues = sim->queues;
    struct waiter *waiter = OWNER_OF(heap_pop(&queues->due, INT64_MAX), struct waiter, in_due);
    if (waiter) {
        try_to_serve(sim, waiter, queues->opened);
    } else {
        queues->freed.count = 0;
        queues->opened = false;
    }
    return waiter != NULL;
}

void queues_settle(struct sim *sim) {
    heed_edits(sim);
    while (serve_next(sim) || lines_place_next(sim))
        arena_reset(&sim->scratch);
}
