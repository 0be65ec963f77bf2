/* Refusing `parent` steps that are certain to form a cycle, by following the steps in order.
 *
 * The check forgets all known links at a condition, and at anything that might detach an entity
 * indirectly: a cancel, pre-emption, or an interaction started by a step. So it may miss a cycle,
 * but never reports a false one. */
#include "content/compile/compiler.h"

/* After this many steps and links it stops looking, and leaves the rest to the simulation. */
enum { MOST_VISITS = 4000000 };

struct family {
    struct reader *in;
    struct map parents; /* child's key -> parent's key */
    const struct program *program;
    const struct command *command; /* whose bindings the roles have, if any */
    size_t visits;
};

/* Returns the entity's name. For an unbound role, returns the role's name with a prefix. */
static const char *key_of(struct family *family, struct ref ref) {
    if (ref.kind == REF_ROLE && family->command && ref.role < family->command->call.with.count)
        ref = family->command->call.with.items[ref.role];
    if (ref.kind != REF_ROLE)
        return ref.entity;
    return reader_join(family->in, "", '#', family->program->roles[ref.role]);
}

static const char *shown(const char *key) {
    return key + (*key == '#');
}

static _Noreturn void fail_cycle(struct family *family, const struct step *step, const char *child,
                                 const char *parent) {
    struct error cycle;
    if (text_equal(child, parent))
        error_set(&cycle, STATUS_BAD_INPUT, "%s cannot be its own parent", shown(child));
    else
        error_set(&cycle, STATUS_BAD_INPUT,
                  "%s is already attached to %s; detach it first with \"to: none\"", shown(parent),
                  shown(child));
    const struct sources *sources = family->in->sources; /* NULL outside a scenario */
    if (family->command && family->command->kind == COMMAND_DO && sources &&
        sources->files.count > 1) {
        const struct source_file *file = sources_holding(sources, step->written);
        reader_fail(family->in, family->command->written, "a parenting cycle, at %s:%u in %s: %s",
                    file->path, step->written.line - file->lines_before, family->program->name,
                    cycle.message);
    }
    if (family->command && family->command->kind == COMMAND_DO)
        reader_fail(family->in, family->command->written, "a parenting cycle, at line %u of %s: %s",
                    step->written.line, family->program->name, cycle.message);
    reader_fail(family->in, step->written, "a parenting cycle: %s", cycle.message);
}

static void attach(struct family *family, const struct step *step) {
    const char *child = key_of(family, step->subject);
    const char *parent = key_of(family, step->to);
    for (const char *above = parent; above && family->visits++ < MOST_VISITS;
         above = map_get_text(&family->parents, above))
        if (text_equal(above, child))
            fail_cycle(family, step, child, parent);
    if (child)
        map_put_text(family->in->pool, &family->parents, child, parent);
}

static void follow(struct family *family, struct block block) {
    for (size_t i = 0; i < block.count && family->visits++ < MOST_VISITS; i++) {
        const struct step *step = &block.steps[i];
        enum step_kind kind = step->kind;
        if (step->condition || kind == STEP_IF) {
            map_release(family->in->pool, &family->parents);
            continue;
        }
        bool detaches = kind == STEP_PLACE || kind == STEP_ROUTE || kind == STEP_MOVE ||
                        kind == STEP_REMOVE || kind == STEP_SPAWN;
        const char *loose =
            detaches && family->parents.count ? key_of(family, step->subject) : NULL;
        if (loose)
            map_put_text(family->in->pool, &family->parents, loose, NULL);
        if (kind == STEP_PARENT)
            attach(family, step);
        if (kind == STEP_DO)
            map_release(family->in->pool, &family->parents);
        for (size_t j = 0; j < step->events.count && family->visits++ < MOST_VISITS; j++)
            follow(family, step->handlers[j].steps);
        for (int64_t lap = 0; lap < step->times && lap < 2; lap++)
            follow(family, step->body);
        if (step->guarded)
            map_release(family->in->pool, &family->parents);
    }
}

void parenting_check_program(struct compiler *compiler, const struct program *program) {
    struct family family = {.in = &compiler->in, .program = program};
    follow(&family, program->steps);
    map_release(family.in->pool, &family.parents);
    follow(&family, program->on_cancel);
    map_release(family.in->pool, &family.parents);
    reader_spend(family.in, (struct position){1, 1}, family.visits * sizeof(int64_t));
}

void parenting_check_script(struct compiler *compiler, struct commands script) {
    struct family family = {.in = &compiler->in};
    int64_t lowest = LIMIT_PRIORITY;
    for (size_t i = 0; i < script.count; i++) {
        family.command = &script.items[i];
        family.program = family.command->call.program;
        bool may_preempt = false;
        if (family.program) {
            may_preempt = family.command->kind == COMMAND_DO && family.program->priority > lowest;
            lowest = fixed_min(lowest, family.program->priority);
        }
        if (family.command->kind == COMMAND_CANCEL || may_preempt || family.command->condition)
            map_release(family.in->pool, &family.parents);
        bool has_groups = family.program && family.program->grouping;
        if (family.program && !has_groups)
            follow(&family, family.program->steps);
        if (family.command->condition || has_groups)
            map_release(family.in->pool, &family.parents);
    }
    map_release(family.in->pool, &family.parents);
}
