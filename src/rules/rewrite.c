/* Parses just enough Lua to find the operands of operators and the targets of assignments. Other
 * statements are only copied: the keywords and signs between expressions need no parsing, except to
 * find the `end` of a function. */
#include "rules/rewrite.h"

#include "content/lua_scan.h"

#include <string.h>

enum { LONGEST_NAME = 60 }; /* of an operand that an error message quotes */

struct rules_rewriter {
    struct lexeme next; /* never blank; empty at the end */
    const char *copied; /* the end of the last token taken */
    struct bytes *out;
    struct rewriting *result;
    size_t calls;     /* the number of calls inserted so far */
    int functions;    /* how many enclose the next token */
    bool may_have_lt; /* if false, Lua's own <= is safe, and faster */
};

/* What an expression can give, as far as its form tells. */
enum shape { SHAPE_ANY, SHAPE_TEXT, SHAPE_OTHER };

/* Returns whether the next token is in `list`, which has a space before and after each item. */
static bool next_is(const struct rules_rewriter *rewriter, const char *list) {
    const struct lexeme *next = &rewriter->next;
    if (!next->size)
        return false;
    for (const char *at = list; (at = strchr(at + 1, *next->text));)
        if (at[-1] == ' ' && strncmp(at, next->text, next->size) == 0 && at[next->size] == ' ')
            return true;
    return false;
}

static void copy_blanks(struct rules_rewriter *rewriter) {
    while (scan_next(&rewriter->next) && rewriter->next.kind == LEXEME_BLANK)
        bytes_append(rewriter->out, rewriter->next.text, rewriter->next.size);
}

static void take_as(struct rules_rewriter *rewriter, const char *replacement) {
    bytes_append_text(rewriter->out, replacement);
    rewriter->copied = rewriter->next.text + rewriter->next.size;
    copy_blanks(rewriter);
}

static void take(struct rules_rewriter *rewriter) {
    if (scan_is(&rewriter->next, "^") && !rewriter->result->power_line)
        rewriter->result->power_line = rewriter->next.line;
    rewriter->result->names_environment |= scan_is(&rewriter->next, "_ENV");
    bytes_append(rewriter->out, rewriter->next.text, rewriter->next.size);
    take_as(rewriter, "");
}

static void insert(struct bytes *out, size_t at, const char *text) {
    size_t size = strlen(text);
    bytes_append(out, text, size);
    if (out->failed)
        return;
    memmove(out->data + at + size, out->data + at, out->size - size - at);
    memcpy(out->data + at, text, size); // NOLINT(bugprone-not-null-terminated-result)
}

/* Wraps the operands written since `start` in a call. It closes before the blanks that follow them,
 * which may end in a comment. The last argument also truncates a preceding call to one result. */
static void make_call(struct rules_rewriter *rewriter, size_t start, const char *last_argument) {
    struct bytes *out = rewriter->out;
    size_t blanks = (size_t)(rewriter->next.text - rewriter->copied);
    insert(out, out->size - blanks, ",\"");
    insert(out, out->size - blanks, last_argument);
    insert(out, out->size - blanks, "\")");
    insert(out, start, " (0^false)(");
    rewriter->calls++;
}

static bool next_is_name(const struct rules_rewriter *rewriter) {
    return rewriter->next.kind == LEXEME_WORD &&
           !next_is(rewriter, " and break do else elseif end false for function goto if in local "
                              "nil not or repeat return then true until while ");
}

static bool next_is_literal(const struct rules_rewriter *rewriter) {
    return rewriter->next.kind == LEXEME_NUMBER || rewriter->next.kind == LEXEME_STRING ||
           next_is(rewriter, " nil true false ... ");
}

/* Appends an operand's text, escaped for a Lua string, if it is short and on one line. */
static void add_name(struct bytes *names, const char *text, const char *end) {
    size_t size = (size_t)(end - text);
    if (size <= LONGEST_NAME && !memchr(text, '\n', size) && !memchr(text, '\r', size))
        for (; text < end; text++)
            bytes_printf(names, "\\%03d", (unsigned char)*text);
    bytes_append_text(names, "\\n");
}

static void copy_block(struct rules_rewriter *rewriter, bool has_statements);

/* Copies from the next token to the one that closes it. */
static void copy_enclosed(struct rules_rewriter *rewriter) {
    bool has_statements = rewriter->next.kind == LEXEME_WORD;
    take(rewriter);
    copy_block(rewriter, has_statements);
    take(rewriter);
}

/* Only a function's body can run in a hook. */
static bool guards(const struct rules_rewriter *rewriter) {
    return rewriter->result->guards_writes && rewriter->functions;
}

