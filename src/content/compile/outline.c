/* Listing a scenario's steps, by following calls from its script and its cast. */
#include "content/outline.h"

#include "content/compile/compiler.h"
#include "content/groups.h"

#include <string.h>

/* After this many steps and roles, further bindings are not followed. */
enum { MOST_EFFORT = 1000000 };

struct outlining {
    struct pool *pool;
    struct outline outline;
    struct map bindings, programs;     /* the sets already visited */
    VEC(struct outlined_step) pending; /* without their steps */
    size_t effort;
};

struct ref outline_resolve(const struct outlined_step *outlined, struct ref ref) {
    if (ref.kind != REF_ROLE)
        return ref;
    struct ref bound = outlined->roles[ref.role];
    if (ref.part)
        bound.part = ref.part;
    return bound;
}

static uint64_t hash_ref(uint64_t hash, struct ref ref) {
    const int32_t numbers[] = {(int32_t)ref.kind, ref.at.x, ref.at.y, ref.at.z};
    const char *texts[] = {ref.entity ? ref.entity : "", ref.part ? ref.part : ""};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_bytes(hash, texts[i], strlen(texts[i]) + 1);
    return hash_bytes(hash, numbers, sizeof numbers);
}

/* Returns a group's member of that index, going round a shorter list. Any other ref is its own. */
static struct ref member_at(struct ref ref, size_t member) {
    if (!ref.roster)
        return ref;
    const struct roster_item *item =
        ref.roster->count ? &ref.roster->items[member % ref.roster->count] : NULL;
    return item && !item->all ? item->ref : (struct ref){0};
}

static void add_binding(struct outlining *outlining, const struct outlined_step *caller,
                        struct call call, struct ref self, size_t member) {
    const struct program *program = call.program;
    if (!program ||
        (outlining->effort > MOST_EFFORT && map_get(&outlining->programs, (uintptr_t)program)))
        return;
    struct ref *roles = pool_alloc(outlining->pool, program->role_count + 1, sizeof *roles);
    uint64_t hash = (uintptr_t)program;
    for (size_t i = 0; i < program->declared_roles; i++) {
        if (i < call.with.count && call.with.items[i].kind != REF_NONE) {
            struct ref ref = member_at(call.with.items[i], member);
            roles[i] = caller ? outline_resolve(caller, ref) : ref;
        } else {
            roles[i] = self;
            self = (struct ref){0};
        }
        hash = hash_ref(hash, roles[i]);
    }
    outlining->effort += program->role_count;
    if (map_get(&outlining->bindings, hash)) {
        pool_free(outlining->pool, roles);
        return;
    }
    map_put(outlining->pool, &outlining->bindings, hash, program);
    map_put(outlining->pool, &outlining->programs, (uintptr_t)program, program);
    VEC_PUSH(outlining->pool, &outlining->pending, (struct outlined_step){program, NULL, roles});
}

/* `self` plays the first role that the call leaves open. Each member of a group is a binding. */
static void add_call(struct outlining *outlining, const struct outlined_step *caller,
                     struct call call, struct ref self) {
    size_t members = 1;
    for (size_t i = 0; i < call.with.count; i++)
        if (call.with.items[i].roster && call.with.items[i].roster->count > members)
            members = call.with.items[i].roster->count;
    for (size_t i = 0; i < members; i++)
        add_binding(outlining, caller, call, self, i);
}

static void add_block(struct outlining *outlining, struct outlined_step outlined,
                      struct block block) {
    for (size_t i = 0; i < block.count; i++) {
        const struct step *step = outlined.step = &block.steps[i];
        outlining->effort++;
        VEC_PUSH(outlining->pool, &outlining->outline.steps, outlined);
        add_call(outlining, &outlined, step->call, outline_resolve(&outlined, step->subject));
        add_block(outlining, outlined, step->body);
        add_block(outlining, outlined, step->otherwise);
        for (size_t j = 0; step->handlers && j < step->events.count; j++)
            add_block(outlining, outlined, step->handlers[j].steps);
    }
}

static void add_pending(struct outlining *outlining) {
    for (size_t i = 0; i < outlining->pending.count; i++) {
        struct outlined_step next = outlining->pending.items[i];
        add_block(outlining, next, next.program->steps);
        add_block(outlining, next, next.program->on_cancel);
    }
    outlining->pending.count = 0;
}

struct outline outline_make(const struct content *content, struct pool *pool) {
    struct outlining outlining = {.pool = pool};
    const struct ref unknown = {0};
    for (size_t i = 0; i < content->script.count; i++)
        add_call(&outlining, NULL, content->script.items[i].call, unknown);
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        struct ref self = {.kind = REF_ENTITY, .entity = content->cast.items[i].name};
        if (i && kind == content->cast.items[i - 1].kind)
            continue;
        add_call(&outlining, NULL, kind->does, self);
        for (size_t j = 0; j < kind->reacts.count; j++)
            add_call(&outlining, NULL, (struct call){.program = kind->reacts.items[j].program},
                     self);
    }
    add_pending(&outlining);
    /* An interaction that is started some other way may have any bindings. */
    const struct name_list *names = &content->names->programs;
    for (size_t i = 0; i < names->count; i++) {
        const struct program *program = map_get_text(&content->programs, names->items[i]);
        if (!map_get(&outlining.programs, (uintptr_t)program))
            add_call(&outlining, NULL, (struct call){.program = program}, unknown);
    }
    add_pending(&outlining);
    return outlining.outline;
}
