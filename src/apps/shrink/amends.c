/* The passes that remove inputs and change the others to make up for them.
 *
 * An input may be needed only for a side effect. It keeps an actor busy, so that another command is
 * refused or comes later. It uses up a random number, or a copy's number. */
#include "apps/shrink/command_json.h"
#include "apps/shrink/effects.h"
#include "apps/shrink/passes.h"
#include "base/decimal.h"
#include "base/sort.h"

#include <string.h>

enum { LEAST_SPACINGS = 256, LEAST_AMENDS = 128, MOST_NUDGES = 64, MOST_RENAMED = 16 };

/* ---- Spacing inputs out */

/* Which inputs to keep, and in what order. */
enum view { VIEW_CHANGES, VIEW_SUCCESSES, VIEW_ALL, VIEWS };
/* A walk may be longer from another starting place, so the wide gap has room to spare. */
enum { WIDE_GAP_FACTOR = 4, GAPS = 2 };

struct placed_input {
    int64_t at_us, op;
    size_t input;
};

struct spacing {
    VEC(struct placed_input) views[VIEWS];
    int64_t gap_s;
    size_t kept_before; /* how many inputs come before the run that is removed */
};

static int compare_places(const void *first, const void *second) {
    const struct placed_input *a = first;
    const struct placed_input *b = second;
    if (a->at_us != b->at_us)
        return compare_numbers(a->at_us, b->at_us);
    return a->op != b->op ? compare_numbers(a->op, b->op)
                          : compare_numbers((int64_t)a->input, (int64_t)b->input);
}

static void place_input(struct search *search, size_t input, struct spacing *spacing) {
    const struct effect *effect = &search->effects[input];
    struct placed_input place = {.at_us = search->best.items[input].at_us, .input = input};
    int64_t end_us = effect->end_us.set ? effect->end_us.value
                                        : tick_start_us(search->goal_tick, search->tick_rate);
    VEC_PUSH(search->pool, &spacing->views[VIEW_ALL], place);
    if (effect->start_us.set) {
        spacing->gap_s =
            fixed_max(spacing->gap_s, (end_us - effect->start_us.value) / SECOND_US + 1);
        place.at_us = end_us;
    }
    if (effect->change_us.set) {
        place = (struct placed_input){effect->change_us.value, effect->change_op, input};
        VEC_PUSH(search->pool, &spacing->views[VIEW_CHANGES], place);
    }
    if (effect->change_us.set || !effect->has_asked ||
        (effect->start_us.set && !effect->has_failed))
        VEC_PUSH(search->pool, &spacing->views[VIEW_SUCCESSES], place);
}

/* Keeps the first `kept_before` inputs of a view, and more and more of its last. */
static bool make_spaced(const struct search *search, const void *context, size_t index,
                        struct draft *draft) {
    const struct spacing *spacing = context;
    const struct placed_input *view = spacing->views[index / GAPS % VIEWS].items;
    size_t count = spacing->views[index / GAPS % VIEWS].count;
    draft->count = spacing->kept_before + 1 + index / GAPS / VIEWS;
    if (draft->count > count || draft->count >= search->best.count)
        return false;
    int64_t gap = spacing->gap_s * search->tick_rate * (index % GAPS ? WIDE_GAP_FACTOR : 1);
    gap = fixed_min(gap, (search->end_tick - search->first_tick) / (int64_t)draft->count);
    for (size_t i = 0; i < draft->count; i++) {
        size_t place = i < spacing->kept_before ? i : count - (draft->count - i);
        draft->items[i] = search->best.items[view[place].input];
        draft->items[i].at_us = search_time_of(search, search->first_tick + (int64_t)i * gap);
    }
    return true;
}

void remove_and_space(struct search *search) {
    struct spacing spacing = {.gap_s = 1};
    size_t count = search->best.count;
    effects_trace(search);
    for (size_t i = 0; i < count; i++)
        place_input(search, i, &spacing);
    for (size_t i = 0; i < VIEWS; i++)
        sort_items(spacing.views[i].items, spacing.views[i].count, sizeof(struct placed_input),
                   compare_places);
    size_t left = search_allowance(search, LEAST_SPACINGS);
    bool found = false;
    for (; !found && left && spacing.kept_before < count; spacing.kept_before++) {
        size_t tries = (count - 1 - spacing.kept_before) * VIEWS * GAPS;
        tries = tries < left ? tries : left;
        found = search_first(search, make_spaced, &spacing, tries);
        left -= tries;
    }
    for (size_t i = 0; i < VIEWS; i++)
        VEC_RELEASE(search->pool, &spacing.views[i]);
}

/* ---- Making up for one input. Each function changes the draft before `gone` is removed. */

static int64_t ticks_between(const struct search *search, size_t from, size_t to) {
    return search_tick_of(search, &search->best.items[to]) -
           search_tick_of(search, &search->best.items[from]);
}

/* Gives each command the time at which it really began, so that none needs to wait in a queue. */
static bool start_on_time(const struct search *search, struct draft *draft, size_t gone,
                          size_t way) {
    for (size_t i = gone; i < draft->count; i++) {
        struct maybe_int start_us = search->effects[i].start_us;
        if (start_us.set)
            draft->items[i].at_us =
                search_time_of(search, way ? tick_containing(start_us.value, search->tick_rate)
                                           : tick_at_or_after(start_us.value, search->tick_rate));
    }
    return true;
}

