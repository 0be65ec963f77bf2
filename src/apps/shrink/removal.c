/* The passes that only remove inputs. */
#include "apps/shrink/command_json.h"
#include "apps/shrink/effects.h"
#include "apps/shrink/passes.h"
#include "base/sort.h"

#include <string.h>

enum {
    LEAST_TRIALS = 64,
    LEAST_BEGINNINGS = 512,
    EXHAUSTIVE_INPUTS = 12, /* with so few, every subset of the given inputs is tried */
    MANY_INPUTS = 32,
    MOST_NAMES = 64,
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* ---- Inputs that did nothing */

static bool is_unused(const struct effect *effect) {
    return effect->has_asked && !effect->change_us.set &&
           (effect->has_failed || !effect->start_us.set);
}

static bool make_shorter(const struct search *search, const void *context, size_t index,
                         struct draft *draft) {
    (void)context;
    while (draft->count &&
           (!index || search_tick_of(search, &draft->items[draft->count - 1]) > search->goal_tick))
        draft->count--;
    return draft->count < search->best.count;
}

static bool make_used(const struct search *search, const void *context, size_t index,
                      struct draft *draft) {
    (void)context;
    (void)index;
    draft->count = 0;
    for (size_t i = 0; i < search->best.count; i++)
        if (!is_unused(&search->effects[i]))
            draft->items[draft->count++] = search->best.items[i];
    return draft->count < search->best.count;
}

void remove_unused(struct search *search) {
    if (search_first(search, make_shorter, NULL, 2))
        return;
    effects_trace(search);
    search_first(search, make_used, NULL, 1);
}

/* ---- Inputs that have a name in common */

struct mention {
    uint64_t name;
    size_t input;
};

struct mentions {
    VEC(struct mention) all; /* sorted by name, and then by input */
    VEC(size_t) firsts;      /* where each name begins in `all`, and then the end */
};

static int compare_mentions(const void *first, const void *second) {
    const struct mention *a = first;
    const struct mention *b = second;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->input > b->input) - (a->input < b->input);
}

/* A name is a key, a text, or the stem of a text that names a copy. */
static void add_mentions(struct search *search, size_t input, struct arena *arena,
                         struct mentions *mentions) {
    const char *json = search->best.items[input].command;
    json = json ? json : "{\"stall\":0}";
    struct json_parts parts = command_parts(json, arena);
    for (size_t i = 0; i < parts.count; i++) {
        struct json_part part = parts.items[i];
        struct copy_name name = {0};
        command_name_at(json, part, &name);
        struct span names[] = {{(const uint8_t *)json + part.start, part.value - part.start},
                               {(const uint8_t *)name.stem, name.size},
                               {(const uint8_t *)name.stem, name.stem_size}};
        for (size_t n = 0; n < COUNT_OF(names); n++)
            if (names[n].size)
                VEC_PUSH(search->pool, &mentions->all,
                         (struct mention){hash_bytes(0, names[n].data, names[n].size), input});
    }
}

static struct mentions find_mentions(struct search *search) {
    struct mentions mentions = {0};
    struct arena arena = {.pool = search->pool};
    for (size_t i = 0; i < search->best.count; i++, arena_reset(&arena))
        add_mentions(search, i, &arena, &mentions);
    arena_release(&arena);
    struct mention *all = mentions.all.items;
    sort_items(all, mentions.all.count, sizeof *all, compare_mentions);
    size_t kept = 0;
    for (size_t i = 0; i < mentions.all.count; i++) {
        if (!kept || all[i].name != all[kept - 1].name)
            VEC_PUSH(search->pool, &mentions.firsts, kept);
        if (!kept || compare_mentions(&all[i], &all[kept - 1]))
            all[kept++] = all[i];
    }
    mentions.all.count = kept;
    VEC_PUSH(search->pool, &mentions.firsts, kept);
    return mentions;
}

static void release_mentions(struct search *search, struct mentions *mentions) {
    VEC_RELEASE(search->pool, &mentions->all);
    VEC_RELEASE(search->pool, &mentions->firsts);
}

/* Among many names, only the common ones are worth a trial each. */
static bool make_without_name(const struct search *search, const void *context, size_t index,
                              struct draft *draft) {
    const struct mentions *mentions = context;
    size_t next = mentions->firsts.items[index];
    size_t end = mentions->firsts.items[index + 1];
    if (end - next < 2 || (end - next) * MOST_NAMES < search->best.count)
        return false;
    draft->count = 0;
    for (size_t i = 0; i < search->best.count; i++) {
        if (next < end && mentions->all.items[next].input == i)
            next++;
        else
            draft->items[draft->count++] = search->best.items[i];
    }
    return true;
}

void remove_by_name(struct search *search) {
    struct mentions mentions = find_mentions(search);
    search_first(search, make_without_name, &mentions, mentions.firsts.count - 1);
    release_mentions(search, &mentions);
}

/* Each mention is paired with the next of its name; and then with the one after that. */
static bool make_without_pair(const struct search *search, const void *context, size_t index,
                              struct draft *draft) {
    const struct mentions *mentions = context;
    const struct mention *all = mentions->all.items;
    size_t first = index % mentions->all.count;
    size_t second = first + 1 + index / mentions->all.count;
    (void)search;
    if (second >= mentions->all.count || all[first].name != all[second].name)
        return false;
    draft_remove(draft, all[second].input, all[second].input + 1);
    draft_remove(draft, all[first].input, all[first].input + 1);
    return true;
}

