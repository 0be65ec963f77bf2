/* Random values of any described type. */
#include "record/random_value.h"

#include "support/test.h"

enum { DEPTH_LIMIT = 6 };

/* Of every width that CBOR has, and either sign. */
static int64_t any_number(struct random *random) {
    int64_t bound = (INT64_C(1) << random_below(random, 53)) - 1;
    return random_between(random, -bound, bound);
}

static const char *any_text(struct random *random) {
    static const char *const texts[] = {"", "ann", "q\"\\\n\x01\x7f\xc2\x9b",
                                        "caf\xc3\xa9 \xf0\x9f\x8e\xad",
                                        "longer than twenty-three bytes"};
    return texts[random_below(random, COUNT_OF(texts))];
}

static void fill(struct random *random, struct arena *arena, const struct type *type, void *value,
                 int depth);

static void fill_list(struct random *random, struct arena *arena, const struct type *item,
                      void *value, int depth) {
    size_t count = depth < DEPTH_LIMIT ? (size_t)random_below(random, 4) : 0;
    char *items = arena_try_alloc(arena, count + 1, item->size);
    REQUIRE(items, "out of memory");
    for (size_t i = 0; i < count; i++)
        fill(random, arena, item, items + i * item->size, depth);
    memcpy(value, &(struct any_list){items, count}, sizeof(struct any_list));
}

static struct point any_point(struct random *random) {
    int64_t x = any_number(random);
    int64_t y = any_number(random);
    return point_make(x, y, any_number(random));
}

static struct value any_item(struct random *random) {
    uint64_t choice = random_below(random, 5);
    if (choice == 4)
        return (struct value){.kind = VALUE_ENTITY, .text = any_text(random)};
    if (choice < 2)
        return (struct value){.kind = VALUE_BOOL, .number = (int64_t)choice};
    return choice == 2 ? (struct value){.kind = VALUE_NUMBER, .number = any_number(random)}
                       : (struct value){.kind = VALUE_TEXT, .text = any_text(random)};
}

static struct value any_value(struct random *random, struct arena *arena) {
    if (random_below(random, 4))
        return any_item(random);
    size_t count = (size_t)random_below(random, 4);
    struct value *items = arena_alloc(arena, count, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = any_item(random);
    return (struct value){.kind = VALUE_LIST, .list = {items, count}};
}

static void fill(struct random *random, struct arena *arena, const struct type *type, void *value,
                 int depth) {
    switch (type->form) {
    case FORM_INT:
        *(int64_t *)value =
            type->names ? (int64_t)random_below(random, type->count) : any_number(random);
        break;
    case FORM_MAYBE_INT:
        *(struct maybe_int *)value = SOME_INT(any_number(random));
        break;
    case FORM_HASH:
        *(uint64_t *)value = random_next(random);
        break;
    case FORM_BOOL:
        *(bool *)value = true;
        break;
    case FORM_TEXT:
        *(const char **)value = any_text(random);
        break;
    case FORM_BYTES:
        *(struct span *)value = (struct span){(const uint8_t *)"\0\xff", 2};
        break;
    case FORM_CBOR:
        break;
    case FORM_POINT:
        *(struct point *)value = any_point(random);
        break;
    case FORM_MAYBE_POINT:
        *(struct maybe_point *)value = SOME_POINT(any_point(random));
        break;
    case FORM_VALUE:
        *(struct value *)value = any_value(random, arena);
        break;
    case FORM_POINTS:
    case FORM_LIST:
        fill_list(random, arena, type->item ? type->item : &type_point, value, depth + 1);
        break;
    case FORM_STRUCT:
        for (size_t i = 0; i < type->count; i++)
            if (random_below(random, 3))
                fill(random, arena, type->members[i].type, (char *)value + type->members[i].offset,
                     depth + 1);
        break;
    }
}

void *random_value(struct random *random, struct arena *arena, const struct type *type) {
    void *value = arena_try_alloc(arena, 1, type->size);
    REQUIRE(value, "out of memory");
    fill(random, arena, type, value, 0);
    return value;
}
