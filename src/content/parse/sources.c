/* Finding, reading and keeping the text files that a scenario names. */
#include "content/parse/sources.h"

#include "platform/file.h"
#include "record/lines.h"

#include <string.h>

static struct source_file *add(struct reader *in, const char *name, const char *path,
                               const char *text) {
    struct sources *sources = in->sources;
    struct source_file *file = POOL_NEW(in->pool, struct source_file);
    *file = (struct source_file){.name = pool_copy_text(in->pool, name),
                                 .text = text,
                                 .path = pool_copy_text(in->pool, path),
                                 .size = strlen(text),
                                 .lines_before = sources->lines};
    sources->lines += (uint32_t)lines_count(text);
    sources->bytes += file->size;
    VEC_PUSH(in->pool, &sources->files, file);
    map_put_text(in->pool, &sources->by_name, file->name, file);
    return file;
}

/* Returns an earlier source that is the same file on disk, or NULL if this is the first. */
static const struct source_file *identify(struct reader *in, const struct source_file *file) {
    char identity[FILE_IDENTITY_SIZE];
    if (!in->sources->on_disk || !file_identify(file->path, identity))
        return NULL;
    const struct source_file *first = map_get_text(&in->sources->by_identity, identity);
    if (!first)
        map_put_text(in->pool, &in->sources->by_identity, pool_copy_text(in->pool, identity), file);
    return first;
}

/* A recording stores empty text as NULL. */
static const char *copy_text(struct reader *in, const struct source *source) {
    return pool_copy_text(in->pool, source->text ? source->text : "");
}

const struct source_file *sources_begin(struct reader *in, const struct source *given, size_t count,
                                        bool on_disk) {
    in->sources = POOL_NEW(in->pool, struct sources);
    in->sources->on_disk = on_disk;
    for (size_t i = 1; i < count; i++)
        if (given[i].name)
            map_put_text(in->pool, &in->sources->recorded, given[i].name, &given[i]);
    /* A file's name may be any bytes, but a recording's text is UTF-8. */
    char *name = pool_copy_text(in->pool, file_name(in->file));
    text_make_valid(name);
    const struct source_file *scenario = add(in, name, in->file, copy_text(in, given));
    identify(in, scenario);
    return scenario;
}

const struct source_file *sources_holding(const struct sources *sources, struct position at) {
    size_t low = 0;
    for (size_t high = sources->files.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (sources->files.items[middle]->lines_before < at.line)
            low = middle;
        else
            high = middle;
    }
    return sources->files.items[low];
}

/* Returns `name` joined to the folder of `neighbour`. Backslashes, as on Windows, become slashes.
 */
static char *beside(struct reader *in, const char *neighbour, const struct node *name,
                    const char *what) {
    node_text(in, name, what);
    const char *text = node_as_written(name);
    size_t size = strlen(text);
    if (!size || size > LIMIT_PATH_BYTES)
        reader_fail(in, name->at, "%s must be a file's name, of 1 to %d bytes", what,
                    LIMIT_PATH_BYTES);
    for (const char *at = text; *at; at++)
        if ((uint8_t)*at < ' ' || *at == '\x7f')
            reader_fail(in, name->at,
                        "a file's name cannot hold a control character; part folders with /");
    size_t folder = path_is_absolute(text) ? 0 : (size_t)(file_name(neighbour) - neighbour);
    reader_spend(in, name->at, folder + size);
    char *path = memcpy(arena_alloc(&in->scratch, folder + size + 1, 1), neighbour, folder);
    for (size_t i = 0; i < size; i++)
        path[folder + i] = (char)(text[i] == '\\' ? '/' : text[i]);
    return path;
}

/* Removes ".", "folder/.." and doubled slashes, so that a file has one name. */
static const char *simplify(char *path) {
    char *start = path + (*path == '/');
    char *end = start;
    size_t folders = 0;
    for (const char *part = start; *part;) {
        size_t size = strcspn(part, "/");
        const char *next = part + size + (part[size] == '/');
        bool up = size == 2 && part[0] == '.' && part[1] == '.';
        if (up && folders) {
            folders--;
            while (end > start && *--end != '/')
                continue;
        } else if (size > 1 || (size && *part != '.')) {
            folders += !up;
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, part, size) + size;
        }
        part = next;
    }
    *end = '\0';
    return path;
}

