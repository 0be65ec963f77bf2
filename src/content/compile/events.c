/* Compiling the events of a `play` or a `move` step, and their handlers. */
#include "content/compile/members.h"
#include "content/compile/sites.h"

/* A handler as compiled for the events of one group, or of the roles that are not groups. */
struct handler_form {
    const char *group;    /* or NULL */
    struct block *blocks; /* one for each member, or just one */
    struct handler_form *next;
};

struct written_handler {
    struct handler_form *forms;
    bool matched;
    uint32_t site;
};

struct occurrence {
    struct event event;
    int64_t expected_us;
    int64_t order;
    const struct block *handler;
    uint32_t site;
};

struct event_list {
    struct scope *scope;
    struct reader *in;
    struct map handlers; /* key -> written_handler */
    VEC(struct occurrence) found;
};

static int compare_occurrences(const void *first, const void *second) {
    const struct occurrence *a = first;
    const struct occurrence *b = second;
    int order = compare_numbers(a->expected_us, b->expected_us);
    return order ? order : compare_numbers(a->order, b->order);
}

/* Finds an event's handler. One written as ROLE.EVENT overrides one written as EVENT. */
static struct written_handler *match(struct event_list *list, const char *role, const char *name) {
    if (!list->handlers.count)
        return NULL;
    struct written_handler *general = map_get_text(&list->handlers, name);
    struct written_handler *own =
        map_get_text(&list->handlers, reader_join(list->in, role, '.', name));
    if (general)
        general->matched = true;
    if (own)
        own->matched = true;
    return own ? own : general;
}

/* Returns the handler's steps for the member's events. They are compiled later. */
static const struct block *steps_for(struct event_list *list, struct written_handler *handler,
                                     struct group_member member) {
    struct handler_form **form = &handler->forms;
    while (*form && (*form)->group != member.group)
        form = &(*form)->next;
    if (!*form) {
        const struct group *group = group_named(list->scope->program, member.group);
        *form = arena_alloc(&list->in->scratch, 1, sizeof **form);
        (*form)->group = member.group;
        (*form)->blocks =
            arena_alloc(&list->in->scratch, 1 + (group ? group->size : 0), sizeof(struct block));
    }
    return &(*form)->blocks[member.index];
}

static void compile_handler(struct event_list *list, struct written_handler *handler,
                            struct nodes steps) {
    struct scope *scope = list->scope;
    int64_t number = scope->steps;
    if (!handler->forms) /* other handlers override it, but it must still be sound */
        steps_for(list, handler, (struct group_member){0});
    for (const struct handler_form *form = handler->forms; form; form = form->next) {
        scope->steps = number;
        struct member_loop loop;
        for (members_begin_of(scope, &loop, form->group); members_next(&loop);)
            form->blocks[loop.index] = block_compile(scope, steps);
    }
}

static void gather(struct event_list *list, const struct event_source *source, size_t index) {
    const struct group *group = group_named(list->scope->program, source->member.group);
    for (size_t i = 0; i < source->count; i++) {
        struct event event = source->events[i];
        struct written_handler *written = match(list, source->role, event.name);
        const struct block *handler = written ? steps_for(list, written, source->member) : NULL;
        if (group && !group->size)
            continue;
        event.controller = (int64_t)index;
        if (handler)
            event.sound = event.vfx = NULL;
        struct occurrence occurrence = {event, source->start_us + event.at_us,
                                        (int64_t)list->found.count, handler,
                                        written ? written->site : 0};
        if (handler || event.sound || event.vfx || event.foley)
            VEC_PUSH(list->in->pool, &list->found, occurrence);
    }
}

static _Noreturn void fail_unmatched(struct reader *in, const struct node *key,
                                     const struct event_source *sources, size_t count,
                                     const struct step *step) {
    struct nearest nearest = {.word = key->text};
    size_t offers = LIMIT_PLAYED_CLIPS;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < sources[i].count && offers; j++, offers--) {
            const char *name = sources[i].events[j].name;
            nearest_offer(&nearest, name);
            nearest_offer(&nearest, reader_join(in, sources[i].role, '.', name));
        }
    }
    const char *lack =
        step->kind == STEP_MOVE ? "a move has no event" : "no clip of this step has the event";
    if (!nearest.best)
        reader_fail(in, key->at, "%s \"%s\"; add it to a clip's \"events\"", lack,
                    reader_show(in, key->text));
    reader_fail(in, key->at, "%s \"%s\"; did you mean \"%s\"?", lack, reader_show(in, key->text),
                nearest.best);
}

static void keep_in_order(struct event_list *list, struct step *step) {
    size_t count = list->found.count;
    if (!count)
        return;
    sort_items(list->found.items, count, sizeof(struct occurrence), compare_occurrences);
    struct event *events = reader_keep(list->in, step->written, count, sizeof *events);
    struct handler *handlers = reader_keep(list->in, step->written, count, sizeof *handlers);
    int64_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        const struct occurrence *occurrence = &list->found.items[i];
        events[i] = occurrence->event;
        handlers[i].expected_us = occurrence->expected_us;
        if (occurrence->handler) {
            events[i].slot = ++slots;
            handlers[i].steps = *occurrence->handler;
            handlers[i].site = occurrence->site;
        }
    }
    step->events.items = events;
    step->events.count = count;
    step->handlers = handlers;
}

void events_compile(struct scope *scope, struct node *handlers, const struct event_source *sources,
                    size_t count, struct step *step) {
    struct reader *in = scope->in;
    struct event_list list = {.scope = scope, .in = in};
    size_t handler_count = node_pairs(in, handlers, "events");
    struct written_handler *written = arena_alloc(&in->scratch, handler_count, sizeof *written);
    for (size_t i = 0; i < handler_count; i++) {
        map_put_text(in->pool, &list.handlers, node_key(handlers, i)->text, &written[i]);
        written[i].site = sites_add_handler(scope->compiler, "event", node_value(handlers, i),
                                            sites_owner(scope));
    }
    for (size_t i = 0; i < count; i++) {
        reader_spend(in, step->written, sources[i].count * 2 * sizeof(struct occurrence));
        gather(&list, &sources[i], i);
    }
    scope->in_handler = true;
    for (size_t i = 0; i < handler_count; i++) {
        if (!written[i].matched)
            fail_unmatched(in, node_key(handlers, i), sources, count, step);
        compile_handler(&list, &written[i], node_one_or_list(node_value(handlers, i)));
    }
    scope->in_handler = false;
    keep_in_order(&list, step);
    pool_free(in->pool, list.found.items);
    map_release(in->pool, &list.handlers);
}
