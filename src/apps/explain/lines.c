/* The scenario's lines, as they were when a row was recorded.
 *
 * A `line` holds the number of a file of one period (see apps/recorded/contents.h) in its high
 * bits, and the line in that file in its low bits. A period's text is read only to quote it. */
#include "apps/explain/explainer.h"
#include "platform/file.h"

#include <string.h>

enum { QUOTE_SIZE = 160, STEP_LINES = 40, LINE_BITS = 32 };

struct explain_period {
    struct map files; /* by name; the scenario's is "" */
    struct reloaded_content content;
};

struct explain_file {
    int64_t number;
    size_t period;
    const char *name;        /* NULL for the scenario itself */
    VEC(const char *) lines; /* trimmed; none until they are needed */
};

static struct explain_period *period_of(struct explainer *explainer, size_t number) {
    if (!explainer->periods)
        explainer->periods =
            pool_alloc(explainer->pool, explainer->contents->count, sizeof *explainer->periods);
    return &explainer->periods[number];
}

/* The files of a damaged reload are unknown, so its lines are not quoted. */
static const struct reloaded_content *content_of(struct explainer *explainer, size_t number) {
    struct reloaded_content *content = &period_of(explainer, number)->content;
    struct error error;
    if (content->sources.count ||
        !recorded_contents_read(explainer->contents, number, &explainer->arena, content, &error))
        return content;
    if (error.status != STATUS_DAMAGED)
        pool_fail_with(explainer->pool, &error);
    *content = (struct reloaded_content){0};
    return content;
}

static int64_t make_line(struct explainer *explainer, size_t number, const char *name,
                         int64_t line) {
    if (line < 1 || line > INT32_MAX)
        return 0;
    struct explain_period *period = period_of(explainer, number);
    struct explain_file *file = map_get_text(&period->files, name ? name : "");
    if (!file) {
        file = POOL_NEW(explainer->pool, struct explain_file);
        *file = (struct explain_file){.number = (int64_t)explainer->files.count,
                                      .period = number,
                                      .name = pool_copy_text(explainer->pool, name)};
        map_put_text(explainer->pool, &period->files, name ? file->name : "", file);
        VEC_PUSH(explainer->pool, &explainer->files, file);
    }
    return file->number << LINE_BITS | line;
}

int64_t explainer_line(struct explainer *explainer, sqlite3_stmt *row, int column, int64_t tick) {
    return make_line(explainer, recorded_contents_period(explainer->contents, tick),
                     store_column_text(row, column + 1), sqlite3_column_int64(row, column));
}

/* An error names a file by its path, and a source's name is relative to the scenario. */
int64_t explainer_error_line(struct explainer *explainer, const char *path, int64_t line,
                             int64_t tick) {
    size_t period = recorded_contents_period(explainer->contents, tick);
    const struct reloaded_content *content = content_of(explainer, period);
    for (const char *name = path; name; name += name != NULL) {
        for (size_t i = 0; i < content->sources.count; i++)
            if (text_equal(content->sources.items[i].name, name))
                return make_line(explainer, period, i ? name : NULL, line);
        name = strchr(name, '/');
    }
    return 0;
}

static void split_lines(struct explainer *explainer, struct explain_file *file, const char *whole) {
    char *text = pool_copy_text(explainer->pool, whole);
    while (text) {
        char *end = strchr(text, '\n');
        size_t size = end ? (size_t)(end - text) : strlen(text);
        while (size && strchr(" \t\r", text[size - 1]))
            size--;
        text[size] = '\0';
        VEC_PUSH(explainer->pool, &file->lines, text + strspn(text, " \t"));
        text = end ? end + 1 : NULL;
    }
}

static int64_t line_in_file(int64_t line) {
    return line & UINT32_MAX;
}

static const char *line_text(struct explainer *explainer, int64_t line) {
    if (!line)
        return NULL;
    struct explain_file *file = explainer->files.items[line >> LINE_BITS];
    const struct reloaded_content *content = content_of(explainer, file->period);
    for (size_t i = 0; !file->lines.count && i < content->sources.count; i++)
        if (!file->name || (i && text_equal(content->sources.items[i].name, file->name)))
            split_lines(explainer, file, content->sources.items[i].text);
    return line_in_file(line) <= (int64_t)file->lines.count
               ? file->lines.items[line_in_file(line) - 1]
               : NULL;
}

int64_t explainer_key_line(struct explainer *explainer, int64_t line, const char *key) {
    for (int64_t i = 0; line_text(explainer, line) && i < STEP_LINES; i++) {
        const char *text = line_text(explainer, line + i);
        if (text && *text != '#' && strstr(text, key))
            return line + i;
    }
    return line;
}

static const char *quote(struct explainer *explainer, int64_t line) {
    const char *text = line_text(explainer, line);
    if (!text || map_get(&explainer->quoted, (uint64_t)line))
        return NULL;
    map_put(explainer->pool, &explainer->quoted, (uint64_t)line, text);
    /* A command in block style has only its time on its first line. */
    const char *next = line_text(explainer, line + 1);
    if (next && !strncmp(text, "- at:", strlen("- at:")))
        text = explainer_format(explainer, "%s  %s", text, next);
    if (strnlen(text, QUOTE_SIZE + 1) <= QUOTE_SIZE)
        return text;
    return explainer_format(explainer, "%.*s ...", (int)text_valid_prefix(text, QUOTE_SIZE), text);
}

/* Returns the path of a period's scenario, or NULL if it is the session's. A session that was
 * forked or loaded with an edited scenario has the path of the edit, and not that of its first. */
static const char *other_scenario(struct explainer *explainer, size_t period) {
    const char *path = explainer->result->scenario;
    const char *reloaded = content_of(explainer, period)->about.scenario;
    if (period)
        return text_equal(reloaded, path) ? NULL : reloaded;
    const char *name = log_reader_preamble(explainer->subject->reader)->sources.items[0].name;
    bool may_be_edited = explainer->contents->count > 1 || explainer->start.tick;
    return may_be_edited && !text_equal(file_name(path), file_name(name)) ? name : NULL;
}

void explainer_place_note(struct explainer *explainer, int64_t line, struct explain_note *note) {
    if (!line)
        return;
    const struct explain_file *file = explainer->files.items[line >> LINE_BITS];
    note->line = line_in_file(line);
    note->source = quote(explainer, line);
    note->file = file->name
                     ? file->name
                     : pool_copy_text(explainer->pool, other_scenario(explainer, file->period));
    if (file->period)
        note->reloaded_us = SOME_INT(tick_start_us(
            recorded_contents_tick(explainer->contents, file->period), explainer->tick_rate));
}
