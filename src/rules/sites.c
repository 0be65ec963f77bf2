/* Finds a rules file's sites. The bytecode tells which lines have code; the text gives names, and
 * tells which lines only close a block. */
#include "rules/sites.h"

#include "content/lua_scan.h"
#include "rules/bytecode.h"
#include "rules/reach.h"

#include <lua.h>
#include <string.h>

/* Watching a line takes about 300 of the processor's instructions. */
enum {
    LONGEST_NAME = 120,
    EXACT_LINES = 50000,
    CHEAP_LINES = 200000,
    CHEAP_LINES_A_SECOND = 1000, /* of the session's clock, on top of those */
};

struct line_facts {
    bool has_words; /* it has more than brackets, labels and words such as `end` */
    bool defines;   /* a named function begins on it, whose site stands for the line */
    bool has_code;
    size_t function; /* the outermost that has code on it */
    size_t ends;     /* the outermost of several lines that ends on it, or 0 */
};

struct site_search {
    struct rule_sites *sites;
    const char *text;
    struct bytes *code;
    VEC(struct line_facts) lines;
};

static struct line_facts *facts_of(struct site_search *search, size_t line) {
    while (search->lines.count <= line)
        VEC_PUSH(&search->sites->pool, &search->lines, (struct line_facts){0});
    return &search->lines.items[line];
}

static bool only_delimits(const struct lexeme *lexeme) {
    static const char *const words[] = {"end", "else", "do", "then", "repeat"};
    if (lexeme->kind == LEXEME_SIGN)
        return strchr("(){}[],;:", *lexeme->text);
    for (size_t i = 0; lexeme->kind == LEXEME_WORD && i < COUNT_OF(words); i++)
        if (scan_is(lexeme, words[i]))
            return true;
    return false;
}

/* Returns the name, such as `a.b:c`, that begins at the lexeme. Gives NULL if none does. */
static const char *name_at(struct pool *pool, struct lexeme lexeme) {
    char name[LONGEST_NAME + 1] = "";
    size_t size = 0;
    for (bool wants_word = true; size + lexeme.size <= LONGEST_NAME; wants_word = !wants_word) {
        if (wants_word ? lexeme.kind != LEXEME_WORD
                       : !scan_is(&lexeme, ".") && !scan_is(&lexeme, ":"))
            break;
        memcpy(name + size, lexeme.text, lexeme.size);
        size += lexeme.size;
        scan_next_code(&lexeme);
    }
    return size ? pool_copy_text(pool, name) : NULL;
}

static bool names_hook(const char *name) {
    for (size_t kind = 0; kind < HOOK_KIND_COUNT; kind++)
        if (text_equal(name, hook_names[kind]))
            return true;
    return false;
}

/* `target` begins the name that the function is assigned to, if it has a size. */
static void add_function(struct site_search *search, struct lexeme keyword, uint32_t column,
                         struct lexeme target) {
    struct rule_sites *sites = search->sites;
    struct lexeme after = keyword;
    scan_next_code(&after);
    const char *name = name_at(&sites->pool, after);
    facts_of(search, (size_t)keyword.line)->defines |= name != NULL;
    if (!name && target.size)
        name = name_at(&sites->pool, target);
    struct position at = {(uint32_t)keyword.line, column};
    VEC_PUSH(
        &sites->pool, &sites->all,
        (struct code_site){names_hook(name) ? SITE_HOOK : SITE_FUNCTION, 0, at, at, name, name});
}

/* Returns the column that follows the lexeme, which begins at `column`. */
static uint32_t column_after(const struct lexeme *lexeme, uint32_t column) {
    for (size_t i = 0; i < lexeme->size; i++)
        column = lexeme->text[i] == '\n' ? 1 : column + ((lexeme->text[i] & 0xc0) != 0x80);
    return column;
}

static void read_text(struct site_search *search) {
    struct lexeme before = {.text = ""};
    struct lexeme name = before; /* the start of the name that `before` ends, or follows as `=` */
    uint32_t column = 1;
    bool in_label = false;
    bool is_word = false;
    for (struct lexeme lexeme = {.text = search->text, .line = 1}; scan_next(&lexeme);
         column = column_after(&lexeme, column)) {
        /* The code for a string of several lines is on its last. */
        facts_of(search, (size_t)lexeme.line)->has_words |= is_word;
        is_word = lexeme.kind != LEXEME_BLANK && !in_label && !only_delimits(&lexeme);
        if (lexeme.kind == LEXEME_BLANK)
            continue;
        facts_of(search, (size_t)lexeme.line)->has_words |= is_word;
        in_label ^= scan_is(&lexeme, "::");
        if (scan_is(&lexeme, "function"))
            add_function(search, lexeme, column, scan_is(&before, "=") ? name : (struct lexeme){0});
        if (lexeme.kind == LEXEME_WORD && !scan_is(&before, "."))
            name = lexeme;
        else if (lexeme.kind != LEXEME_WORD && !scan_is(&lexeme, ".") && !scan_is(&lexeme, "="))
            name.size = 0;
        before = lexeme;
    }
}

