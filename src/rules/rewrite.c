/* Parses just enough Lua to find the operands of operators. Statements are only copied: the
 * keywords and signs between expressions need no parsing, except to find the `end` of a
 * function. */
#include "rules/machine.h"

#include "content/lua_scan.h"

#include <string.h>

enum { LONGEST_NAME = 60 }; /* of an operand that an error message quotes */

struct rules_rewriter {
    struct lexeme next; /* never blank; empty at the end */
    const char *copied; /* the end of the last token taken */
    struct bytes *out;
    size_t calls; /* the number of calls inserted so far */
    int power_line;
    bool may_have_lt; /* if false, Lua's own <= is safe, and faster */
};

/* Returns whether the next token is in `list`, which has a space before and after each item. */
static bool next_is(const struct rules_rewriter *rewriter, const char *list) {
    const struct lexeme *next = &rewriter->next;
    if (!next->size)
        return false;
    for (const char *at = list; (at = strchr(at, ' ')) && *++at;)
        if (strcspn(at, " ") == next->size && memcmp(at, next->text, next->size) == 0)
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
    if (scan_is(&rewriter->next, "^") && !rewriter->power_line)
        rewriter->power_line = rewriter->next.line;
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
    insert(out, start, " (false^0)(");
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

static void copy_block(struct rules_rewriter *rewriter);

/* Copies from the next token to the one that closes it. */
static void copy_enclosed(struct rules_rewriter *rewriter) {
    take(rewriter);
    copy_block(rewriter);
    take(rewriter);
}

static void copy_suffixes(struct rules_rewriter *rewriter) {
    for (;;) {
        if (next_is(rewriter, " ( [ { ")) {
            copy_enclosed(rewriter);
        } else if (next_is(rewriter, " . : ")) {
            take(rewriter);
            take(rewriter);
        } else if (rewriter->next.kind == LEXEME_STRING) {
            take(rewriter);
        } else {
            return;
        }
    }
}

/* There may be no operand, as after the `>` of `<const>`. */
static void copy_operand(struct rules_rewriter *rewriter) {
    while (next_is(rewriter, " not - ~ # ")) {
        if (scan_is(&rewriter->next, "#"))
            take_as(rewriter, " true^");
        else
            take(rewriter);
    }
    if (next_is(rewriter, " { function ")) {
        copy_enclosed(rewriter);
    } else if (next_is_literal(rewriter)) {
        take(rewriter);
    } else if (next_is_name(rewriter)) {
        take(rewriter);
        copy_suffixes(rewriter);
    } else if (scan_is(&rewriter->next, "(")) {
        copy_suffixes(rewriter);
    }
}

static void copy_arithmetic(struct rules_rewriter *rewriter) {
    for (copy_operand(rewriter); next_is(rewriter, " + - * / // % ^ "); copy_operand(rewriter))
        take(rewriter);
}

/* Appends an operand's text, escaped for a Lua string, if it is short and on one line. */
static void add_name(struct bytes *names, const char *text, const char *end) {
    size_t size = (size_t)(end - text);
    if (size <= LONGEST_NAME && !memchr(text, '\n', size) && !memchr(text, '\r', size))
        for (; text < end; text++)
            bytes_printf(names, "\\%03d", (unsigned char)*text);
    bytes_append_text(names, "\\n");
}

static void copy_concatenation(struct rules_rewriter *rewriter) {
    size_t start = rewriter->out->size;
    const char *operand = rewriter->next.text;
    copy_arithmetic(rewriter);
    if (!scan_is(&rewriter->next, ".."))
        return;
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
}

static void copy_bitwise(struct rules_rewriter *rewriter) {
    for (copy_concatenation(rewriter); next_is(rewriter, " | ~ & << >> ");
         copy_concatenation(rewriter))
        take(rewriter);
}

static void copy_comparison(struct rules_rewriter *rewriter) {
    size_t start = rewriter->out->size;
    size_t calls = rewriter->calls;
    copy_bitwise(rewriter);
    while (next_is(rewriter, " < > <= >= ~= == ")) {
        if (!rewriter->may_have_lt || !next_is(rewriter, " <= >= ")) {
            take(rewriter);
            copy_bitwise(rewriter);
            continue;
        }
        const char *sign = scan_is(&rewriter->next, "<=") ? "<=" : ">=";
        take_as(rewriter, ",");
        copy_bitwise(rewriter);
        make_call(rewriter, start, sign);
    }
    /* A bracket after a literal begins a new statement, but after an inserted call it would
     * continue that call. */
    if (scan_is(&rewriter->next, "(") && rewriter->calls != calls)
        bytes_append_text(rewriter->out, ";");
}

/* Copies up to the token that closes the block, or to the end of the file. */
static void copy_block(struct rules_rewriter *rewriter) {
    while (rewriter->next.size && !next_is(rewriter, " end ) ] } ")) {
        if (next_is(rewriter, " do if [ "))
            copy_enclosed(rewriter);
        else if (next_is_name(rewriter) || next_is_literal(rewriter) ||
                 next_is(rewriter, " not - ~ # { ( function "))
            copy_comparison(rewriter);
        else
            take(rewriter);
    }
}

int rewrite_rules(const char *text, struct bytes *out) {
    struct rules_rewriter rewriter = {.next = {.text = text, .line = 1}, .out = out};
    /* Rules cannot reach a metatable without one of these words. */
    rewriter.may_have_lt = strstr(text, "metatable") || strstr(text, "_G") || strstr(text, "_ENV");
    copy_blanks(&rewriter);
    copy_block(&rewriter);
    return rewriter.power_line;
}
