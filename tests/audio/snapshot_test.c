/* Saving and restoring audio, against audio that was left alone. */
#include "audio/follower.h"
#include "audio/state.h"
#include "sim/random_scenario.h"

static struct error error;

static void require_same(struct bytes a, struct bytes b, const char *what, int64_t at_us) {
    REQUIRE(span_equal(bytes_span(&a), bytes_span(&b)), "%s differ by %f s", what,
            (double)at_us / 1e6);
}

/* Follows the cues twice: a cue at a time, with a restore after one call in `odds`; and
 * undisturbed, in batches. `watch` may be NULL. Returns the size of the records. */
static size_t compare_with_undisturbed(const struct content *content, int64_t end_us, uint64_t odds,
                                       void (*watch)(struct follower *follower)) {
    struct bytes cues = follower_cues(content, end_us);
    struct follower calm = follower_start(content, &cues);
    struct follower jolted = follower_start(content, &cues);
    struct random random = {.key = content->hash};
    for (int64_t tick = 0, at_us = 0; at_us < end_us;) {
        bool takes_cue = follower_next_us(&jolted) < at_us;
        if (takes_cue)
            follower_take_cue(&jolted);
        else
            follower_run_until(&jolted, at_us);
        if (!random_below(&random, odds))
            follower_restore(&jolted);
        if (watch)
            watch(&jolted);
        if (takes_cue)
            continue;
        if (!random_below(&random, 20)) {
            follower_run_until(&calm, at_us);
            struct bytes states[] = {follower_save(&calm), follower_save(&jolted)};
            require_same(calm.out, jolted.out, "the records", at_us);
            require_same(states[0], states[1], "the snapshots", at_us);
            bytes_release(&states[0]);
            bytes_release(&states[1]);
        }
        at_us = tick_start_us(++tick, content->tick_rate);
    }
    follower_run_until(&calm, audio_time_us(jolted.audio));
    follower_run_until(&calm, NEVER_US);
    follower_run_until(&jolted, NEVER_US);
    require_same(calm.out, jolted.out, "the records", end_us);
    size_t size = calm.out.size;
    follower_release(&calm);
    follower_release(&jolted);
    bytes_release(&cues);
    return size;
}

/* ---- A snapshot as a list of entries, and an entry as a tree of members */

struct decoded_entry {
    enum state_entry_kind kind;
    union state_entry is;
};

static bool take_entry(struct span *state, struct arena *arena, struct decoded_entry *entry) {
    uint64_t kind = 0;
    struct span body;
    if (codec_take_pair(state, &kind, &body))
        return false;
    entry->kind = (enum state_entry_kind)kind;
    REQUIRE_OK(codec_get(body, state_entry_type(entry->kind), arena, &entry->is, &error), error);
    return true;
}

typedef void member_visitor(void *context, const struct member *member, void *value);

static void visit_members(const struct type *type, void *value, member_visitor *visit,
                          void *context) {
    for (size_t i = 0; type->form == FORM_LIST && i < type_list(value).count; i++)
        visit_members(type->item, (char *)type_list(value).items + i * type->item->size, visit,
                      context);
    for (size_t i = 0; type->form == FORM_STRUCT && i < type->count; i++) {
        visit(context, &type->members[i], (char *)value + type->members[i].offset);
        visit_members(type->members[i].type, (char *)value + type->members[i].offset, visit,
                      context);
    }
}

/* The members that have been seen with a value. */
static struct {
    const struct member *items[1024];
    size_t count;
} used;

static bool is_used(const struct member *member) {
    for (size_t i = 0; i < used.count; i++)
        if (used.items[i] == member)
            return true;
    return false;
}

static void note_member(void *context, const struct member *member, void *value) {
    (void)context;
    if (!type_is_default(member->type, value) && !is_used(member))
        used.items[used.count++] = member;
}

static void note_members(struct follower *follower) {
    struct bytes state = follower_save(follower);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct span rest = bytes_span(&state);
    for (struct decoded_entry entry; take_entry(&rest, &arena, &entry);)
        visit_members(state_entry_type(entry.kind), &entry.is, note_member, NULL);
    pool_release(&pool);
    bytes_release(&state);
}

static void list_unused(const struct type *type, struct bytes *names) {
    if (type->item)
        list_unused(type->item, names);
    for (size_t i = 0; type->members && i < type->count; i++) {
        REQUIRE(!i || type->members[i].key > type->members[i - 1].key, "%s has a key out of order",
                type->name);
        if (!is_used(&type->members[i]))
            bytes_printf(names, " %s.%s", type->name, type->members[i].name);
        list_unused(type->members[i].type, names);
    }
}