/* After a success it goes on from about the same place, since the pairs before that have failed. */
void remove_pairs(struct search *search) {
    bool found = true;
    for (size_t from = 0; found && search->best.count;) {
        struct mentions mentions = find_mentions(search);
        size_t to = 2 * mentions.all.count;
        found = search_range(search, make_without_pair, &mentions, from, &to);
        from = to - smaller(to, 2);
        release_mentions(search, &mentions);
    }
}

/* ---- Runs of consecutive inputs */

/* The inputs that follow may also move up to where the run began. */
static bool remove_run(const struct search *search, struct draft *draft, size_t from, size_t to,
                       bool closes_gap) {
    if (closes_gap && to == draft->count)
        return false;
    if (closes_gap)
        draft_shift(search, draft, to, draft->count,
                    search_tick_of(search, &draft->items[from]) -
                        search_tick_of(search, &draft->items[to]));
    draft_remove(draft, from, to);
    return true;
}

struct chunking {
    size_t size;
    bool closes_gap;
};

/* Chunks count from the end, so removing one does not renumber those that are still to be tried. */
static bool make_without_chunk(const struct search *search, const void *context, size_t index,
                               struct draft *draft) {
    const struct chunking *chunking = context;
    size_t to = draft->count - index * chunking->size;
    return remove_run(search, draft, to - smaller(to, chunking->size), to, chunking->closes_gap);
}

static void remove_each_chunk(struct search *search, struct chunking chunking) {
    for (size_t from = 0;;) {
        size_t to = (search->best.count + chunking.size - 1) / chunking.size;
        if (!search_range(search, make_without_chunk, &chunking, from, &to))
            return;
        from = to;
    }
}

void remove_chunks(struct search *search) {
    for (size_t size = search->best.count; size > 1;) {
        merge_chunks(search, size);
        size = (smaller(size, search->best.count) + 1) / 2;
        size += !size;
        remove_each_chunk(search, (struct chunking){size, false});
        if (search->best.count > MANY_INPUTS && size > 1)
            remove_each_chunk(search, (struct chunking){size, true});
    }
}

/* The first input that is kept may need the time of those before it, as for a longer walk. */
static bool make_ending(const struct search *search, const void *context, size_t index,
                        struct draft *draft) {
    (void)context;
    draft_remove(draft, 0, draft->count - index / 2);
    if (index % 2 && draft->count)
        draft->items[0].at_us = search_time_of(search, search->first_tick);
    return true;
}

void remove_beginning(struct search *search) {
    search_first(search, make_ending, NULL,
                 smaller(2 * search->best.count, search_allowance(search, LEAST_BEGINNINGS)));
}

/* Shorter runs come first. */
static bool make_without_run(const struct search *search, const void *context, size_t index,
                             struct draft *draft) {
    size_t from = index / 2;
    (void)context;
    for (size_t size = 2; size < draft->count; size++) {
        if (from + size <= draft->count)
            return remove_run(search, draft, from, from + size, index % 2);
        from -= draft->count - size + 1;
    }
    return false;
}

void remove_runs(struct search *search) {
    size_t count = smaller(search->best.count, UINT16_MAX);
    search_first(search, make_without_run, NULL,
                 smaller(count * count, search_allowance(search, LEAST_TRIALS)));
}

void remove_patiently(struct search *search) {
    search->looks_far = true;
    if (!search_first(search, make_shorter, NULL, 1))
        search_first(search, make_without_chunk, &(struct chunking){1, false},
                     smaller(search->best.count, search_allowance(search, LEAST_TRIALS)));
    search->looks_far = false;
}

/* ---- Subsets */

/* Returns the number of ways to choose `chosen` of `count`, or UINT32_MAX if there are more. */
static size_t count_choices(size_t count, size_t chosen) {
    uint64_t ways = chosen <= count;
    for (size_t i = 0; ways && i < smaller(chosen, count - chosen) && ways < UINT32_MAX; i++)
        ways = ways * (count - i) / (i + 1);
    return ways < UINT32_MAX ? (size_t)ways : UINT32_MAX;
}

struct choice {
    struct trial_inputs among;
    size_t chosen;
    bool keeps; /* the chosen inputs; otherwise the others */
};

/* Makes choice number `index`, in lexicographic order. */
static bool make_choice(const struct search *search, const void *context, size_t index,
                        struct draft *draft) {
    const struct choice *choice = context;
    size_t left = choice->chosen;
    (void)search;
    draft->count = 0;
    for (size_t i = 0; i < choice->among.count; i++) {
        size_t with = left ? count_choices(choice->among.count - i - 1, left - 1) : 0;
        bool is_chosen = index < with;
        left -= is_chosen;
        index -= is_chosen ? 0 : with;
        if (is_chosen == choice->keeps)
            draft->items[draft->count++] = choice->among.items[i];
    }
    return true;
}

void remove_subsets(struct search *search) {
    size_t left = search_allowance(search, LEAST_TRIALS);
    for (size_t chosen = 2; chosen < search->best.count && left; chosen++) {
        size_t count = smaller(count_choices(search->best.count, chosen), left);
        if (search_first(search, make_choice, &(struct choice){search->best, chosen, false}, count))
            return;
        left -= count;
    }
}

void keep_subsets(struct search *search) {
    struct trial_inputs given = search->given;
    bool found = false;
    search->looks_far = true;
    size_t left = search_allowance(
        search, given.count <= EXHAUSTIVE_INPUTS ? (size_t)1 << EXHAUSTIVE_INPUTS : 0);
    for (size_t chosen = 1; !found && chosen < search->best.count; chosen++) {
        size_t count = count_choices(given.count, chosen);
        if (count > left)
            break;
        found = search_first(search, make_choice, &(struct choice){given, chosen, true}, count);
        left -= count;
    }
    search->looks_far = false;
}
