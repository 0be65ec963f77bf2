/* Where a result goes: standard output, or a file that is replaced only once the result is whole.
 */
#include "apps/text/output.h"

#include "apps/cli/signals.h"
#include "apps/cli/terminal.h"
#include "platform/file.h"
#include "runtime/recorder/overwrite.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void check(struct output *out, bool succeeded) {
    if (!succeeded && !out->failure)
        out->failure = errno ? errno : EIO;
}

static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A new file beside the target, since a rename cannot cross file systems. */
static FILE *open_temporary(struct output *out, const struct stat *existing) {
    if (existing && access(out->path, W_OK) != 0)
        return NULL;
    out->target = existing ? realpath(out->path, NULL) : strdup(out->path);
    if (!out->target)
        return NULL;
    struct bytes name = {0};
    bytes_printf(&name, "%.*s.troupe-XXXXXX", (int)(file_name(out->target) - out->target),
                 out->target);
    int file = *bytes_text(&name) ? mkstemp((char *)name.data) : -1;
    if (file < 0) {
        bytes_release(&name);
        return NULL;
    }
    out->temporary = (char *)name.data;
    signals_remember_file(out->temporary);
    (void)fchmod(file, existing ? existing->st_mode & 0777 : new_file_mode());
    FILE *stream = fdopen(file, "w");
    if (!stream)
        close(file);
    return stream;
}

static void settle(struct output *out, bool replace) {
    if (out->temporary) {
        if (replace && !out->failure)
            check(out, rename(out->temporary, out->target) == 0);
        if (!replace || out->failure)
            unlink(out->temporary);
        signals_forget_file(out->temporary);
    }
    free(out->temporary);
    free(out->target);
    out->temporary = out->target = NULL;
}

static enum status write_error(const struct output *out, struct error *error) {
    return error_set(error, STATUS_IO, "%s: cannot write it: %s",
                     out->path ? out->path : "standard output", strerror(out->failure));
}

enum status output_open(struct output *out, const char *path, struct error *error) {
    *out = (struct output){.stream = stdout};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STATUS_OK;
    struct output file = {.path = path};
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (exists && !S_ISREG(about.st_mode))
        file.stream = fopen(path, "w");
    else
        file.stream = open_temporary(&file, exists ? &about : NULL);
    check(&file, file.stream);
    if (!file.stream) {
        settle(&file, false);
        return write_error(&file, error);
    }
    *out = file;
    return STATUS_OK;
}

enum status output_close(struct output *out, enum status status, struct error *error) {
    bool written = out->written || (out->temporary && ftello(out->stream) > 0);
    bool whole = !status || out->keep || (status == STATUS_DAMAGED && written);
    output_flush(out);
    if (out->temporary && whole)
        check(out, fsync(fileno(out->stream)) == 0);
    if (out->path)
        check(out, fclose(out->stream) == 0);
    out->stream = NULL;
    struct error refusal = {0};
    if (out->temporary && whole && !out->failure && !out->discards_old)
        overwrite_prepare_rename(out->temporary, out->target, terminal_notify, &refusal);
    settle(out, whole && !refusal.status);
    if (refusal.status) {
        *error = refusal;
        return error->status;
    }
    if (!out->failure || out->failure == EPIPE || !whole)
        return status;
    return out->failure == ENOMEM ? error_no_memory(error) : write_error(out, error);
}

void output_write(struct output *out, const void *data, size_t size) {
    if (out->failure || !size)
        return;
    out->written = true;
    check(out, fwrite(data, 1, size, out->stream) == size);
}

void output_text(struct output *out, const char *text) {
    output_write(out, text, strlen(text));
}

void output_printf(struct output *out, const char *format, ...) {
    if (out->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    out->written = true;
    check(out, vfprintf(out->stream, format, arguments) >= 0);
    va_end(arguments);
}

void output_drain(struct output *out, struct bytes *buffer) {
    if (buffer->failed && !out->failure)
        out->failure = ENOMEM;
    output_write(out, buffer->data, buffer->size);
    buffer->size = 0;
}

void output_safe(struct output *out, const char *text) {
    struct bytes safe = {0};
    terminal_escape(&safe, text, strlen(text));
    output_drain(out, &safe);
    bytes_release(&safe);
}

void output_line(struct output *out, const char *format, ...) {
    struct bytes line = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&line, format, arguments);
    va_end(arguments);
    output_safe(out, bytes_text(&line));
    line.size = 0;
    bytes_append_text(&line, "\n");
    output_drain(out, &line);
    bytes_release(&line);
}

void output_flush(struct output *out) {
    check(out, fflush(out->stream) == 0 && !ferror(out->stream));
}
