/* Snapshots that have been edited are refused as damaged, or else play on to their end. */
#include "render/reel.h"
#include "render/snapshot/format.h"
#include "runtime/sessions.h"

enum { ROUNDS_A_STATE = 20, ITEM_LIMIT = 1000 };

struct decoded_item {
    uint64_t kind;
    void *saved;
};

/* A value somewhere in a decoded snapshot. */
struct edit_slot {
    const struct type *type;
    void *value;
};

struct state_editor {
    struct pool pool;
    struct arena arena;
    struct random random;
    struct span state;
    struct decoded_item items[ITEM_LIMIT];
    size_t count;
    VEC(struct edit_slot) slots;
    struct bytes edited;
};

/* Most of an operation's members, and most parts of a job, are unused; these are rarely chosen. */
static void find_slots(struct state_editor *editor, const struct type *type, void *value) {
    bool unused = type_is_default(type, value);
    if (unused && (type->form == FORM_STRUCT || random_below(&editor->random, 3)))
        return;
    VEC_PUSH(&editor->pool, &editor->slots, (struct edit_slot){type, value});
    for (size_t i = 0; type->item && i < type_list(value).count; i++)
        find_slots(editor, type->item, (char *)type_list(value).items + i * type->item->size);
    for (size_t i = 0; type->members && i < type->count; i++)
        if (type != &type_op || !random_below(&editor->random, 3))
            find_slots(editor, type->members[i].type, (char *)value + type->members[i].offset);
}

static int64_t other_number(struct random *random, int64_t number) {
    const int64_t choices[] = {0,
                               -1,
                               number + 1,
                               number - 1,
                               number * 2,
                               number / 2,
                               random_between(random, 0, 5),
                               random_between(random, 0, 200),
                               number + random_between(random, -3000000, 3000000),
                               TIME_LIMIT_US,
                               -TIME_LIMIT_US,
                               (INT64_C(1) << 53) - 1};
    return choices[random_below(random, COUNT_OF(choices))];
}

/* Drops, repeats or swaps an item, or adds an empty one. */
static void edit_list(struct state_editor *editor, size_t size, void *value) {
    struct any_list list = type_list(value);
    char *items = arena_alloc(&editor->arena, list.count + 1, size);
    uint64_t how = list.count ? random_below(&editor->random, 4) : 3;
    if (list.count) {
        size_t at = (size_t)random_below(&editor->random, list.count) * size;
        size_t last = (list.count - 1) * size;
        memcpy(items, list.items, last + size);
        if (how == 0)
            memmove(items + at, items + at + size, last - at);
        if (how == 1 || how == 2)
            memcpy(items + last + (how == 1 ? size : 0), (const char *)list.items + at, size);
        if (how == 2)
            memcpy(items + at, (const char *)list.items + last, size);
    }
    list = (struct any_list){items, list.count + how % 2 - (how == 0)};
    memcpy(value, &list, sizeof list);
}

static struct edit_slot any_slot(struct state_editor *editor) {
    return editor->slots.items[random_below(&editor->random, editor->slots.count)];
}

static void edit_slot(struct state_editor *editor, struct edit_slot slot) {
    struct random *random = &editor->random;
    enum form form = slot.type->form;
    struct edit_slot donor = any_slot(editor);
    for (int tries = 0; tries < 50 && donor.type != slot.type; tries++)
        donor = any_slot(editor);
    if (form == FORM_BOOL) {
        *(bool *)slot.value = !*(bool *)slot.value;
    } else if (donor.type == slot.type && !random_below(random, 3)) {
        type_copy(&editor->pool, slot.type, slot.value, donor.value);
    } else if (form == FORM_INT) {
        *(int64_t *)slot.value = other_number(random, *(int64_t *)slot.value);
    } else if (form == FORM_MAYBE_INT && random_below(random, 4)) {
        struct maybe_int *number = slot.value;
        *number = SOME_INT(other_number(random, number->value));
    } else if (form == FORM_LIST || form == FORM_POINTS) {
        edit_list(editor, slot.type->item ? slot.type->item->size : sizeof(struct point),
                  slot.value);
    } else if (form == FORM_TEXT && random_below(random, 2)) {
        *(const char **)slot.value = PICK(random, "w0", "w1", "cup", "d0", "nobody", "");
    } else {
        memset(slot.value, 0, slot.type->size);
    }
}