static void note_function(void *context, size_t number, uint32_t last_line) {
    struct site_search *search = context;
    ENSURE(number <= search->sites->functions);
    struct code_site *site = &search->sites->all.items[number];
    site->last = (struct position){last_line, 0};
    if (site->at.line < last_line && last_line < search->lines.count &&
        !search->lines.items[last_line].ends)
        search->lines.items[last_line].ends = number;
}

static void note_line(void *context, size_t function, uint32_t line) {
    struct site_search *search = context;
    if (line >= search->lines.count)
        return;
    search->lines.items[line].has_code = true;
    search->lines.items[line].function = function;
}

static void read_code(struct site_search *search) {
    struct bytes numbered = {0};
    bytecode_survey(bytes_span(search->code),
                    &(struct bytecode_visitor){search, note_function, note_line}, &numbered);
    bytes_release(search->code);
    *search->code = numbered;
    if (numbered.failed)
        pool_fail_no_memory(&search->sites->pool);
}

static void find(void *context) {
    struct site_search *search = context;
    struct rule_sites *sites = search->sites;
    VEC_PUSH(&sites->pool, &sites->all, (struct code_site){0});
    read_text(search);
    sites->functions = sites->all.count - 1;
    read_code(search);
    sites->of_line = pool_alloc(&sites->pool, search->lines.count, sizeof *sites->of_line);
    sites->first_owner = pool_alloc(&sites->pool, search->lines.count, sizeof *sites->first_owner);
    sites->lines = search->lines.count;
    for (uint32_t line = 1; line < sites->lines; line++) {
        const struct line_facts *facts = &search->lines.items[line];
        if (!facts->has_code || !facts->has_words || facts->defines)
            continue;
        struct code_site site = {.kind = SITE_LINE,
                                 .at.line = line,
                                 .last.line = line,
                                 .within = sites->all.items[facts->function].name};
        sites->of_line[line] = (uint32_t)sites->all.count;
        sites->first_owner[line] = facts->function >= facts->ends ? (uint32_t)facts->ends : 0;
        VEC_PUSH(&sites->pool, &sites->all, site);
    }
    sites->counts = pool_alloc(&sites->pool, sites->all.count, sizeof *sites->counts);
    sites->reach = reach_find(sites, search->text);
    VEC_RELEASE(&sites->pool, &search->lines);
}

enum status rule_sites_find(struct rule_sites *sites, const char *text, struct bytes *code,
                            struct error *error) {
    pool_release(&sites->pool);
    *sites = (struct rule_sites){0};
    return pool_run(&sites->pool, find,
                    &(struct site_search){.sites = sites, .text = text, .code = code}, error);
}

int rule_sites_events(struct rule_sites *sites, enum hook_kind kind, int64_t now_us) {
    if (sites->counting == RULES_COUNT_NOTHING)
        return 0;
    if (sites->counting == RULES_COUNT_EXACTLY || sites->watched_lines < EXACT_LINES)
        return LUA_MASKLINE | LUA_MASKCALL;
    size_t site = sites->first_unproven[kind] ? sites->first_unproven[kind] : 1;
    while (site < sites->all.count && (!(sites->reach[site] >> kind & 1) ||
                                       sites->counts[site].hits > sites->counts[site].failures))
        site++;
    sites->first_unproven[kind] = site;
    if (site == sites->all.count)
        return 0;
    if (sites->counting == RULES_COUNT_WHILE_CHEAP &&
        sites->watched_lines > CHEAP_LINES + now_us / SECOND_US * CHEAP_LINES_A_SECOND) {
        sites->counting = RULES_COUNT_NOTHING;
        return 0;
    }
    return site <= sites->functions ? LUA_MASKLINE | LUA_MASKCALL : LUA_MASKLINE;
}

void rule_sites_count_failure(struct rule_sites *sites, int line, int events) {
    uint32_t site = (size_t)line < sites->lines ? sites->of_line[line] : 0;
    for (uint32_t i = 1; !site && i <= sites->functions; i++)
        if (sites->all.items[i].at.line == (uint32_t)line)
            site = i;
    sites->counts[site].failures++;
    if (!(events & (site <= sites->functions ? LUA_MASKCALL : LUA_MASKLINE)))
        sites->counts[site].hits++;
}
