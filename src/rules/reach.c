/* Follows the names of functions from each hook.
 *
 * A unit is a function that is in no other, with all that it contains. Nothing outlives a hook, so
 * a unit with a plain name runs only for a hook that runs a unit which mentions that name, or else
 * because the top level has put it somewhere. Any hook is taken to reach those that the top level
 * mentions, and those with no plain name. */
#include "rules/reach.h"

#include "content/lua_scan.h"
#include "sim/hooks/hook.h"

#include <string.h>

#define ANY_HOOK UINT32_MAX

enum {
    MOST_PASSES = 16, /* a file whose functions are chained more awkwardly is not worked out */
    LONGEST_WORD = 255,
};

/* A unit has the number of its function, and the top level is 0. */
struct unit_mention {
    size_t by, of;
};

struct reach_search {
    struct rule_sites *sites;
    uint32_t *hooks;    /* by site */
    size_t *unit_of;    /* by function */
    struct map named;   /* a unit's item of `hooks`, by its name */
    bool lists_globals; /* so any function may be called without being named */
    VEC(struct unit_mention) mentions;
};

static void name_unit(struct reach_search *search, size_t unit, bool is_declared) {
    const char *name = search->sites->all.items[unit].name;
    if (!is_declared || !name || strpbrk(name, ".:") || map_get_text(&search->named, name)) {
        search->hooks[unit] = ANY_HOOK;
        return;
    }
    map_put_text(&search->sites->pool, &search->named, name, &search->hooks[unit]);
    for (size_t kind = 0; kind < HOOK_KIND_COUNT; kind++)
        if (text_equal(name, hook_names[kind]))
            search->hooks[unit] |= UINT32_C(1) << kind;
}

static void note_word(struct reach_search *search, size_t unit, const struct lexeme *word) {
    char name[LONGEST_WORD + 1] = "";
    if (word->size <= LONGEST_WORD)
        memcpy(name, word->text, word->size);
    const uint32_t *hooks = map_get_text(&search->named, name);
    if (hooks)
        VEC_PUSH(&search->sites->pool, &search->mentions,
                 (struct unit_mention){unit, (size_t)(hooks - search->hooks)});
    search->lists_globals |= scan_is(word, "_G") || scan_is(word, "_ENV");
}

/* A name may be used before it is declared, so the text is read twice: first for the units, and
 * then for what they mention. */
static void read_units(struct reach_search *search, const char *text, bool for_mentions) {
    size_t function = 0;
    size_t unit = 0;
    int open_blocks = 0; /* within the unit, itself included */
    bool begins_unit = false;
    for (struct lexeme lexeme = {.text = text, .line = 1}; scan_next_code(&lexeme);) {
        if (begins_unit && !for_mentions)
            name_unit(search, unit, lexeme.kind == LEXEME_WORD);
        else if (for_mentions && lexeme.kind == LEXEME_WORD)
            note_word(search, unit, &lexeme);
        bool is_function = scan_is(&lexeme, "function");
        begins_unit = is_function && !unit;
        if (is_function) {
            unit = unit ? unit : function + 1;
            search->unit_of[++function] = unit;
        }
        if (unit)
            open_blocks += is_function + scan_is(&lexeme, "if") + scan_is(&lexeme, "do") -
                           scan_is(&lexeme, "end");
        if (!open_blocks)
            unit = 0;
    }
}

/* Returns whether anything changed. Callers mostly come after what they call, so this goes
 * backwards. */
static bool spread(struct reach_search *search) {
    bool changed = false;
    for (size_t i = search->mentions.count; i--;) {
        struct unit_mention mention = search->mentions.items[i];
        changed |= (search->hooks[mention.by] & ~search->hooks[mention.of]) != 0;
        search->hooks[mention.of] |= search->hooks[mention.by];
    }
    return changed;
}

static void give_to_lines(struct reach_search *search, size_t unit) {
    const struct rule_sites *sites = search->sites;
    const struct code_site *site = &sites->all.items[unit];
    for (size_t line = site->at.line; line <= site->last.line && line < sites->lines; line++)
        search->hooks[sites->of_line[line]] |= search->hooks[unit];
}

uint32_t *reach_find(struct rule_sites *sites, const char *text) {
    struct pool *pool = &sites->pool;
    struct reach_search search = {
        .sites = sites,
        .hooks = pool_alloc(pool, sites->all.count, sizeof *search.hooks),
        .unit_of = pool_alloc(pool, sites->functions + 1, sizeof *search.unit_of)};
    search.hooks[0] = ANY_HOOK;
    read_units(&search, text, false);
    read_units(&search, text, true);
    bool is_settled = false;
    for (int pass = 0; pass < MOST_PASSES && !is_settled && !search.lists_globals; pass++)
        is_settled = !spread(&search);
    for (size_t function = 1; function <= sites->functions; function++) {
        search.hooks[function] = is_settled ? search.hooks[search.unit_of[function]] : ANY_HOOK;
        if (search.unit_of[function] == function)
            give_to_lines(&search, function);
    }
    map_release(pool, &search.named);
    VEC_RELEASE(pool, &search.mentions);
    return search.hooks;
}
