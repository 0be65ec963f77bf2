/* Makes and removes waiters and their queues, and records each wait. */
#include "sim/steps/waiter.h"

#include "content/tags.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim.h"
#include "sim/steps/claim_search.h"
#include "world/edit.h"

#include <stdio.h>
#include <string.h>

/* Above the id of any lane's alarm. So what is freed at the last instant is still had. */
#define PATIENCE_ALARMS (INT64_C(3) << 58)

struct attempt waiter_attempt(struct sim *sim, const struct waiter *waiter, struct step *step) {
    const struct queue *queue = waiter->queue;
    *step = *waiter->step;
    if (queue->entity)
        step->to =
            (struct ref){.kind = REF_ENTITY, .entity = queue->entity->name, .part = queue->part};
    waiter->interaction->starting = waiter->position;
    return (struct attempt){.sim = sim, .interaction = waiter->interaction, .step = step};
}

static bool each_bearer(struct sim *sim, const struct tag *tag, candidate_fn *visit,
                        void *context) {
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        const char *part = bearer->part ? bearer->part->name : NULL;
        LIST_EACH (copy, entity_copies(sim, bearer->kind), struct entity, in_copies) {
            if (entity_is_alive(copy) &&
                !visit(context, (struct resolved_role){.entity = copy, .part = part}))
                return false;
        }
    }
    return true;
}

bool claim_each_candidate(const struct attempt *attempt, candidate_fn *visit, void *context) {
    const struct step *step = attempt->step;
    if (step->tag)
        return each_bearer(attempt->sim, step->tag, visit, context);
    struct resolved_role role = role_of(attempt->sim, attempt->interaction, &step->to);
    if (!entity_is_alive(role.entity) || (role.part && !kind_part(role.entity->kind, role.part)))
        return true;
    const struct kind *kind = role.entity->kind;
    if (!step->any || role.part || !kind->parts.count)
        return visit(context, role);
    for (size_t i = 0; i < kind->parts.count; i++) {
        role.part = kind->parts.items[i].name;
        if (!visit(context, role))
            return false;
    }
    return true;
}

static const char *dotted(struct sim *sim, const char *name, const char *part) {
    if (!part)
        return name;
    size_t size = strlen(name) + strlen(part) + sizeof ".";
    char *text = SCRATCH(sim, char, size);
    (void)snprintf(text, size, "%s.%s", name, part);
    return text;
}

const char *waiter_wish(struct sim *sim, const struct waiter *waiter) {
    const struct waiter_fields *fields = waiter->fields;
    return dotted(sim, fields->wants, fields->any ? "any" : fields->part);
}

static struct queue *queue_for(struct sim *sim, const struct waiter *waiter) {
    const struct waiter_fields *fields = waiter->fields;
    const struct tag *tag = waiter->step->tag;
    struct entity *entity = tag ? NULL : entity_named(sim, fields->wants);
    struct list *queues = entity ? &entity->queues : &sim->queues->for_tags;
    LIST_EACH (queue, queues, struct queue, in_owner) {
        if (queue->tag == tag && queue->any == fields->any && text_equal(queue->part, fields->part))
            return queue;
    }
    struct queue *queue = POOL_NEW(&sim->pool, struct queue);
    *queue = (struct queue){.tag = tag, .entity = entity, .any = fields->any};
    queue->part = pool_copy_text(&sim->pool, fields->part);
    list_append(queues, &queue->in_owner);
    if (queue->any)
        list_append(&sim->queues->for_choices, &queue->in_choices);
    return queue;
}

static void enqueue(struct queue *queue, struct waiter *waiter) {
    struct link *before = NULL;
    for (struct link *link = queue->waiters.last;
         link && OWNER_OF(link, struct waiter, in_queue)->fields->ticket > waiter->fields->ticket;
         link = link->previous)
        before = link;
    list_insert(&queue->waiters, before, &waiter->in_queue);
    queue->length++;
    waiter->queue = queue;
}

void waiter_adopt(struct sim *sim, struct row *row) {
    if (!sim->queues) {
        sim->queues = POOL_NEW(&sim->pool, struct queues);
        queues_resume(sim);
    }
    struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
    const struct program *program = interaction->program;
    struct waiter *waiter = interaction->waiter = POOL_NEW(&sim->pool, struct waiter);
    waiter->row = row;
    waiter->fields = row->fields;
    waiter->interaction = interaction;
    waiter->position = interaction->lanes[program->claims_lane.value]->fields->next;
    waiter->step = lane_step_at(program, waiter->position);
    enqueue(queue_for(sim, waiter), waiter);
    int64_t patience_us = step_queueing(waiter->step)->patience_us;
    waiter->patience.fire = waiter_give_up;
    if (patience_us)
        alarm_set(sim, &waiter->patience, waiter->fields->since_us + patience_us, ALARM_RELEASE,
                  PATIENCE_ALARMS | waiter->fields->ticket);
    if (waiter->fields->line.count)
        line_adopt(sim, waiter);
}

