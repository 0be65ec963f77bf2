/* The descriptors of the structs and enums in structs.inl. */
#include "record/structs.h"

#define STRUCT(tag, rows)                                                                          \
    static const struct member tag##_members[] = {rows};                                           \
    const struct type type_##tag = STRUCT_TYPE(tag, tag##_members);
#define ITEM(tag, key, member, json, type) {key, json, &(type), offsetof(struct tag, member)},
#define LIST(tag, item) const struct type type_##tag = LIST_TYPE(#tag, &type_##item);
#define ENUM(descriptor, tag, name, rows)                                                          \
    static const char *const tag##_names[] = {rows};                                               \
    const struct type descriptor = ENUM_TYPE(name, tag##_names);
#define VALUE(enumerator, name) name,
#include "record/expand.inl"

_Static_assert(COUNT_OF(recovery_names) == RECOVERY_COUNT, "update RECOVERY_COUNT in structs.h");
