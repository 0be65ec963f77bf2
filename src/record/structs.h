/* The recorded structs and enums as C types, expanded from structs.inl. Read that file instead. */
#pragma once

#include "record/type.h"

MANIFEST_TYPE(type_falloff, int64_t); /* enum falloff, of base/spread.h */
MANIFEST_TYPE(type_op_kind, int64_t); /* enum op_kind, of op.h */

#define STRUCT(tag, rows) MANIFEST_TYPE(type_##tag, struct tag{rows});
#define ITEM(tag, key, member, json, type) c_##type member;
#define LIST(tag, item) STRUCT(tag, const struct item *items; size_t count;)
#define ENUM(descriptor, tag, name, rows)                                                          \
    enum tag { rows };                                                                             \
    MANIFEST_TYPE(descriptor, int64_t);
#define VALUE(enumerator, name) enumerator,
#include "record/expand.inl"

enum { RECOVERY_COUNT = RECOVERY_RESYNC + 1 };
