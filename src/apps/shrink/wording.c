/* Making each command simpler: fewer options, rounder numbers, and copies with lower numbers. */
#include "apps/player/player.h"
#include "apps/shrink/command_json.h"
#include "apps/shrink/passes.h"
#include "base/decimal.h"
#include "base/sort.h"

#include <string.h>

enum { PLACES = 6, MOST_NUMBERS = 256, LOWEST_COPIES = 3 };
#define LARGEST_ROUNDED INT64_C(1000000000000000000)

/* Simpler forms of one command. */
struct rewording {
    size_t input;
    VEC(const char *) commands;
    struct arena arena;
};

static bool make_reworded(const struct search *search, const void *context, size_t index,
                          struct draft *draft) {
    const struct rewording *rewording = context;
    const char *json = rewording->commands.items[index];
    draft->items[rewording->input].command = json;
    return search_allows(search, search->best.items[rewording->input].command, json);
}

/* Ranks a number that is not negative by its decimals, and then by its significant digits. */
static int64_t roughness_of(int64_t number) {
    int64_t decimals = PLACES;
    int64_t digits = 0;
    for (; number && number % 10 == 0; number /= 10)
        decimals--;
    for (; number; number /= 10)
        digits++;
    return digits ? fixed_max(decimals, 0) * 100 + digits : 0;
}

static int compare_roundness(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first;
    int64_t b = *(const int64_t *)second;
    int order = compare_numbers(roughness_of(a), roughness_of(b));
    return order ? order : compare_numbers(a, b);
}

/* Lists 0, the lesser numbers that have one digit, and the number rounded each way at each digit.
 */
static size_t list_numbers(int64_t number, int64_t numbers[MOST_NUMBERS]) {
    size_t count = 0;
    numbers[count++] = 0;
    for (int64_t unit = 1; unit < LARGEST_ROUNDED && unit <= fixed_max(number, SECOND_US);
         unit *= 10) {
        numbers[count++] = number - number % unit;
        numbers[count++] = number - number % unit + unit;
        for (int64_t digit = 1; unit >= SECOND_US / 10 && digit < 10 && digit * unit < number;
             digit++)
            numbers[count++] = digit * unit;
    }
    sort_items(numbers, count, sizeof *numbers, compare_roundness);
    return count;
}

static void offer_numbers(struct search *search, const char *json, struct json_part part,
                          struct rewording *rewording) {
    int64_t number = 0;
    int64_t numbers[MOST_NUMBERS];
    if (decimal_parse(json + part.value, part.end - part.value, PLACES, &number) != DECIMAL_EXACT ||
        number > LARGEST_ROUNDED || number < -LARGEST_ROUNDED)
        return;
    int64_t size = fixed_abs(number);
    size_t count = list_numbers(size, numbers);
    for (size_t i = 0; i < count && compare_roundness(&numbers[i], &size) < 0; i++) {
        char text[DECIMAL_TEXT_SIZE];
        decimal_format(number < 0 ? -numbers[i] : numbers[i], PLACES, text);
        if (!i || numbers[i] != numbers[i - 1])
            VEC_PUSH(search->pool, &rewording->commands,
                     command_with(json, part, text, &rewording->arena));
    }
}

static bool try_rewording(struct search *search, struct rewording *rewording) {
    bool found = search_first(search, make_reworded, rewording, rewording->commands.count);
    VEC_RELEASE(search->pool, &rewording->commands);
    arena_release(&rewording->arena);
    return found;
}

static bool take_players_choice(struct search *search, size_t input) {
    struct rewording rewording = {.input = input, .arena.pool = search->pool};
    struct commands simpler = {0};
    struct error error;
    pool_release(&search->offers);
    if (player_simplify(search->player, search->best.items[input].command, &search->offers,
                        &simpler, &error))
        pool_fail_with(search->pool, &error);
    for (size_t i = 0; i < simpler.count; i++)
        VEC_PUSH(search->pool, &rewording.commands, simpler.items[i].json);
    return try_rewording(search, &rewording);
}

/* Of a point's three numbers only the height can go, and none of a pair. */
static bool is_coordinate(const char *json, struct json_parts parts, size_t index) {
    struct json_part part = parts.items[index];
    bool is_middle = json[part.start - 1] == ',' && json[part.end] == ',';
    return part.start == part.value && strchr("-0123456789", json[part.value]) && !is_middle;
}

static bool simplify_once(struct search *search, size_t input) {
    struct rewording rewording = {.input = input, .arena.pool = search->pool};
    const char *json = search->best.items[input].command;
    struct json_parts parts = command_parts(json, &rewording.arena);
    for (size_t i = 0; parts.count > 1 && i < parts.count; i++)
        if (!is_coordinate(json, parts, i))
            VEC_PUSH(search->pool, &rewording.commands,
                     command_without(json, parts.items[i], &rewording.arena));
    for (size_t i = 0; i < parts.count; i++)
        offer_numbers(search, json, parts.items[i], &rewording);
    return try_rewording(search, &rewording);
}

/* Gives a copy one of the lowest numbers, in every command that names it. */
static bool make_renamed(const struct search *search, const void *context, size_t index,
                         struct draft *draft) {
    const struct copy_name *name = context;
    for (size_t i = 0; i < draft->count; i++) {
        const char *json = draft->items[i].command;
        if (!json)
            continue;
        draft->items[i].command = command_renumber(
            json, name, name->number, name->number - (int64_t)index - 1, 0, draft->arena);
        if (draft->items[i].command != json &&
            !search_allows(search, json, draft->items[i].command))
            return false;
    }
    return true;
}

static void lower_copies(struct search *search, size_t input) {
    struct arena arena = {.pool = search->pool};
    const char *json = search->best.items[input].command;
    struct json_parts parts = command_parts(json, &arena);
    for (size_t i = 0; i < parts.count; i++) {
        struct copy_name name;
        if (command_name_at(json, parts.items[i], &name) && name.number > 1 &&
            search_first(search, make_renamed, &name,
                         (size_t)fixed_min(name.number - 1, LOWEST_COPIES)))
            break;
    }
    arena_release(&arena);
}

void simplify_commands(struct search *search) {
    for (size_t i = 0; i < search->best.count && search_goes_on(search); i++) {
        if (!search->best.items[i].command)
            continue;
        lower_copies(search, i);
        while (search->player && take_players_choice(search, i))
            continue;
        while (simplify_once(search, i))
            continue;
    }
}