/* Only a late simulation freezes a flight, or changes the rate of a clip. */
static void use_the_rest(const struct content *content) {
    static const struct point flight[] = {{500, 0, 500}, {1500, 0, 500}};
    struct bytes cues = {0};
    record_put(&cues, RECORD_CUE,
               &(struct cue){CUE_MOVE, 0, 1, "ann", .points = {flight, 2}, .duration_us = SECOND_US,
                             .offset_us = SECOND_US / 4});
    record_put(
        &cues, RECORD_CUE,
        &(struct cue){CUE_CLIP, 0, 2, "cat", .clip = "hop", .offset_us = 1000, .rate = 1500});
    struct follower follower = follower_start(content, &cues);
    audio_name_footfalls(follower.audio);
    follower_run_until(&follower, SECOND_US);
    follower_restore(&follower);
    note_members(&follower);
    follower_release(&follower);
    bytes_release(&cues);
}

/* A member that a restore gets wrong changes the records, but only if the scenario uses it. */
TEST(a_restore_after_any_call_changes_nothing_and_the_scenario_uses_every_member) {
    struct content *content = fixture_content(noisy_scenario);
    ck_assert_uint_gt(compare_with_undisturbed(content, 9 * SECOND_US, 1, note_members), 20000);
    use_the_rest(content);
    struct bytes unused = {0};
    for (enum state_entry_kind kind = 0; kind < STATE_ENTRY_KINDS; kind++)
        list_unused(state_entry_type(kind), &unused);
    REQUIRE(!unused.size, "noisy_scenario must also set%s", bytes_text(&unused));
    content_destroy(content);
}

static const char *const examples[] = {"runner/runner.yaml", "household/household.yaml",
                                       "godot/yard.yaml"};

TEST_EACH(the_examples_go_on_as_they_would, COUNT_OF(examples)) {
    struct content *content = NULL;
    REQUIRE_OK(content_load(source_path(scratch_printf("examples/%s", examples[index])), NULL,
                            &content, &error),
               error);
    content->listener = content->listener ? content->listener : content->cast.items[0].name;
    ck_assert_uint_gt(compare_with_undisturbed(content, 20 * SECOND_US, 30, NULL), 0);
    content_destroy(content);
}

TEST_EACH(random_scenarios_go_on_as_they_would, 12) {
    struct bytes text = {0};
    struct content *content = NULL;
    for (uint64_t seed = (uint64_t)index * 100; !content; seed++) {
        REQUIRE(seed % 100 < 10, "%s", error.message);
        text.size = 0;
        bytes_append_text(&text, "troupe: 1\n");
        random_scenario(seed, &text);
        (void)content_load_text("s.yaml", bytes_span(&text), NULL, &content, &error);
    }
    /* Every entity hums and has a character, so that every cue matters. */
    struct content *noisy = fixture_content(noisy_scenario);
    struct sound *hum = (struct sound *)content->all_sounds.items;
    hum->spread = (struct spread){1000, 30000, FALLOFF_LINEAR};
    for (size_t i = 0; i < content->cast.count; i++) {
        struct kind *kind = (struct kind *)content->cast.items[i].kind;
        kind->hum = hum;
        kind->character = kind->actor ? map_get_text(&noisy->characters, "boy") : NULL;
    }
    content->listener = content->cast.items[0].name;
    ck_assert_uint_gt(compare_with_undisturbed(content, 15 * SECOND_US, 8, NULL), 500);
    content_destroy(noisy);
    content_destroy(content);
    bytes_release(&text);
}

TEST(what_has_come_and_gone_takes_no_room) {
    struct content *content = fixture_content(noisy_scenario);
    struct bytes cues = {0};
    for (int64_t i = 0; i < 300; i++) {
        const char *pump = scratch_printf("pump_%d", (int)i);
        const char *boy = scratch_printf("boy_%d", (int)i);
        struct maybe_point at = SOME_POINT(point_make(1500, 0, 1500));
        int64_t at_us = i * 50000;
        const struct cue life[] = {{CUE_SPAWN, at_us, 1, pump, .at = at, .like = "pump"},
                                   {CUE_SPAWN, at_us, 1, boy, .at = at, .like = "bob"},
                                   {CUE_PARENT, at_us, 1, pump, .parent = boy},
                                   {CUE_SOUND, at_us, 1, boy, .at = at, .sound = "knock"},
                                   {CUE_REMOVE, at_us + 40000, 1, .actor = i % 2 ? boy : pump},
                                   {CUE_REMOVE, at_us + 45000, 1, .actor = i % 2 ? pump : boy}};
        for (size_t k = 0; k < COUNT_OF(life); k++)
            record_put(&cues, RECORD_CUE, &life[k]);
    }
    struct follower busy = follower_start(content, &cues);
    struct follower idle = follower_start(content, &(struct bytes){0});
    follower_run_until(&busy, 20 * SECOND_US);
    follower_run_until(&idle, 20 * SECOND_US);
    struct bytes states[] = {follower_save(&busy), follower_save(&idle)};
    ck_assert_uint_lt(states[0].size, states[1].size + 20);
    bytes_release(&states[0]);
    bytes_release(&states[1]);
    follower_release(&busy);
    follower_release(&idle);
    bytes_release(&cues);
    content_destroy(content);
}