static void note_assigned(struct rules_rewriter *rewriter, const struct lexeme *name) {
    if (!guards(rewriter))
        return;
    bytes_append(&rewriter->result->assigned, name->text, name->size);
    bytes_append(&rewriter->result->assigned, "", 1);
}

static void copy_function(struct rules_rewriter *rewriter, bool is_local) {
    size_t start = rewriter->out->size;
    take(rewriter);
    if (next_is_name(rewriter)) {
        struct lexeme name = rewriter->next;
        take(rewriter);
        if (next_is(rewriter, " . : ") && guards(rewriter))
            insert(rewriter->out, start, ";(0^false)(\"!\")");
        else if (!is_local)
            note_assigned(rewriter, &name);
    }
    while (rewriter->next.size && !scan_is(&rewriter->next, ")"))
        take(rewriter);
    rewriter->functions++;
    take(rewriter);
    copy_block(rewriter, true);
    rewriter->functions--;
    take(rewriter);
}

/* Where an expression's last suffix begins. */
struct suffix {
    size_t at;            /* in the output; 0 if there is no suffix */
    const char *preceded; /* the end of the token before it */
};

static struct suffix copy_suffixes(struct rules_rewriter *rewriter) {
    for (struct suffix last = {0};;) {
        struct suffix here = {rewriter->out->size, rewriter->copied};
        if (next_is(rewriter, " ( [ { ")) {
            copy_enclosed(rewriter);
        } else if (next_is(rewriter, " . : ")) {
            take(rewriter);
            take(rewriter);
        } else if (rewriter->next.kind == LEXEME_STRING) {
            take(rewriter);
        } else {
            return last;
        }
        last = here;
    }
}

static enum shape copy_operand(struct rules_rewriter *rewriter) {
    enum shape shape = SHAPE_OTHER;
    bool unary = false;
    for (; next_is(rewriter, " not - ~ # "); unary = true) {
        if (scan_is(&rewriter->next, "#"))
            take_as(rewriter, " true^");
        else
            take(rewriter);
    }
    if (scan_is(&rewriter->next, "function")) {
        copy_function(rewriter, false);
    } else if (scan_is(&rewriter->next, "{")) {
        copy_enclosed(rewriter);
    } else if (next_is_literal(rewriter)) {
        if (rewriter->next.kind == LEXEME_STRING)
            shape = SHAPE_TEXT;
        else if (scan_is(&rewriter->next, "..."))
            shape = SHAPE_ANY;
        take(rewriter);
    } else if (next_is_name(rewriter) || scan_is(&rewriter->next, "(")) {
        shape = SHAPE_ANY;
        if (next_is_name(rewriter))
            take(rewriter);
        copy_suffixes(rewriter);
    }
    return unary ? SHAPE_OTHER : shape;
}

static enum shape copy_arithmetic(struct rules_rewriter *rewriter) {
    enum shape shape = copy_operand(rewriter);
    for (; next_is(rewriter, " + - * / // % ^ "); shape = SHAPE_OTHER) {
        take(rewriter);
        copy_operand(rewriter);
    }
    return shape;
}

static enum shape copy_concatenation(struct rules_rewriter *rewriter) {
    size_t start = rewriter->out->size;
    const char *operand = rewriter->next.text;
    enum shape shape = copy_arithmetic(rewriter);
    if (!scan_is(&rewriter->next, ".."))
        return shape;
    struct bytes names = {0};
    add_name(&names, operand, rewriter->copied);
    while (scan_is(&rewriter->next, "..")) {
        take_as(rewriter, ",");
        operand = rewriter->next.text;
        copy_arithmetic(rewriter);
        add_name(&names, operand, rewriter->copied);
    }
    make_call(rewriter, start, bytes_text(&names));
    rewriter->out->failed |= names.failed;
    bytes_release(&names);
    return SHAPE_TEXT;
}

static enum shape copy_bitwise(struct rules_rewriter *rewriter) {
    enum shape shape = copy_concatenation(rewriter);
    for (; next_is(rewriter, " | ~ & << >> "); shape = SHAPE_OTHER) {
        take(rewriter);
        copy_concatenation(rewriter);
    }
    return shape;
}

/* Copies `==` or `~=`, and its right operand. The left one was written at `start`. */
static void copy_equality(struct rules_rewriter *rewriter, size_t start, enum shape left) {
    take(rewriter);
    size_t right_start = rewriter->out->size;
    enum shape right = copy_bitwise(rewriter);
    if (right == SHAPE_ANY && left != SHAPE_OTHER)
        insert(rewriter->out, right_start, " false^");
    if (left == SHAPE_ANY && right != SHAPE_OTHER)
        insert(rewriter->out, start, " false^");
}

