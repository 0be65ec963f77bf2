/* Checks a waiter's row against the claim at which its interaction stands. */
#include "content/claim_queue.h"
#include "content/tags.h"
#include "sim/schedule/lane.h"
#include "sim/snapshot/check.h"
#include "sim/steps/line_track.h"

/* Returns the position of the lane's next step, or 0. Earlier copies' lanes are left out. */
static int64_t next_on(const struct row_group *group, size_t index) {
    for (size_t i = 0; i < group->waits.count; i++)
        if (group->waits.items[i]->key.index == (int64_t)index)
            return ((const struct wait_fields *)group->waits.items[i]->fields)->next;
    return 0;
}

/* Returns the claim that is next on all its lanes, or NULL. */
static const struct step *queued_claim(const struct program *program,
                                       const struct row_group *group) {
    struct maybe_int claims = program->claims_lane;
    int64_t position = claims.set ? next_on(group, (size_t)claims.value) : 0;
    const struct step *step = position ? lane_step_at(program, position) : NULL;
    if (!step || !step->queues || next_on(group, step->subject_lane) != position)
        return NULL;
    return step;
}

static bool wants_something(const struct row_checker *checker, const struct waiter_fields *fields,
                            const struct step *step) {
    if (step->tag)
        return text_equal(fields->wants, step->tag->name) && fields->any && !fields->part;
    const struct entity_fields *entity =
        fields->wants ? check_find(checker, TABLE_ENTITIES, fields->wants) : NULL;
    const struct kind *kind =
        entity ? map_get_text(&checker->sim->content->kinds, entity->like) : NULL;
    return kind && !entity->unborn && fields->any == (step->any && !fields->part) &&
           (!fields->part || kind_part(kind, fields->part));
}

static bool has_sound_place(const struct waiter_fields *fields, const struct step *step) {
    return fields->line.count == step_queueing(step)->line.count &&
           (fields->line.count || !fields->place.set) &&
           check_range(fields->along_mm, 0, LINE_LONGEST_MM) &&
           check_range(fields->line_facing, 0, FULL_TURN) &&
           check_range(fields->facing, 0, FULL_TURN);
}

const char *check_waiter(struct row_checker *checker, const struct row_group *group) {
    const struct sim *sim = checker->sim;
    const struct waiter_fields *fields = group->waiter->fields;
    const struct interaction_fields *interaction = group->interaction->fields;
    const struct step *step =
        queued_claim(map_get(checker->programs, (uint64_t)group->interaction->key.id), group);
    if (!step || !interaction->start_us.set)
        return "it is in a queue, but not at a claim that queues";
    int64_t patience_us = step_queueing(step)->patience_us;
    if (!check_range(fields->ticket, 1, sim->counts->timers) ||
        map_get(&checker->tickets, (uint64_t)fields->ticket) ||
        !check_range(fields->since_us, 0, sim->now_us) ||
        (patience_us && fields->since_us + patience_us <= sim->now_us))
        return "its turn in a queue is wrong";
    map_put(&checker->sim->pool, &checker->tickets, (uint64_t)fields->ticket, fields);
    if (!wants_something(checker, fields, step))
        return "it waits for something that does not exist";
    return has_sound_place(fields, step) ? NULL : "its place in a line is malformed";
}
