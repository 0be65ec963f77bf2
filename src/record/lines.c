/* Maps recorded line numbers to files. */
#include "record/lines.h"

#include <stdlib.h>

int64_t lines_count(const char *text) {
    int64_t count = 1;
    for (; text && *text; text++)
        count += *text == '\n';
    return count;
}

struct source_line lines_locate(const struct source *sources, size_t count, int64_t line) {
    if (line < 1 || !count)
        return (struct source_line){.line = line};
    size_t i = 0;
    for (; i + 1 < count; i++) {
        int64_t lines = lines_count(sources[i].text);
        if (line <= lines)
            break;
        line -= lines;
    }
    return (struct source_line){sources[i].name, line, i > 0};
}

bool line_index_build(struct line_index *index, const struct source *sources, size_t count) {
    int64_t *lines_before = calloc(count + 1, sizeof *lines_before);
    *index = (struct line_index){sources, lines_before ? count : 0, lines_before};
    for (size_t i = 1; lines_before && i < count; i++)
        lines_before[i] = lines_before[i - 1] + lines_count(sources[i - 1].text);
    return lines_before;
}

struct source_line line_index_find(const struct line_index *index, int64_t line) {
    if (line < 1 || !index->count)
        return (struct source_line){.line = line};
    size_t low = 0;
    for (size_t high = index->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (index->lines_before[middle] < line)
            low = middle;
        else
            high = middle;
    }
    return (struct source_line){index->sources[low].name, line - index->lines_before[low], low > 0};
}

void line_index_release(struct line_index *index) {
    free(index->lines_before);
    *index = (struct line_index){0};
}