/* The file was saved 3.7 s into noisy_scenario, by the first release that had snapshots. Never
 * write it again. */
TEST(a_stored_snapshot_is_read_as_it_was_written) {
    struct content *content = fixture_content(noisy_scenario);
    struct span stored = scratch_read_bytes(source_path("tests/audio/noisy.snapshot"));
    struct follower follower = {.content = content};
    REQUIRE_OK(audio_restore(content, content->seed, (struct sector_source){0}, stored,
                             &follower.audio, &error),
               error);
    ck_assert_int_eq(audio_time_us(follower.audio), 3700000);
    struct bytes again = follower_save(&follower);
    ck_assert(span_equal(bytes_span(&again), stored));
    REQUIRE_OK(audio_recap(follower.audio, &follower.out, &error), error);
    ck_assert_str_eq(follower_loops(bytes_span(&follower.out)),
                     "bed drone 51.279/40; lamp buzz 18.188/50; pump whirr 34.522/80; radio buzz "
                     "29.362/50; twin whirr 97.442/100");
    bytes_release(&again);
    follower_release(&follower);
    content_destroy(content);
}

/* ---- Recaps */

static struct audio_cue last_space(const struct bytes *records, struct arena *arena) {
    struct audio_cue last = {0};
    struct span rest = bytes_span(records);
    for (struct record record; !record_take(&rest, &record);) {
        struct audio_cue cue = {0};
        if (record.kind != RECORD_CHARACTER)
            REQUIRE_OK(record_get(&record, arena, &cue, &error), error);
        last = cue.kind == AUDIO_SPACE ? cue : last;
    }
    return last;
}

TEST(a_recap_sounds_as_all_the_cues_so_far_do) {
    struct content *content = fixture_content(noisy_scenario);
    struct bytes cues = follower_cues(content, NEVER_US);
    struct follower follower = follower_start(content, &cues);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    for (int64_t at_us = SECOND_US / 2; at_us < 9 * SECOND_US; at_us += SECOND_US / 2) {
        follower_run_until(&follower, at_us);
        follower_restore(&follower);
        struct bytes recap = {0};
        REQUIRE_OK(audio_recap(follower.audio, &recap, &error), error);
        ck_assert_str_eq(follower_loops(bytes_span(&recap)),
                         follower_loops(bytes_span(&follower.out)));
        REQUIRE_CONTAINS(follower_loops(bytes_span(&recap)), "bed drone");
        struct audio_cue spaces[] = {last_space(&recap, &arena), last_space(&follower.out, &arena)};
        struct bytes encoded[2] = {0};
        ck_assert(spaces[0].tail && spaces[0].at_us == at_us);
        spaces[1].at_us = at_us;
        for (size_t i = 0; i < COUNT_OF(spaces); i++)
            codec_put(&encoded[i], &type_audio_cue, &spaces[i]);
        require_same(encoded[0], encoded[1], "the spaces", at_us);
        bytes_release(&encoded[0]);
        bytes_release(&encoded[1]);
        bytes_release(&recap);
    }
    pool_release(&pool);
    follower_release(&follower);
    bytes_release(&cues);
    content_destroy(content);
}

/* ---- Snapshots edited by hand */

struct mutation {
    struct random *random;
    int64_t now_us;
    uint64_t seen;
    const struct type *type; /* of the member chosen so far */
    void *value;
};

static void choose_member(void *context, const struct member *member, void *value) {
    struct mutation *mutation = context;
    if (member->type->form == FORM_STRUCT || random_below(mutation->random, ++mutation->seen))
        return;
    mutation->type = member->type;
    mutation->value = value;
}

/* Bounds are mostly powers of two or of ten, or the snapshot's time. */
static int64_t odd_number(const struct mutation *mutation, int64_t was) {
    struct random *random = mutation->random;
    int64_t power = 1;
    for (uint64_t digits = random_below(random, 16); digits; digits--)
        power *= 10;
    const int64_t centres[] = {
        0, 0, 3, was, mutation->now_us, power, -power, INT64_C(1) << random_below(random, 53)};
    return centres[random_below(random, COUNT_OF(centres))] + random_between(random, -1, 1);
}

static struct point odd_point(const struct mutation *mutation) {
    return point_make(odd_number(mutation, 8500), odd_number(mutation, 1600),
                      odd_number(mutation, 1500));
}

