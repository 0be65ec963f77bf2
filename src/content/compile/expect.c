/* Compiling a scenario's `expect` section. store/expect.h checks and runs the SQL. */
#include "content/compile/compiler.h"

#include <string.h>

void expect_compile(struct reader *in, struct content *content, struct node *section) {
    size_t count = node_pairs(in, section, "expect");
    if (!count)
        return;
    if (count > LIMIT_EXPECTATIONS)
        reader_fail(in, section->at, "a scenario has at most %d expectations", LIMIT_EXPECTATIONS);
    struct expectation *items = reader_keep(in, section->at, count, sizeof *items);
    struct position *written = reader_keep(in, section->at, count, sizeof *written);
    for (size_t i = 0; i < count; i++) {
        const struct node *key = node_key(section, i);
        const struct node *query = node_value(section, i);
        if (query->form != NODE_SCALAR || node_is_nothing(query))
            reader_fail(in, query->at,
                        "an expectation is an SQL query, such as SELECT count(*) > 0 FROM ops");
        items[i].name = node_keep_name(in, key, "an expectation");
        items[i].query = reader_keep_text(in, query->at, node_text(in, query, "a query"));
        written[i] = query->at;
    }
    content->expectations = (struct expectations){items, count};
    content->queries_written = written;
}

static const char *text_at(const struct source_file *file, struct position place) {
    const char *text = file->text;
    struct position at = source_position(file, 1, 1);
    const char *end = text + file->size;
    uint32_t code = 0;
    for (size_t size = 0;
         (at.line < place.line || (at.line == place.line && at.column < place.column)) &&
         (size = text_character(text, (size_t)(end - text), &code));
         text += size)
        at = position_after(at, text, size);
    return text;
}

/* YAML may quote, fold and indent a query, but keeps its other characters in order. So this matches
 * the query's non-blank characters against the file's text. */
static struct position query_position(const struct content *content, size_t index, size_t offset) {
    struct position written = content->queries_written[index];
    const char *query = content->expectations.items[index].query;
    const char *start = text_at(sources_holding(content->files, written), written);
    const char *next = *start == '|' || *start == '>' ? start + strcspn(start, "\n") : start;
    const char *found = start;
    for (size_t i = 0; i <= offset && query[i]; i++) {
        if (strchr(" \t\n", query[i]))
            continue;
        found = strchr(next, query[i]);
        if (!found || *start == '*')
            return written;
        next = found + 1;
    }
    return position_after(written, start, text_valid_prefix(start, (size_t)(found - start)));
}

void content_locate_query(const void *content_query, size_t offset, size_t *line, size_t *column) {
    const struct content_query *query = content_query;
    struct place at =
        content_place(query->content, query_position(query->content, query->index, offset));
    *line = at.line;
    *column = at.column;
}
