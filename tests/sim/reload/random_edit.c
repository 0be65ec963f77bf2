/* Edits text blindly, and keeps the edits that compile. */
#include "sim/reload/random_edit.h"

#include "support/scratch.h"
#include "support/test.h"

#include <ctype.h>

enum { TRIES = 12 };

struct editor {
    struct random *random;
    const char *text, *donor;
    struct bytes out;
};

/* A run of text. */
struct piece {
    const char *start, *end;
};

static size_t below(struct editor *editor, size_t bound) {
    return (size_t)random_below(editor->random, bound);
}

static void put(struct editor *editor, const char *start, const char *end) {
    bytes_append(&editor->out, start, (size_t)(end - start));
}

static void replace(struct editor *editor, struct piece old, const char *text, size_t size) {
    put(editor, editor->text, old.start);
    put(editor, text, text + size);
    bytes_append_text(&editor->out, old.end);
}

static struct piece line_at(const char *text, const char *at) {
    while (at > text && at[-1] != '\n')
        at--;
    const char *end = at + strcspn(at, "\n");
    return (struct piece){at, end + (*end == '\n')};
}

static struct piece any_line(struct editor *editor, const char *text) {
    return line_at(text, text + below(editor, strlen(text)));
}

/* Returns the line together with the deeper ones that follow it. */
static struct piece with_children(struct piece line) {
    size_t depth = strspn(line.start, " ");
    while (strspn(line.end, " ") > depth)
        line.end = line_at(line.end, line.end).end;
    return line;
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* Returns a run that starts with one of `first`, and goes on with `rest`, after a random place. */
static struct piece any_run(struct editor *editor, const char *first, const char *rest) {
    const char *at = editor->text + below(editor, strlen(editor->text));
    while (*at && (!strchr(first, *at) || (at > editor->text && is_in_word(at[-1]))))
        at++;
    return (struct piece){at, *at ? at + 1 + strspn(at + 1, rest) : at};
}

#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static const char *any_word(struct editor *editor) {
    struct piece word = any_run(editor, LETTERS, LETTERS "_0123456789");
    return scratch_printf("%.*s", (int)(word.end - word.start), word.start);
}

static const char *find_word(const char *text, const char *from, const char *word) {
    size_t size = strlen(word);
    for (const char *at = from; size && (at = strstr(at, word)); at++)
        if ((at == text || !is_in_word(at[-1])) && !is_in_word(at[size]))
            return at;
    return NULL;
}

static void remove_entry(struct editor *editor) {
    replace(editor, with_children(any_line(editor, editor->text)), "", 0);
}

static void repeat_entry(struct editor *editor) {
    struct piece entry = with_children(any_line(editor, editor->text));
    replace(editor, (struct piece){entry.end, entry.end}, entry.start,
            (size_t)(entry.end - entry.start));
}

/* This reorders steps and the cast, and moves entries between `actors` and `objects`. */
static void move_entry(struct editor *editor) {
    struct piece entry = with_children(any_line(editor, editor->text));
    const char *to = entry.end;
    for (size_t skip = 1 + below(editor, 5); skip; skip--)
        to = line_at(to, to).end;
    put(editor, editor->text, entry.start);
    put(editor, entry.end, to);
    put(editor, entry.start, entry.end);
    bytes_append_text(&editor->out, to);
}

static void change_number(struct editor *editor) {
    const char *number = PICK(editor->random, "0", "0.25", "0.5", "1", "1.5", "2", "3", "4.5");
    replace(editor, any_run(editor, "0123456789", "0123456789."), number, strlen(number));
}

static void rename_to(struct editor *editor, const char *word, const char *name, bool swaps) {
    for (const char *at = editor->text; *at;) {
        size_t size = strspn(at, LETTERS "_0123456789");
        size += !size;
        if (size == strlen(word) && !strncmp(at, word, size))
            bytes_append_text(&editor->out, name);
        else if (swaps && size == strlen(name) && !strncmp(at, name, size))
            bytes_append_text(&editor->out, word);
        else
            put(editor, at, at + size);
        at += size;
    }
}

/* Besides fresh names, it takes those that spawns and doors use. */
static void rename_word(struct editor *editor) {
    const char *word = any_word(editor);
    rename_to(editor, word, PICK(editor->random, "other", "other", "imp", "imp_2", "door_1"),
              false);
}

