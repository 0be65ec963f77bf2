/* The descriptors of the saved structs, and the copying that members.inl declares. */
#include "render/snapshot/format.h"

/* A table is indexed by key, so the rows may be in any order and a repeated key is a warning. A
 * retired key is read as encoded bytes into a spare member, and is never written. */
#define ROW(tag, key, member, type)                                                                \
    [key] = {key, #member, &(type), offsetof(struct saved_##tag, member)},
#define SAVED(tag, rows)                                                                           \
    static const struct member saved_##tag##_members[] = {rows};                                   \
    const struct type type_saved_##tag = STRUCT_TYPE(saved_##tag, saved_##tag##_members);
#define EXTRA(tag, rows)                                                                           \
    static const struct member saved_##tag##_members[] = {rows};                                   \
    const struct type type_saved_##tag = STRUCT_TYPE(saved_##tag, saved_##tag##_members);
#define SEVERAL(tag)                                                                               \
    const struct type type_saved_##tag##_list = LIST_TYPE("saved_" #tag "_list", &type_saved_##tag);
#define NUMBER(tag, key, member, low, high) ROW(tag, key, member, type_int)
#define DEADLINE(tag, key, member) ROW(tag, key, member, type_maybe_time)
#define PLAIN(tag, key, member, type) ROW(tag, key, member, type)
#define NAME(tag, key, member) ROW(tag, key, member, type_text)
#define INNER(tag, key, member, inner) ROW(tag, key, member, type_saved_##inner)
#define LINK(tag, key, member, type) ROW(tag, key, member, type)
#define DERIVED(tag, member)
#define RETIRED(tag, key) ROW(tag, key, retired_##key, type_cbor)
#include "render/snapshot/members.inl"

const struct type *const saved_item_types[SAVED_ITEM_COUNT] = {
    [SAVED_ENTITY] = &type_saved_shown_entity,
    [SAVED_DRIFT] = &type_saved_drift,
    [SAVED_JOB] = &type_saved_job,
    [SAVED_DOOR] = &type_saved_shown_door,
    [SAVED_RENDER] = &type_saved_render,
};

void saved_refuse(struct render *render, const char *what) {
    pool_fail(&render->pool, STATUS_DAMAGED, "the renderer's saved state is damaged: %s", what);
}

static int64_t in_range(struct render *render, int64_t value, int64_t low, int64_t high,
                        const char *what) {
    SAVED_REQUIRE(render, is_within(value, low, high), what);
    return value;
}

int64_t deadline_unpack(struct render *render, struct maybe_int saved, const char *what) {
    return saved.set ? in_range(render, saved.value, 0, TIME_LIMIT_US, what) : NEVER_US;
}

#define SAVED(tag, rows)                                                                           \
    void tag##_pack(struct saved_##tag *saved, const struct tag *live) {                           \
        (void)saved, (void)live;                                                                   \
        rows                                                                                       \
    }
#define EXTRA(tag, rows)
#define SEVERAL(tag)
#define NUMBER(tag, key, member, low, high) saved->member = (int64_t)live->member;
#define DEADLINE(tag, key, member) saved->member = deadline_pack(live->member);
#define PLAIN(tag, key, member, type) saved->member = live->member;
#define NAME(tag, key, member) saved->member = live->member;
#define INNER(tag, key, member, inner) inner##_pack(&saved->member, &live->member);
#define LINK(tag, key, member, type)
#define DERIVED(tag, member)
#define RETIRED(tag, key)
#include "render/snapshot/members.inl"

#define SAVED(tag, rows)                                                                           \
    void tag##_unpack(struct render *render, struct tag *live, const struct saved_##tag *saved) {  \
        (void)render, (void)saved, (void)live;                                                     \
        rows                                                                                       \
    }
#define EXTRA(tag, rows)
#define SEVERAL(tag)
#define OUT_OF_RANGE(tag, member) #tag "." #member " is out of range"
#define NUMBER(tag, key, member, low, high)                                                        \
    live->member = (__typeof__(live->member))in_range(render, saved->member, low, high,            \
                                                      OUT_OF_RANGE(tag, member));
#define DEADLINE(tag, key, member)                                                                 \
    live->member = deadline_unpack(render, saved->member, OUT_OF_RANGE(tag, member));
#define PLAIN(tag, key, member, type) live->member = saved->member;
#define NAME(tag, key, member) live->member = render_name(render, saved->member);
#define INNER(tag, key, member, inner) inner##_unpack(render, &live->member, &saved->member);
#define LINK(tag, key, member, type)
#define DERIVED(tag, member)
#define RETIRED(tag, key)
#include "render/snapshot/members.inl"