static void mutate_member(const struct mutation *mutation) {
    struct random *random = mutation->random;
    void *value = mutation->value;
    struct points *points = value;
    switch (random_below(random, 6) ? mutation->type->form : FORM_LIST) {
    case FORM_INT:
    case FORM_HASH:
        *(int64_t *)value = odd_number(mutation, *(int64_t *)value);
        break;
    case FORM_MAYBE_INT:
        *(struct maybe_int *)value = SOME_INT(odd_number(mutation, 0));
        break;
    case FORM_BOOL:
        *(bool *)value = !*(bool *)value;
        break;
    case FORM_TEXT:
        *(const char **)value = PICK(random, "", "ann", "bob", "radio", "pump", "gate", "hop",
                                     "skid", "heel", "buzz", "drone", "knock", "footstep", "?");
        break;
    case FORM_POINT:
        *(struct point *)value = odd_point(mutation);
        break;
    case FORM_MAYBE_POINT:
        *(struct maybe_point *)value = SOME_POINT(odd_point(mutation));
        break;
    case FORM_POINTS:
        if (points->count && random_below(random, 2))
            ((struct point *)points->items)[--points->count / 2] = odd_point(mutation);
        break;
    default:
        memset(value, 0, mutation->type->size);
    }
}

/* Changes up to four members of one entry, or leaves it out, or repeats it. */
static struct bytes mutate(struct span state, struct random *random, int64_t now_us) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct decoded_entry entries[64];
    size_t count = 0;
    while (count < COUNT_OF(entries) && take_entry(&state, &arena, &entries[count]))
        count++;
    REQUIRE(count > 1 && !state.size, "the snapshot has %zu entries or more", count);
    size_t target = (size_t)random_below(random, count);
    if (entries[target].kind != STATE_CHARACTER) /* characters have most of the members */
        target = (size_t)random_below(random, count);
    uint64_t changes = random_below(random, 6);
    for (uint64_t i = 0; i < changes % 5; i++) {
        struct mutation mutation = {random, now_us, 0, NULL, NULL};
        visit_members(state_entry_type(entries[target].kind), &entries[target].is, choose_member,
                      &mutation);
        if (mutation.type)
            mutate_member(&mutation);
    }
    struct bytes edited = {0};
    size_t again = changes == 5 ? (size_t)random_below(random, count) : count;
    for (size_t i = 0; i < count; i++) {
        if (i != target || changes)
            state_put(&edited, entries[i].kind, &entries[i].is);
        if (i == again)
            state_put(&edited, entries[target].kind, &entries[target].is);
    }
    pool_release(&pool);
    return edited;
}

/* Returns whether the state was accepted. If so, it must then run, reload, save and restore. */
static bool survives(const struct follower *original, struct span state, int64_t now_us) {
    struct follower copy = {.content = original->content, .cues = original->cues};
    enum status status = audio_restore(copy.content, copy.content->seed, (struct sector_source){0},
                                       state, &copy.audio, &error);
    REQUIRE(status == STATUS_DAMAGED || status == STATUS_OK, "%s", error.message);
    if (status)
        return false;
    REQUIRE_OK(audio_recap(copy.audio, &copy.out, &error), error);
    follower_run_until(&copy, now_us + SECOND_US / 2);
    REQUIRE(copy.out.size < 1 << 24, "half a second gave %zu bytes of cues", copy.out.size);
    status = audio_reload(copy.audio, copy.content, &copy.out, &error);
    REQUIRE(status == STATUS_DAMAGED || status == STATUS_OK, "%s", error.message);
    (void)follower_loops(bytes_span(&copy.out)); /* every cue can be decoded */
    follower_release(&copy);
    return true;
}

TEST_EACH(an_edited_snapshot_is_refused_or_runs_on, 4) {
    struct content *content = fixture_content(noisy_scenario);
    struct bytes cues = follower_cues(content, NEVER_US);
    struct follower follower = follower_start(content, &cues);
    struct random random = {.key = (uint64_t)index};
    int accepted = 0;
    int refused = 0;
    while (follower_next_us(&follower) != NEVER_US) {
        follower_take_cue(&follower);
        int64_t now_us = audio_time_us(follower.audio);
        struct bytes state = follower_save(&follower);
        for (int i = 0; i < 3; i++) {
            struct bytes edited = mutate(bytes_span(&state), &random, now_us);
            if (!random_below(&random, 8))
                edited.data[random_below(&random, edited.size)] = (uint8_t)random_next(&random);
            ++*(survives(&follower, bytes_span(&edited), now_us) ? &accepted : &refused);
            bytes_release(&edited);
        }
        state.size = (size_t)random_below(&random, state.size);
        REQUIRE(!survives(&follower, bytes_span(&state), now_us), "a cut snapshot was accepted");
        bytes_release(&state);
    }
    ck_assert(accepted > 20 && refused > 20);
    follower_release(&follower);
    bytes_release(&cues);
    content_destroy(content);
}
