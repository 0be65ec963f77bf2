/* Reads a program's steps in the order written. */
#include "sim/nearest/errand.h"

#include "base/text.h"
#include "content/groups.h"

struct reading {
    const struct step *claim; /* until it has been passed */
    struct ref thing, walker;
    struct group_member member; /* whose claim it is */
    size_t group_size;
    bool way_may_open;
    struct errand errand;
};

bool errand_is_same(struct ref a, struct ref b) {
    return a.kind == b.kind && ((a.kind == REF_ROLE && a.role == b.role) ||
                                (a.kind == REF_ENTITY && text_equal(a.entity, b.entity)));
}

static bool may_open_way(const struct reading *reading, const struct step *step);

static bool block_may_open_way(const struct reading *reading, struct block block) {
    for (size_t i = 0; i < block.count; i++)
        if (may_open_way(reading, &block.steps[i]))
            return true;
    return false;
}

static bool may_open_way(const struct reading *reading, const struct step *step) {
    if (step->kind == STEP_DEMOLISH)
        return true;
    if (step->kind == STEP_DOOR)
        return (step->open.set && step->open.value) || (step->locked.set && !step->locked.value);
    if ((step->kind == STEP_PLACE || step->kind == STEP_MOVE || step->kind == STEP_PARENT ||
         step->kind == STEP_ROUTE) &&
        (errand_is_same(step->subject, reading->thing) ||
         (step->kind != STEP_ROUTE && errand_is_same(step->subject, reading->walker))))
        return true;
    for (size_t i = 0; step->handlers && i < step->events.count; i++)
        if (block_may_open_way(reading, step->handlers[i].steps))
            return true;
    return block_may_open_way(reading, step->body) || block_may_open_way(reading, step->otherwise);
}

/* The claim may be a copy of the program's own step. */
static bool is_the_claim(const struct step *step, const struct step *claim) {
    return step->kind == STEP_CLAIM && step->number == claim->number &&
           step->position == claim->position && step->subject.role == claim->subject.role;
}

/* Returns the index of the next step to read, from `index` on. One member's claim passes over the
 * other members' copies of each step, which would otherwise cost every member the whole group. */
static size_t next_to_read(const struct reading *reading, const struct block *block, size_t index) {
    for (; index < block->count; index++) {
        const struct step *step = &block->steps[index];
        size_t own = reading->member.index;
        if (!step->member.group || step->member.group != reading->member.group ||
            step->member.index == own || step->kind == STEP_REPEAT)
            break;
        size_t until = step->member.index < own ? own : reading->group_size;
        size_t last = index + (until - 1 - step->member.index);
        if (last < block->count && block->steps[last].number == step->number &&
            block->steps[last].member.index == until - 1)
            index = last;
    }
    return index;
}

/* Returns whether it has come to the route, or to the thing's release. */
static bool read_block(struct reading *reading, const struct block *block, bool may_be_skipped) {
    for (size_t i = 0; (i = next_to_read(reading, block, i)) < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind == STEP_REPEAT) {
            if (read_block(reading, &step->body,
                           may_be_skipped || (step->guarded && !reading->claim)))
                return true;
        } else if (reading->claim) {
            reading->claim = is_the_claim(step, reading->claim) ? NULL : reading->claim;
        } else if (step->kind == STEP_ROUTE && errand_is_same(step->to, reading->thing)) {
            reading->errand = (struct errand){step, !may_be_skipped && !step->condition &&
                                                        !reading->way_may_open};
            return true;
        } else if (step->kind == STEP_RELEASE && errand_is_same(step->to, reading->thing)) {
            return true;
        } else {
            reading->way_may_open |= may_open_way(reading, step);
        }
    }
    return false;
}

static struct errand read_program(const struct program *program, struct reading reading) {
    if (program->steps.count && read_block(&reading, &program->steps, false))
        return reading.errand;
    if (reading.claim && program->on_cancel.count)
        read_block(&reading, &program->on_cancel, false);
    return reading.errand;
}

struct errand errand_find(const struct program *program, const struct step *claim,
                          struct ref thing) {
    struct reading reading = {.claim = claim, .thing = thing};
    if (claim && claim->member.group) {
        reading.member = claim->member;
        reading.group_size = group_named(program, claim->member.group)->size;
    }
    struct errand errand = read_program(program, reading);
    if (!errand.must_reach)
        return errand;
    /* Only the route says who walks, so a step that moves the walker takes a second reading. */
    reading.walker = errand.route->subject;
    return read_program(program, reading);
}

bool errand_way_may_open(const struct program *program, const struct step *step, struct ref thing,
                         struct ref walker) {
    struct block before = {program->steps.steps, (size_t)(step - program->steps.steps), 0};
    return block_may_open_way(&(struct reading){.thing = thing, .walker = walker}, before);
}
