/* Every member of the renderer's structs has a row in members.inl. */
#include "render/snapshot/format.h"
#include "support/test.h"

#if defined(__has_builtin) && !defined(__clang_analyzer__)
#if __has_builtin(__builtin_clear_padding)
#define CAN_FIND_PADDING
#endif
#endif

#ifdef CAN_FIND_PADDING
static void require_cleared(const char *tag, const void *value, size_t size) {
    for (size_t i = 0; i < size; i++)
        REQUIRE(!((const unsigned char *)value)[i],
                "the member at byte %d of struct %s has no row in src/render/snapshot/members.inl",
                (int)i, tag);
}
#endif

/* Fills each struct, and then clears its padding and the members that have rows. */
TEST(every_member_has_a_row) {
#ifdef CAN_FIND_PADDING
#define SAVED(tag, rows)                                                                           \
    {                                                                                              \
        struct tag live;                                                                           \
        memset(&live, 0xff, sizeof live);                                                          \
        __builtin_clear_padding(&live);                                                            \
        rows require_cleared(#tag, &live, sizeof live);                                            \
    }
#define EXTRA(tag, rows)
#define SEVERAL(tag)
#define DERIVED(tag, member) memset(&live.member, 0, sizeof(__typeof__(live.member)));
#define NUMBER(tag, key, member, low, high) DERIVED(tag, member)
#define DEADLINE(tag, key, member) DERIVED(tag, member)
#define PLAIN(tag, key, member, type) DERIVED(tag, member)
#define NAME(tag, key, member) DERIVED(tag, member)
#define INNER(tag, key, member, inner) DERIVED(tag, member)
#define LINK(tag, key, member, type) DERIVED(tag, member)
#define RETIRED(tag, key)
#include "render/snapshot/members.inl"
#else
    SKIP("this compiler cannot tell padding from members");
#endif
}