const char *sources_name(struct reader *in, const struct node *name, const char *what) {
    return simplify(beside(in, sources_holding(in->sources, name->at)->name, name, what));
}

const char *sources_path(struct reader *in, const struct node *name, const char *what) {
    return beside(in, sources_holding(in->sources, name->at)->path, name, what);
}

/* .xlsx and .ods files are ZIP archives. */
static bool is_workbook(struct span raw) {
    return raw.size >= 4 && memcmp(raw.data, "PK\3\4", 4) == 0;
}

static const char *read_disk(struct reader *in, const struct node *name, const char *what,
                             const char *path) {
    const char *place = reader_place(in, name->at);
    struct bytes raw = {0};
    struct bytes text = {0};
    struct error error;
    file_observer_tell(in->sources->observer, path);
    enum status status = file_check_plain(path, &error);
    if (!status)
        status = file_read(path, LIMIT_FILE_BYTES, &raw, &error);
    if (!status && is_workbook(bytes_span(&raw)))
        status = error_set(&error, STATUS_BAD_INPUT,
                           "%s is a workbook or an archive; save the sheet as \"CSV UTF-8\"", path);
    if (status)
        error_set(&error, status, "%s: %s: %s", place, what, error.message);
    else
        status = text_clean(path, bytes_span(&raw), &text, &error);
    bytes_release(&raw);
    if (status) {
        bytes_release(&text);
        pool_fail_with(in->pool, &error);
    }
    return reader_take_bytes(&in->kept, &text);
}

/* Two names that simplify alike can still be different files, if ".." follows a linked folder. */
static void check_same(struct reader *in, const struct node *name, const char *what,
                       const struct source_file *file) {
    const char *path = sources_path(in, name, what);
    char first[FILE_IDENTITY_SIZE];
    char second[FILE_IDENTITY_SIZE];
    if (file_identify(file->path, first) && file_identify(path, second) &&
        strcmp(first, second) != 0)
        reader_fail(in, name->at, "through a link, %s is another file than %s; rename one of them",
                    reader_show(in, path), reader_show(in, file->path));
}

const struct source_file *sources_read(struct reader *in, const struct node *name,
                                       const char *what) {
    struct sources *sources = in->sources;
    const char *key = sources_name(in, name, what);
    const struct source_file *file = map_get_text(&sources->by_name, key);
    if (file && sources->on_disk)
        check_same(in, name, what, file);
    if (file)
        return file;
    if (sources->files.count == LIMIT_FILES)
        reader_fail(in, name->at, "a scenario cannot be made of more than %d files", LIMIT_FILES);
    const struct source *recorded = map_get_text(&sources->recorded, key);
    if (!sources->on_disk && !recorded)
        reader_fail(in, name->at, "the file \"%s\" did not come with this scenario",
                    reader_show(in, key));
    const char *path = recorded ? key : sources_path(in, name, what);
    file = add(in, key, path, recorded ? copy_text(in, recorded) : read_disk(in, name, what, path));
    if (sources->bytes > LIMIT_FILE_BYTES)
        reader_fail(in, name->at, "with \"%s\", the scenario's files come to more than %d MiB",
                    reader_show(in, key), LIMIT_FILE_BYTES >> 20);
    return file;
}

const struct source_file *sources_read_once(struct reader *in, const struct node *name,
                                            const char *what) {
    struct sources *sources = in->sources;
    size_t known = sources->files.count;
    const struct source_file *file = sources_read(in, name, what);
    const struct source_file *first = sources->files.count > known ? identify(in, file) : NULL;
    if (first) {
        *sources->files.items[known] =
            (struct source_file){file->name, "", file->path, 0, file->lines_before, first};
        sources->lines = file->lines_before + 1;
    }
    return file;
}
