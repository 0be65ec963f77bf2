/* Files for tests: a folder of each test's own, and the source folder. */
#include "support/scratch.h"

#include "base/pool.h"
#include "platform/file.h"
#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct pool texts;
static const char *folder;
static pid_t owner;

static const char *keep(struct bytes *text) {
    const char *content = bytes_text(text);
    const char *kept = pool_copy(&texts, content, text->size + 1);
    bytes_release(text);
    return kept;
}

const char *scratch_printf(const char *format, ...) {
    struct bytes text = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&text, format, arguments);
    va_end(arguments);
    return keep(&text);
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk) {
    (void)about, (void)type, (void)walk;
    return remove(path);
}

/* A process that the test forked leaves the folder to the test. */
static void remove_folder(void) {
    if (getpid() == owner)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
    if (folder)
        return folder;
    const char *parent = getenv("TMPDIR");
    folder = mkdtemp((char *)scratch_printf("%s/troupe-test-XXXXXX", parent ? parent : "/tmp"));
    owner = getpid();
    REQUIRE(folder && atexit(remove_folder) == 0, "cannot make a scratch folder");
    return folder;
}

const char *scratch_path(const char *name) {
    return name[0] == '/' ? name : scratch_printf("%s/%s", scratch_folder(), name);
}

const char *scratch_write_bytes(const char *name, const void *data, size_t size) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(scratch_printf("%.*s", (int)(slash - name), name)), 0777);
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    REQUIRE(file, "cannot make %s", path);
    bool written = size == 0 || fwrite(data, 1, size, file) == size;
    REQUIRE(fclose(file) == 0 && written, "cannot write %s", path);
    return path;
}

const char *scratch_write(const char *name, const char *text) {
    return scratch_write_bytes(name, text, strlen(text));
}

struct span scratch_read_bytes(const char *name) {
    struct bytes content = {0};
    struct error error;
    REQUIRE_OK(file_read(scratch_path(name), (size_t)1 << 30, &content, &error), error);
    size_t size = content.size;
    return (struct span){(const uint8_t *)keep(&content), size};
}

const char *scratch_read(const char *name) {
    return (const char *)scratch_read_bytes(name).data;
}

bool scratch_exists(const char *name) {
    return access(scratch_path(name), F_OK) == 0;
}

const char *source_path(const char *name) {
    return scratch_printf("%s/%s", TEST_SOURCE_FOLDER, name);
}