static void copy_comparison(struct rules_rewriter *rewriter) {
    size_t start = rewriter->out->size;
    size_t calls = rewriter->calls;
    for (enum shape left = copy_bitwise(rewriter); next_is(rewriter, " < > <= >= ~= == ");
         left = SHAPE_OTHER) {
        if (next_is(rewriter, " ~= == ")) {
            copy_equality(rewriter, start, left);
        } else if (rewriter->may_have_lt && next_is(rewriter, " <= >= ")) {
            const char *sign = scan_is(&rewriter->next, "<=") ? "<=" : ">=";
            take_as(rewriter, ",");
            copy_bitwise(rewriter);
            make_call(rewriter, start, sign);
        } else {
            take(rewriter);
            copy_bitwise(rewriter);
        }
    }
    /* A bracket after a literal begins a new statement, but after an inserted call it would
     * continue that call. */
    if (scan_is(&rewriter->next, "(") && rewriter->calls != calls)
        bytes_append_text(rewriter->out, ";");
}

/* Moves past the next token, or if it is a bracket, past the one that closes it. */
static void skip(struct rules_rewriter *scout) {
    int depth = 0;
    do {
        depth += next_is(scout, " ( [ { ") - next_is(scout, " ) ] } ");
        while (scan_next(&scout->next) && scout->next.kind == LEXEME_BLANK)
            continue;
    } while (depth > 0 && scout->next.size);
}

/* Looks ahead for a list of targets that ends at `=`. */
static bool begins_assignment(struct rules_rewriter scout) {
    for (; next_is_name(&scout) || scan_is(&scout.next, "("); skip(&scout)) {
        for (skip(&scout); next_is(&scout, " ( [ { . : ") || scout.next.kind == LEXEME_STRING;
             skip(&scout))
            if (next_is(&scout, " . : "))
                skip(&scout);
        if (!scan_is(&scout.next, ","))
            return scan_is(&scout.next, "=");
    }
    return false;
}

/* `opening` begins the call that guards the target's table. */
static void copy_target(struct rules_rewriter *rewriter, const char *opening) {
    size_t start = rewriter->out->size;
    struct lexeme first = rewriter->next;
    (next_is_name(rewriter) ? take : copy_enclosed)(rewriter);
    struct suffix key = copy_suffixes(rewriter);
    if (!key.at) {
        note_assigned(rewriter, &first);
        return;
    }
    struct bytes closing = {0};
    bytes_append_text(&closing, ",\"=");
    add_name(&closing, first.text, key.preceded);
    bytes_append_text(&closing, "\")");
    insert(rewriter->out, key.at, bytes_text(&closing));
    insert(rewriter->out, start, opening);
    rewriter->out->failed |= closing.failed;
    bytes_release(&closing);
}

static void copy_targets(struct rules_rewriter *rewriter) {
    copy_target(rewriter, ";(0^false)(");
    while (scan_is(&rewriter->next, ",")) {
        take(rewriter);
        copy_target(rewriter, "(0^false)(");
    }
}

/* Copies a keyword and the names that it declares, which are neither targets nor operands. */
static void copy_declaration(struct rules_rewriter *rewriter) {
    do {
        take(rewriter);
        if (scan_is(&rewriter->next, "function")) {
            copy_function(rewriter, true);
            return;
        }
        take(rewriter);
        for (int i = scan_is(&rewriter->next, "<") ? 3 : 0; i > 0; i--)
            take(rewriter); /* an attribute, such as <const> */
    } while (scan_is(&rewriter->next, ","));
}

/* Copies up to the token that closes the block, or to the end of the file. */
static void copy_block(struct rules_rewriter *rewriter, bool has_statements) {
    while (rewriter->next.size && !next_is(rewriter, " end ) ] } ")) {
        if (next_is(rewriter, " do if [ "))
            copy_enclosed(rewriter);
        else if (has_statements && next_is(rewriter, " local for goto "))
            copy_declaration(rewriter);
        else if (has_statements && guards(rewriter) && begins_assignment(*rewriter))
            copy_targets(rewriter);
        else if (next_is_name(rewriter) || next_is_literal(rewriter) ||
                 next_is(rewriter, " not - ~ # { ( function "))
            copy_comparison(rewriter);
        else
            take(rewriter);
    }
}

void rewrite_rules(const char *text, struct rewriting *result) {
    struct rules_rewriter rewriter = {
        .next = {.text = text, .line = 1}, .out = &result->text, .result = result};
    /* Rules cannot reach a metatable without one of these words. */
    rewriter.may_have_lt = strstr(text, "metatable") || strstr(text, "_G") || strstr(text, "_ENV");
    copy_blanks(&rewriter);
    copy_block(&rewriter, true);
}
