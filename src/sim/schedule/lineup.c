/* Keeps each entity's indexes of its lanes, and wakes those at the front. */
#include "sim/schedule/lineup.h"

#include "sim/nearest/vacancies.h"
#include "sim/schedule/cohort.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/timer.h"
#include "sim/steps/follow.h"

/* In `waiting` and `firm`, a key is {line, ticket}. A line is twice the mask, plus 1 for those in
 * `waiting` that interleave. */
static struct tree_key key_in(int64_t line, struct ticket ticket) {
    return (struct tree_key){line, ticket.behind, ticket.serial};
}

static int64_t mask_of(const struct tree_node *node) {
    return node->key.major / 2;
}

static struct ticket ticket_of(const struct tree_node *node) {
    return (struct ticket){node->key.middle, node->key.minor};
}

static bool is_ahead(struct ticket a, struct ticket b) {
    return a.behind != b.behind ? a.behind < b.behind : a.serial < b.serial;
}

static const struct ticket before_all = {INT64_MIN, 0};
static const struct ticket after_all = {INT64_MAX, 0};

static struct tree_node *next_head(const struct tree *tree, const struct tree_node *head) {
    return tree_from(tree, key_in(head->key.major + 1, before_all));
}

static struct tree_node *next_in_line(const struct tree_node *node) {
    struct tree_node *next = tree_next(node);
    return next && next->key.major == node->key.major ? next : NULL;
}

static bool is_at_head(const struct tree *tree, const struct tree_node *node) {
    return tree_node_is_placed(node) &&
           !is_ahead(ticket_of(tree_from(tree, key_in(node->key.major, before_all))),
                     ticket_of(node));
}

static struct lane *waiting_lane(const struct tree_node *node) {
    return OWNER_OF(node, struct lane, waiting);
}

struct lane *lineup_first_of(const struct entity *entity, const struct interaction *interaction) {
    const struct tree_node *node =
        tree_from(&entity->lineup.by_interaction, (struct tree_key){interaction->id, 0, 0});
    return node && node->key.major == interaction->id ? OWNER_OF(node, struct lane, by_interaction)
                                                      : NULL;
}

struct lane *lineup_next_of(const struct lane *lane) {
    return OWNER_OF(next_in_line(&lane->by_interaction), struct lane, by_interaction);
}

struct lane *lineup_next_blocker(const struct lane *lane, const struct lane *after) {
    bool firm = interleaves(lane->interaction);
    const struct tree *tree = firm ? &lane->entity->lineup.firm : &lane->entity->lineup.waiting;
    const struct tree_node *head =
        after ? next_head(tree, firm ? &after->firm : &after->waiting) : tree_first(tree);
    while (head &&
           !((mask_of(head) & lane->fields->mask) && is_ahead(ticket_of(head), lane_ticket(lane))))
        head = next_head(tree, head);
    return firm ? OWNER_OF(head, struct lane, firm) : waiting_lane(head);
}

bool lineup_may_block(const struct lane *lane) {
    const struct entity *entity = lane->entity;
    return entity->queued.first != entity->queued.last &&
           (is_at_head(&entity->lineup.waiting, &lane->waiting) ||
            is_at_head(&entity->lineup.firm, &lane->firm));
}

/* ---- Changes */

/* A restore wakes nobody, because the session that was saved did not. */
static void reconsider(struct sim *sim, struct interaction *interaction) {
    cohort_note(sim, interaction);
    if (sim->tick)
        interaction_wake(sim, interaction);
}

/* Call when a firm lane has arrived, or is about to leave. It matters only to the interleavers
 * between it and the next firm lane of its line. */
static void note_firm(struct sim *sim, const struct lane *lane) {
    const struct lineup *lineup = &lane->entity->lineup;
    if (!lineup->interleavers || !is_at_head(&lineup->firm, &lane->firm))
        return;
    const struct tree_node *next = next_in_line(&lane->firm);
    struct ticket last = next ? ticket_of(next) : after_all;
    const struct tree_node *head = tree_first(&lineup->waiting);
    for (; head; head = next_head(&lineup->waiting, head)) {
        int64_t line = head->key.major;
        if (line % 2 == 0 || !(mask_of(head) & mask_of(&lane->firm)))
            continue;
        const struct tree_node *node =
            tree_from(&lineup->waiting, key_in(line, ticket_of(&lane->firm)));
        for (; node && node->key.major == line && !is_ahead(last, ticket_of(node));
             node = tree_next(node))
            reconsider(sim, waiting_lane(node)->interaction);
    }
}

static void set_firm(struct sim *sim, struct lane *lane, bool firm) {
    struct tree *tree = &lane->entity->lineup.firm;
    struct tree_key key = key_in(2 * lane->fields->mask, lane_ticket(lane));
    bool was_firm = tree_node_is_placed(&lane->firm);
    bool moves = tree_key_is_before(key, lane->firm.key) || tree_key_is_before(lane->firm.key, key);
    if (was_firm && (!firm || moves)) {
        note_firm(sim, lane);
        tree_remove(tree, &lane->firm);
    }
    if (firm && (!was_firm || moves)) {
        tree_set(tree, &lane->firm, key);
        note_firm(sim, lane);
    }
}

/* Returns whether the link was added or removed. */
static bool set_listed(struct list *list, struct link *link, bool listed) {
    if (list_has(list, link) == listed)
        return false;
    (listed ? list_append : list_remove)(list, link);
    return true;
}

