/* Compiling `late`, and working out when an interaction takes each of its roles. */
#include "content/late.h"

#include "content/compile/compiler.h"
#include "content/respawn.h"

void late_declare(struct scope *scope, struct node *late) {
    struct reader *in = scope->in;
    if (!late)
        return;
    if (late->form == NODE_MAP)
        reader_fail(in, late->at, "late must be a list of roles, such as [who]");
    struct nodes written = node_one_or_list(late);
    if (!written.count)
        return;
    struct lateness *lateness = reader_keep(in, late->at, 1, sizeof *lateness);
    const char **names = reader_keep(in, late->at, written.count, sizeof *names);
    for (size_t i = 0; i < written.count; i++) {
        const struct node *name = &written.items[i];
        if (name->form != NODE_SCALAR || !name->count)
            reader_fail(in, name->at, "late must be a list of roles, such as [who]");
        names[i] = reader_keep_text(in, name->at, node_text(in, name, "late"));
        reader_spend(in, name->at, i);
        for (size_t k = 0; k < i; k++)
            if (text_equal(names[i], names[k]))
                reader_fail(in, name->at, "late lists \"%s\" twice", names[i]);
    }
    lateness->names.items = names;
    lateness->names.count = written.count;
    scope->program->lateness = lateness;
}

/* Returns NULL for a lane that belongs to no role or entity. */
static const char *owner_of(const struct scope *scope, struct ref ref) {
    if (ref.kind == REF_ROLE)
        return scope->roles.items[ref.role];
    return ref.kind == REF_ENTITY ? ref.entity : NULL;
}

bool late_has_lane(const struct scope *scope, struct ref ref) {
    const struct lateness *lateness = scope->program->lateness;
    for (size_t i = 0; lateness && i < lateness->names.count; i++)
        if (text_equal(lateness->names.items[i], owner_of(scope, ref)))
            return true;
    return false;
}

static void check_name(struct scope *scope, struct node *name) {
    const struct role *role = map_get_text(&scope->role_names, name->text);
    if (role && role->kind)
        reader_fail(scope->in, name->at,
                    "\"%s\" cannot be late: the interaction spawns it, so nobody else has it",
                    name->text);
    if (!role)
        names_ref(scope, name, "late", 0);
}

struct first_use {
    const struct step *step; /* the first that names the lane, or NULL */
    bool follows;            /* an earlier step has the lane, or is a claim */
    int64_t claim;           /* the position of the last queued claim before it, or 0 */
};

struct survey {
    struct first_use *uses; /* by lane */
    bool has_claimed;
    int64_t claim;
};

static void survey_step(struct survey *survey, const struct step *step, int64_t position) {
    for (size_t i = 0; i < step->lanes.count; i++) {
        struct first_use *use = &survey->uses[step->lanes.items[i]];
        /* A claim waits for its claimant without naming it. */
        bool uses = step->kind == STEP_CLAIM || indexes_have(step->named, step->lanes.items[i]);
        if (!use->step && uses)
            *use = (struct first_use){step, use->follows || survey->has_claimed, survey->claim};
        else if (!use->step)
            use->follows = true;
    }
    survey->has_claimed |= step->kind == STEP_CLAIM;
    if (step->queues)
        survey->claim = position;
}

/* A lane is first used in the first lap of a loop, so the later laps need no visit. */
static void survey_block(struct survey *survey, struct block block, int64_t before) {
    for (const struct step *step = block.steps; block.count--; step++) {
        if (step->kind == STEP_REPEAT)
            survey_block(survey, step->body, before + step->position);
        else
            survey_step(survey, step, before + step->position + 1);
    }
}

static bool is_spawned(const struct scope *scope, struct ref ref) {
    if (ref.kind != REF_ROLE || ref.role < scope->program->declared_roles)
        return false;
    const struct role *role = map_get_text(&scope->role_names, scope->roles.items[ref.role]);
    return !role || role->kind;
}

/* Returns whether nothing can delay or skip the step, since it has only late roles that begin with
 * it. */
static bool is_ready_at_once(const struct scope *scope, const struct survey *survey,
                             const struct step *step) {
    bool ready = !step->condition;
    for (size_t i = 0; ready && i < step->lanes.count; i++) {
        const struct first_use *use = &survey->uses[step->lanes.items[i]];
        ready = use->step == step && !use->follows &&
                late_has_lane(scope, scope->lanes.items[step->lanes.items[i]]);
    }
    return ready;
}

/* Returns the first step that names the role or entity, or NULL. */
static const struct step *first_step_of(const struct scope *scope, const struct survey *survey,
                                        const char *name) {
    const struct step *first = NULL;
    for (size_t i = 0; i < scope->lanes.count; i++) {
        const struct step *step = survey->uses[i].step;
        if (step && (!first || step->number < first->number) &&
            text_equal(owner_of(scope, scope->lanes.items[i]), name))
            first = step;
    }
    return first;
}

static void find_idle(struct scope *scope, const struct survey *survey, struct nodes written,
                      struct lateness *lateness) {
    struct idle_late *idle = reader_keep(scope->in, written.items->at, written.count, sizeof *idle);
    lateness->idle.items = idle;
    for (size_t i = 0; i < written.count; i++) {
        struct idle_late found = {lateness->names.items[i], written.items[i].at, LATE_IN_NO_STEP};
        reader_spend(scope->in, found.written, scope->lanes.count);
        const struct step *first = first_step_of(scope, survey, found.name);
        if (first)
            found.why = first->number ? LATE_READY_AT_ONCE : LATE_HAS_MARK;
        if (!first || !first->number || is_ready_at_once(scope, survey, first))
            idle[lateness->idle.count++] = found;
    }
}

void late_finish(struct scope *scope, struct position at, struct node *late) {
    struct reader *in = scope->in;
    struct program *program = scope->program;
    struct nodes written = node_one_or_list(late);
    if (!written.count && !program->claims_lane.set)
        return;
    for (size_t i = 0; i < written.count; i++)
        check_name(scope, &written.items[i]);
    size_t count = scope->lanes.count;
    struct survey survey = {.uses = arena_alloc(&in->scratch, count, sizeof *survey.uses)};
    survey_block(&survey, program->steps, 0);
    if (!written.count && !survey.claim)
        return;

    struct lateness *lateness = reader_keep(in, at, 1, sizeof *lateness);
    struct lane_timing *lanes = reader_keep(in, at, count, sizeof *lanes);
    if (program->lateness)
        *lateness = *program->lateness;
    for (size_t i = 0; i < count; i++) {
        struct ref ref = scope->lanes.items[i];
        reader_spend(in, at, written.count);
        if (!owner_of(scope, ref) || is_spawned(scope, ref))
            continue;
        lanes[i].late = late_has_lane(scope, ref);
        lanes[i].claim = lanes[i].late ? 0 : survey.uses[i].claim;
    }
    lateness->lanes = lanes;
    if (written.count)
        find_idle(scope, &survey, written, lateness);
    program->lateness = lateness;
}