static void swap_words(struct editor *editor) {
    static const char *const pairs[][2] = {{"arm", "legs"},   {"left", "right"}, {"ann", "bob"},
                                           {"cup", "sprite"}, {"true", "false"}, {"a", "b"},
                                           {"x", "y"},        {"west", "low"}};
    const char *const *pair = pairs[below(editor, COUNT_OF(pairs))];
    rename_to(editor, pair[0], pair[1], true);
}

static void remove_mentions(struct editor *editor) {
    const char *word = any_word(editor);
    const char *from = editor->text;
    for (const char *at = NULL; (at = find_word(editor->text, from, word));) {
        struct piece entry = with_children(line_at(editor->text, at));
        put(editor, from, entry.start);
        from = entry.end;
    }
    bytes_append_text(&editor->out, from);
}

static void redraw_level(struct editor *editor) {
    const char *level = strstr(editor->text, "level:");
    const char *cell = level ? strstr(level, "..") : NULL;
    for (size_t skip = below(editor, 24); cell && skip; skip--)
        cell = strpbrk(cell + 1, ".#+/");
    if (cell)
        replace(editor, (struct piece){cell, cell + 1}, PICK(editor->random, "#", "#", ".", "+"),
                1);
}

static void add_entity(struct editor *editor) {
    const char *section = strstr(editor->text, PICK(editor->random, "\nactors:\n", "\nobjects:\n"));
    const char *entry = scratch_printf("  %s: {at: %s, vars: {n: {value: 2, rate: 1, max: 4}}%s}\n",
                                       PICK(editor->random, "newcomer", "imp", "imp_2", "chair_3"),
                                       PICK(editor->random, "random", "[1.5, 1.5]"),
                                       PICK(editor->random, "", ", count: 2"));
    const char *at = section ? line_at(section + 1, section + 1).end : NULL;
    if (at)
        replace(editor, (struct piece){at, at}, entry, strlen(entry));
}

/* Replaces an entry with the donor's of the same key: a clip, an actor, or a whole section. */
static void take_from_donor(struct editor *editor) {
    struct piece line = any_line(editor, editor->donor);
    while (line.start > editor->donor && strspn(line.start, " ") > 2 * below(editor, 2))
        line = line_at(editor->donor, line.start - 1);
    const char *key = scratch_printf("\n%.*s:", (int)strcspn(line.start, ":"), line.start);
    const char *own = strstr(editor->text, key);
    line = with_children(line);
    if (own)
        replace(editor, with_children(line_at(editor->text, own + 1)), line.start,
                (size_t)(line.end - line.start));
}

static void take_all_from_donor(struct editor *editor) {
    bytes_append_text(&editor->out, editor->donor);
}

static void (*const edits[])(struct editor *editor) = {
    remove_entry, repeat_entry, move_entry,      change_number,   change_number,
    rename_word,  swap_words,   remove_mentions, remove_mentions, redraw_level,
    redraw_level, add_entity,   take_from_donor, take_from_donor, take_all_from_donor};

static bool is_loadable(const struct draft *draft, int64_t tick_rate) {
    struct content *content = draft_compile(draft);
    struct error error;
    bool loadable = content && content->tick_rate == tick_rate &&
                    (!content->rules.name || !rules_check(&content->rules, NULL, NULL, &error));
    if (content)
        content_destroy(content);
    return loadable;
}

struct draft random_edit(struct draft draft, struct donor donor, struct random *random) {
    struct content *content = draft_compile(&draft);
    int64_t tick_rate = content->tick_rate;
    content_destroy(content);
    for (int tries = TRIES, wanted = 1 + (int)random_below(random, 5); tries && wanted; tries--) {
        struct draft edited = draft;
        struct source *source = &edited.sources[random_below(random, draft.count)];
        struct editor editor = {.random = random, .text = source->text, .donor = donor.text};
        edits[random_below(random, COUNT_OF(edits))](&editor);
        source->text = scratch_printf("%s", bytes_text(&editor.out));
        bool changed = editor.out.size && !text_equal(source->text, editor.text);
        bytes_release(&editor.out);
        if (!random_below(random, TRIES))
            edited.level = draft.level.size ? (struct span){0} : donor.level;
        if (changed && is_loadable(&edited, tick_rate)) {
            draft = edited;
            wanted--;
        }
    }
    return draft;
}