/* Waits and doors have most invariants, and are a small part of a snapshot. */
static bool is_intricate(struct decoded_item item) {
    if (item.kind != SAVED_JOB)
        return item.kind == SAVED_RENDER;
    const struct saved_job *job = item.saved;
    return (job->stage != JOB_COMING && job->stage != JOB_STARTED && !job->entry) ||
           job->waiting.count || job->waiters.count || job->arb.groups.count ||
           job->walk.transits.route.items.count || job->walk.detour.count;
}

static void edit(void *context) {
    struct state_editor *editor = context;
    struct span rest = editor->state;
    struct span encoded;
    struct error error;
    for (struct decoded_item item = {0}; !codec_take_pair(&rest, &item.kind, &encoded);) {
        const struct type *type = saved_item_types[item.kind];
        REQUIRE_OK(codec_get_new(encoded, type, &editor->arena, &item.saved, &error), error);
        ENSURE(editor->count < ITEM_LIMIT);
        editor->items[editor->count++] = item;
        if (is_intricate(item) || !random_below(&editor->random, 6))
            find_slots(editor, type, item.saved);
    }
    /* Members that are next to each other are often checked against each other. */
    size_t first = (size_t)random_below(&editor->random, editor->slots.count);
    do
        edit_slot(
            editor,
            editor->slots.items[(first + random_below(&editor->random, 6)) % editor->slots.count]);
    while (!random_below(&editor->random, 3));
    struct any_list list = {editor->items, editor->count};
    if (!random_below(&editor->random, 10))
        edit_list(editor, sizeof(struct decoded_item), &list);
    for (const struct decoded_item *item = list.items; list.count--; item++) {
        codec_put_array(&editor->edited, 2);
        codec_put_number(&editor->edited, item->kind);
        if (item->saved)
            codec_put(&editor->edited, saved_item_types[item->kind], item->saved);
    }
}

static struct bytes edited_copy(struct span state, uint64_t seed) {
    struct state_editor editor = {.state = state,
                                  .random = random_stream(seed, "snapshot", "edits")};
    struct error error;
    editor.arena.pool = &editor.pool;
    REQUIRE_OK(pool_run(&editor.pool, edit, &editor, &error), error);
    pool_release(&editor.pool);
    return editor.edited;
}

/* Returns whether the restore took it. A failure in the play must be an error, and not a crash. */
static bool try_state(const struct deck *from, struct span state, bool reloads) {
    struct deck deck = {.reel = from->reel, .submitted = from->submitted, .frozen = from->frozen};
    deck_start(&deck);
    enum status status = deck_restore(&deck, state);
    REQUIRE(!status || status == STATUS_DAMAGED, "%s", deck.error.message);
    if (!status) {
        deck_round_trip(&deck);
        if (!reloads || !render_reload(deck.render, deck.content, &deck.error))
            deck_finish(&deck);
    }
    deck_release(&deck);
    return !status;
}

TEST_EACH(an_edited_snapshot_is_refused_or_plays_on, 8) {
    struct content *content = sessions_compile(reel_random_scenario((uint64_t)index, NULL));
    struct reel reel = reel_record(content, 200);
    struct deck deck = {.reel = &reel};
    int tried = 0;
    int taken = 0;
    deck_start(&deck);
    for (int64_t tick = 5; tick < reel.count; tick += 10) {
        REQUIRE(deck_give(&deck, index % 2 ? tick + 3 : 0) &&
                    deck_play(&deck, tick * 100000 + 50000),
                "%s", deck.error.message);
        struct bytes state = deck_save(&deck);
        for (int i = 0; i < ROUNDS_A_STATE; i++, tried++) {
            struct bytes edited =
                edited_copy(bytes_span(&state), hash_number((uint64_t)index, (uint64_t)tried));
            taken += try_state(&deck, bytes_span(&edited), i % 4 == 0);
            bytes_release(&edited);
        }
        bytes_release(&state);
    }
    REQUIRE(taken > tried / 10 && taken < tried * 9 / 10, "%d of %d were taken", taken, tried);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}

TEST(a_snapshot_that_is_cut_short_is_refused) {
    struct content *content = sessions_compile(reel_random_scenario(1, NULL));
    struct reel reel = reel_record(content, 50);
    struct deck deck = {.reel = &reel};
    deck_start(&deck);
    ck_assert(deck_play(&deck, 4 * SECOND_US));
    struct bytes state = deck_save(&deck);
    for (size_t size = 0; size < state.size; size++)
        REQUIRE(deck_restore(&deck, (struct span){state.data, size}) == STATUS_DAMAGED,
                "%d bytes were taken", (int)size);
    bytes_release(&state);
    deck_release(&deck);
    reel_release(&reel);
    content_destroy(content);
}
