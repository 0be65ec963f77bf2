/* The format of a renderer's snapshot. It is a sequence of items, each the CBOR array
 * [kind, struct], in the order of their kinds. members.inl declares the structs.
 *
 * The order of the items is the order of the renderer's own lists. The queue is not saved: a job
 * says which entries it has, and the jobs are in the order in which they entered. */
#pragma once

#include "render/arb.h"
#include "render/crowd/crowd.h"
#include "render/door.h"
#include "render/drift.h"

/* The numbers of these two enums are permanent, as are those of enum job_stage. */
enum saved_item {
    SAVED_ENTITY,
    SAVED_DRIFT,
    SAVED_JOB,
    SAVED_DOOR,
    SAVED_RENDER, /* exactly one, so a snapshot that is cut short is noticed */
    SAVED_ITEM_COUNT,
};

/* What a halted walker waits for, besides its `retry_us`. */
enum saved_halt { HALT_FOR_TIME, HALT_FOR_TICK, HALT_FOR_STEP };

typedef struct cue c_type_cue;

#define SAVED(tag, rows) MANIFEST_TYPE(type_saved_##tag, struct saved_##tag{rows});
#define EXTRA(tag, rows) MANIFEST_TYPE(type_saved_##tag, struct saved_##tag{rows});
#define SEVERAL(tag) MANIFEST_TYPE(type_saved_##tag##_list, LIST_OF(struct saved_##tag));
#define NUMBER(tag, key, member, low, high) int64_t member;
#define DEADLINE(tag, key, member) struct maybe_int member;
#define PLAIN(tag, key, member, type) c_##type member;
#define NAME(tag, key, member) const char *member;
#define INNER(tag, key, member, inner) struct saved_##inner member;
#define LINK(tag, key, member, type) c_##type member;
#define DERIVED(tag, member)
#define RETIRED(tag, key) struct span retired_##key;
#include "render/snapshot/members.inl"

/* For each SAVED struct, TAG_pack and TAG_unpack copy all but the LINKs. Unpacking fails the pool
 * if a number is out of its range. */
#define SAVED(tag, rows)                                                                           \
    void tag##_pack(struct saved_##tag *saved, const struct tag *live);                            \
    void tag##_unpack(struct render *render, struct tag *live, const struct saved_##tag *saved);
#define EXTRA(tag, rows)
#define SEVERAL(tag)
#include "render/snapshot/members.inl"

extern const struct type *const saved_item_types[SAVED_ITEM_COUNT];

/* Fails the pool with STATUS_DAMAGED unless `sound`. `what` names the part that is not. */
#define SAVED_REQUIRE(render, sound, what) ((sound) ? (void)0 : saved_refuse(render, what))
_Noreturn void saved_refuse(struct render *render, const char *what);

static inline struct maybe_int deadline_pack(int64_t time_us) {
    return time_us == NEVER_US ? (struct maybe_int){0} : SOME_INT(time_us);
}

int64_t deadline_unpack(struct render *render, struct maybe_int saved, const char *what);
