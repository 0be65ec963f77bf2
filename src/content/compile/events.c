/* The event records of a `play` or a `move`, and their handlers. */
#include "base/sort.h"
#include "content/compile/compiler.h"

struct written_handler {
    struct block steps;
    bool matched;
};

struct occurrence {
    struct event event;
    int64_t expected_us;
    size_t order;
    const struct written_handler *handler;
};

struct gathering {
    struct reader *in;
    struct map handlers; /* by key, to a written handler */
    VEC(struct occurrence) found;
};

static int compare_occurrences(const void *first, const void *second) {
    const struct occurrence *a = first;
    const struct occurrence *b = second;
    if (a->expected_us != b->expected_us)
        return a->expected_us < b->expected_us ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* A handler for one role's event takes the place of one for anybody's. */
static const struct written_handler *match(struct gathering *gathering, const char *role,
                                           const char *name) {
    if (!gathering->handlers.count)
        return NULL;
    struct written_handler *general = map_get_text(&gathering->handlers, name);
    struct written_handler *own =
        map_get_text(&gathering->handlers, reader_join(gathering->in, role, '.', name));
    if (general)
        general->matched = true;
    if (own)
        own->matched = true;
    return own ? own : general;
}

static void gather(struct gathering *gathering, const struct event_source *source, size_t index) {
    for (size_t i = 0; i < source->count; i++) {
        struct event event = source->events[i];
        const struct written_handler *handler = match(gathering, source->role, event.name);
        event.controller = (int64_t)index;
        if (handler)
            event.sound = event.vfx = NULL;
        struct occurrence occurrence = {event, source->start_us + event.at_us,
                                        gathering->found.count, handler};
        if (handler || event.sound || event.vfx || event.foley)
            VEC_PUSH(gathering->in->pool, &gathering->found, occurrence);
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

static void keep_in_order(struct gathering *gathering, struct step *step) {
    size_t count = gathering->found.count;
    if (!count)
        return;
    sort_items(gathering->found.items, count, sizeof(struct occurrence), compare_occurrences);
    struct event *events = reader_keep(gathering->in, step->written, count, sizeof *events);
    struct handler *handlers = reader_keep(gathering->in, step->written, count, sizeof *handlers);
    int64_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        const struct occurrence *occurrence = &gathering->found.items[i];
        events[i] = occurrence->event;
        handlers[i].expected_us = occurrence->expected_us;
        if (occurrence->handler) {
            events[i].slot = ++slots;
            handlers[i].steps = occurrence->handler->steps;
        }
    }
    step->events.items = events;
    step->events.count = count;
    step->handlers = handlers;
}

void events_compile(struct scope *scope, struct node *handlers, const struct event_source *sources,
                    size_t count, struct step *step) {
    struct reader *in = scope->in;
    struct gathering gathering = {.in = in};
    size_t handler_count = node_pairs(in, handlers, "events");
    struct written_handler *written = arena_alloc(&in->scratch, handler_count, sizeof *written);
    for (size_t i = 0; i < handler_count; i++)
        map_put_text(in->pool, &gathering.handlers, node_key(handlers, i)->text, &written[i]);
    for (size_t i = 0; i < count; i++) {
        reader_spend(in, step->written, sources[i].count * 2 * sizeof(struct occurrence));
        gather(&gathering, &sources[i], i);
    }
    scope->in_handler = true;
    for (size_t i = 0; i < handler_count; i++) {
        if (!written[i].matched)
            fail_unmatched(in, node_key(handlers, i), sources, count, step);
        written[i].steps = block_compile(scope, node_one_or_list(node_value(handlers, i)));
    }
    scope->in_handler = false;
    keep_in_order(&gathering, step);
    pool_free(in->pool, gathering.found.items);
    map_release(in->pool, &gathering.handlers);
}