static void set_interleaving(struct sim *sim, struct lane *lane, bool listed) {
    struct entity *entity = lane->entity;
    bool was_crowded = lineup_is_crowded(entity);
    if (!set_listed(&entity->interleaving, &lane->in_interleaving, listed))
        return;
    entity->lineup.interleavers += listed ? 1 : (size_t)-1;
    if (lineup_is_crowded(entity) == was_crowded)
        return;
    sim->scheduler.crowds += listed ? 1 : (size_t)-1;
    /* A new crowd has no cohorts through which to be woken yet. */
    LIST_EACH (other, &entity->interleaving, struct lane, in_interleaving) {
        (listed ? reconsider : cohort_note)(sim, other->interaction);
    }
}

static void set_waiting(struct sim *sim, struct lane *lane, bool waits) {
    struct entity *entity = lane->entity;
    const struct interaction *interaction = lane->interaction;
    set_listed(&entity->queued, &lane->in_queued, waits);
    if (waits)
        tree_set(&entity->lineup.waiting, &lane->waiting,
                 key_in(2 * lane->fields->mask + interleaves(interaction), lane_ticket(lane)));
    else
        tree_remove(&entity->lineup.waiting, &lane->waiting);
    set_interleaving(sim, lane, waits && interleaves(interaction));
    set_firm(sim, lane, waits && (interaction->program->marks || interaction->fields->outcome));
    /* A cohort's key says whether the entities that are not crowded are free. */
    if (!sim->scheduler.crowds || lineup_is_crowded(entity))
        return;
    LIST_EACH (other, &entity->interleaving, struct lane, in_interleaving) {
        cohort_note(sim, other->interaction);
    }
}

void lineup_update(struct sim *sim, struct lane *lane) {
    struct entity *entity = lane->entity;
    struct interaction *interaction = lane->interaction;
    if (lane_player(lane))
        tree_set(&lane_player(lane)->lineup.by_interaction, &lane->by_interaction,
                 (struct tree_key){interaction->id, 0, lane->row->key.index});
    if (entity) {
        if (set_listed(&entity->lanes, &lane->in_lanes, true))
            tree_set(&entity->lineup.by_priority, &lane->by_priority,
                     (struct tree_key){interaction->fields->priority, 0, 0});
        list_remove(&entity->busy, &lane->in_busy);
        set_listed(&entity->busy, &lane->in_busy, lane->fields->step);
        set_waiting(sim, lane, lane->fields->next);
        vacancies_note(sim, entity);
    }
    cohort_note(sim, interaction);
}

void lineup_remove(struct sim *sim, struct lane *lane) {
    struct entity *entity = lane->entity;
    if (lane_player(lane))
        tree_remove(&lane_player(lane)->lineup.by_interaction, &lane->by_interaction);
    if (!entity)
        return;
    list_remove(&entity->lanes, &lane->in_lanes);
    list_remove(&entity->busy, &lane->in_busy);
    tree_remove(&entity->lineup.by_priority, &lane->by_priority);
    set_waiting(sim, lane, false);
    vacancies_note(sim, entity);
}

/* ---- Waking */

/* Returns the ticket of the first interaction that wants the whole entity. */
static struct ticket first_whole(const struct tree *waiting) {
    struct ticket first = after_all;
    const struct tree_node *head = tree_from(waiting, key_in(2 * (int64_t)MASK_WHOLE, before_all));
    for (; head; head = next_head(waiting, head))
        first = is_ahead(ticket_of(head), first) ? ticket_of(head) : first;
    return first;
}

void lineup_visit_front(const struct entity *entity, bool up_to_whole, lane_visitor *visit,
                        void *context) {
    const struct tree *waiting = &entity->lineup.waiting;
    struct ticket last = up_to_whole ? first_whole(waiting) : after_all;
    for (const struct tree_node *head = tree_first(waiting); head;
         head = next_head(waiting, head)) {
        const struct tree_node *node = head->key.major % 2 ? NULL : head;
        for (int i = 0; node && i <= LINEUP_CROWD && !is_ahead(last, ticket_of(node)); i++) {
            visit(context, waiting_lane(node));
            node = next_in_line(node);
        }
    }
}

void lineup_wake_lane(struct sim *sim, struct lane *lane) {
    if (lane->copy)
        copy_wake(sim, lane);
    interaction_wake(sim, lane->interaction);
}

/* Those behind a head wait for it, so only a head can have become ready, or have closed a cycle. */
static void wake_heads(struct sim *sim, const struct lineup *lineup) {
    const struct tree *waiting = &lineup->waiting;
    struct ticket last = first_whole(waiting);
    for (const struct tree_node *head = tree_first(waiting); head;
         head = next_head(waiting, head)) {
        deadlock_suspect(sim, waiting_lane(head)->interaction);
        const struct tree_node *node = is_ahead(last, ticket_of(head)) ? NULL : head;
        for (; node && !is_ahead(ticket_of(head), ticket_of(node)); node = next_in_line(node))
            lineup_wake_lane(sim, waiting_lane(node));
    }
    const struct tree *firm = &lineup->firm;
    for (const struct tree_node *head = tree_first(firm); head; head = next_head(firm, head))
        deadlock_suspect(sim, OWNER_OF(head, struct lane, firm)->interaction);
}

void lanes_wake(struct sim *sim, struct entity *entity) {
    follow_wake(sim, entity);
    if (entity->queued.first)
        wake_heads(sim, &entity->lineup);
    /* During a resync, each interleaver must be told to give up the roles that it had reserved. */
    if (lineup_is_crowded(entity) && !(entity->row && entity->fields->held)) {
        cohorts_wake(sim, entity, false);
    } else {
        LIST_EACH (lane, &entity->interleaving, struct lane, in_interleaving) {
            lineup_wake_lane(sim, lane);
        }
    }
    if (entity->row && (entity->fields->does.name || entity->fields->entered_at.set ||
                        entity->kind->needs.count || hook_is_wanted(sim, HOOK_IDLE)))
        heap_set(&sim->pool, &sim->idle, &entity->idle, entity->order, 0);
}