/* Moves the neighbour on either side, or all on that side, up to the input's own time. */
static bool take_its_place(const struct search *search, struct draft *draft, size_t gone,
                           size_t way) {
    bool moves_all = way / 2;
    if (way % 2 && gone)
        draft_shift(search, draft, moves_all ? 0 : gone - 1, gone,
                    ticks_between(search, gone - 1, gone));
    else if (way % 2 == 0 && gone + 1 < draft->count)
        draft_shift(search, draft, gone + 1, moves_all ? draft->count : gone + 2,
                    -ticks_between(search, gone, gone + 1));
    return true;
}

/* Moves the later inputs, or all of them, on by the input's own length, or by a round time. */
static bool postpone(const struct search *search, struct draft *draft, size_t gone, size_t way) {
    static const int64_t delays_s[] = {0, 1, 2, 5, 10, 20, 60, 300};
    const struct effect *effect = &search->effects[gone];
    int64_t delay_us = delays_s[way / 2] * SECOND_US;
    if (!delay_us && effect->start_us.set && effect->end_us.set)
        delay_us = effect->end_us.value - effect->start_us.value;
    draft_shift(search, draft, way % 2 ? 0 : gone, draft->count,
                tick_at_or_after(delay_us, search->tick_rate));
    return search_tick_of(search, &draft->items[draft->count - 1]) < search->end_tick;
}

/* Sends each `to: random` to the place that it drew. */
static bool pin_routes(const struct search *search, struct draft *draft, size_t gone, size_t way) {
    (void)way;
    for (size_t i = gone + 1; i < draft->count; i++) {
        const char *json = draft->items[i].command;
        struct maybe_point destination = search->effects[i].destination;
        const struct json_part *to =
            destination.set ? command_member(json, command_parts(json, draft->arena), "to") : NULL;
        if (!to || strncmp(json + to->value, "\"random\"", to->end - to->value) != 0)
            continue;
        char point[3][DECIMAL_TEXT_SIZE];
        char text[sizeof point + 4];
        (void)snprintf(text, sizeof text, "[%s,%s,%s]",
                       decimal_format(destination.value.x, 3, point[0]),
                       decimal_format(destination.value.y, 3, point[1]),
                       decimal_format(destination.value.z, 3, point[2]));
        const char *pinned = command_with(json, *to, text, draft->arena);
        const struct json_part *within =
            command_member(pinned, command_parts(pinned, draft->arena), "within");
        pinned = within ? command_without(pinned, *within, draft->arena) : pinned;
        if (search_allows(search, json, pinned))
            draft->items[i].command = pinned;
    }
    return true;
}

/* Finds the name of a copy in the inputs from `from` on, after skipping some different ones. */
static bool find_copy(const struct draft *draft, size_t from, size_t skipped,
                      struct copy_name *name) {
    uint64_t seen[MOST_RENAMED];
    size_t count = 0;
    for (size_t i = from; i < draft->count; i++) {
        const char *json = draft->items[i].command;
        struct json_parts parts = json ? command_parts(json, draft->arena) : (struct json_parts){0};
        for (size_t p = 0; p < parts.count; p++) {
            if (!command_name_at(json, parts.items[p], name) || name->number < 2)
                continue;
            size_t place = 0;
            seen[count] = hash_bytes(0, name->stem, name->size);
            while (seen[place] != seen[count])
                place++;
            if (place == count && count++ == skipped)
                return true;
        }
    }
    return false;
}

/* Without a spawn, each later copy has a number that is one less. The first spawned copy has no
 * number, unless its template has a `count`. */
static bool renumber(const struct search *search, struct draft *draft, size_t gone, size_t way) {
    struct copy_name name;
    if (!find_copy(draft, gone + 1, way / 2, &name))
        return false;
    for (size_t i = gone + 1; i < draft->count; i++) {
        const char *json = draft->items[i].command;
        if (!json)
            continue;
        draft->items[i].command =
            command_renumber(json, &name, INT64_MAX, 1, way % 2 == 0, draft->arena);
        if (draft->items[i].command != json &&
            !search_allows(search, json, draft->items[i].command))
            return false;
    }
    return true;
}

/* A rule's random numbers depend on the time, so another tick gives another chance. */
static bool nudge(const struct search *search, struct draft *draft, size_t gone, size_t way) {
    draft_shift(search, draft, gone, draft->count, (int64_t)way + 1);
    return gone + 1 < draft->count;
}

static const struct amend {
    bool (*change)(const struct search *search, struct draft *draft, size_t gone, size_t way);
    size_t ways;
} amends[] = {{start_on_time, 2}, {renumber, 2 * (size_t)MOST_RENAMED},
              {pin_routes, 1},    {take_its_place, 4},
              {postpone, 16},     {nudge, MOST_NUDGES}};

static bool make_amended(const struct search *search, const void *context, size_t index,
                         struct draft *draft) {
    const struct amend *amend = context;
    size_t gone = index % draft->count;
    if (!amend->change(search, draft, gone, index / draft->count))
        return false;
    draft_remove(draft, gone, gone + 1);
    return true;
}

void remove_and_amend(struct search *search) {
    size_t count = search->best.count;
    size_t most = search_allowance(search, LEAST_AMENDS);
    if (count < 2)
        return;
    effects_trace(search);
    for (size_t i = 0; i < COUNT_OF(amends); i++) {
        size_t tries = amends[i].ways * count;
        size_t limit = amends[i].change == nudge ? most / 8 : most;
        if (search_first(search, make_amended, &amends[i], tries < limit ? tries : limit))
            return;
    }
}