void queues_resume(struct sim *sim) {
    if (sim->queues)
        sim->queues->edit = world_last_edit(sim->world);
}

struct holder_search {
    const struct interaction *waiting;
    const struct interaction *holder;
};

static bool note_holder(void *context, struct resolved_role candidate) {
    struct holder_search *search = context;
    search->holder = claim_holder(candidate.entity, role_mask(candidate), search->waiting);
    return !search->holder;
}

/* A tag's holders are left out: there may be very many, and they come in no fixed order. */
static struct queue_wait describe(struct sim *sim, const struct waiter *waiter) {
    struct holder_search search = {.waiting = waiter->interaction};
    struct step step;
    struct attempt attempt = waiter_attempt(sim, waiter, &step);
    if (!step.tag)
        claim_each_candidate(&attempt, note_holder, &search);
    return (struct queue_wait){.ticket = waiter->fields->ticket,
                               .interaction = waiter->interaction->id,
                               .entity = waiter->row->key.entity,
                               .wants = waiter_wish(sim, waiter),
                               .join_us = waiter->fields->since_us,
                               .holder = search.holder ? search.holder->id : 0,
                               .line = recorded_line(sim, waiter->step->line)};
}

struct waiter *waiter_create(const struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct resolved_role wanted = role_of(sim, attempt->interaction, &step->to);
    const struct entity *who = claim_search_claimant(attempt);
    struct waiter_fields fields = {
        .ticket = emit_number(sim, FIELD_SESSION_TIMERS, sim->counts->timers),
        .since_us = sim->now_us,
        .wants = step->tag ? step->tag->name : wanted.entity->name,
        .part = step->tag ? NULL : wanted.part,
        .any = step->any && (step->tag || !wanted.part),
    };
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_WAITERS, who ? who->name : NULL, NULL,
                                                    attempt->interaction->id, 0});
    journal_set_all(&sim->journal, row, &fields);
    waiter_adopt(sim, row);
    struct waiter *waiter = attempt->interaction->waiter;
    struct queue_wait wait = describe(sim, waiter);
    wait.ahead = waiter->queue->length - 1;
    record_put(sim->tick->log, RECORD_QUEUE_WAIT, &wait);
    return waiter;
}

void queues_put_ongoing(struct sim *sim, struct bytes *out) {
    LIST_EACH (row, &sim->journal.rows[TABLE_WAITERS], struct row, in_table) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        const struct waiter *waiter = interaction ? interaction->waiter : NULL;
        if (!waiter || waiter->in_queue.previous)
            continue;
        for (int64_t ahead = 0; waiter; ahead++) {
            struct queue_wait wait = describe(sim, waiter);
            wait.ahead = ahead;
            record_put(out, RECORD_ONGOING_WAIT, &wait);
            waiter = OWNER_OF(waiter->in_queue.next, struct waiter, in_queue);
        }
    }
}

void waiter_destroy(struct sim *sim, struct waiter *waiter, enum outcome outcome,
                    struct resolved_role got) {
    struct queue *queue = waiter->queue;
    record_put(
        sim->tick->log, RECORD_QUEUE_WAIT,
        &(struct queue_wait){.ticket = waiter->fields->ticket,
                             .leave_us = SOME_INT(sim->now_us),
                             .outcome = outcome,
                             .got = got.entity ? dotted(sim, got.entity->name, got.part) : NULL});
    line_leave(sim, waiter);
    heap_remove(&sim->alarms, &waiter->patience.node);
    heap_remove(&sim->queues->due, &waiter->in_due);
    list_remove(&queue->waiters, &waiter->in_queue);
    if (!--queue->length) {
        list_remove(queue->entity ? &queue->entity->queues : &sim->queues->for_tags,
                    &queue->in_owner);
        list_remove(&sim->queues->for_choices, &queue->in_choices);
        pool_free(&sim->pool, queue->part);
        pool_free(&sim->pool, queue);
    }
    waiter->interaction->waiter = NULL;
    journal_remove(&sim->journal, waiter->row);
    pool_free(&sim->pool, waiter);
}

const struct entity *claim_awaited(const struct interaction *interaction, const char **part) {
    const struct queue *queue = interaction->waiter ? interaction->waiter->queue : NULL;
    *part = queue ? queue->part : NULL;
    return queue ? queue->entity : NULL;
}
