/* Opening a RECORDING operand. */
#include "apps/cli/recording.h"

#include "log/file.h"
#include "store/import.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool recording_is_session(const char *operand) {
    return !strcmp(operand, "last") || (*operand && !operand[strspn(operand, "0123456789")]);
}

bool recording_is_folder(const char *operand) {
    struct stat about;
    return !recording_is_session(operand) && stat(operand, &about) == 0 && S_ISDIR(about.st_mode);
}

static enum status open_session(const struct cli *cli, const char *operand,
                                struct recording *recording, struct error *error) {
    enum status status = store_open(cli_text(cli, "--db"), STORE_READ, &recording->store, error);
    if (status || store_find_session(recording->store, operand, &recording->session, error))
        return error->status;
    recording->running = store_is_running(recording->store, recording->session);
    return STATUS_OK;
}

static enum status open_file(const char *path, struct log_source *source, struct error *error) {
    enum status status = log_file_source(path, source, error);
    if (status)
        return status;
    char start[16] = "";
    size_t got = 0;
    status = source->read(source->context, 0, start, sizeof start, &got, error);
    if (!status && !memcmp(start, "SQLite format 3", sizeof start))
        status = error_set(error, STATUS_BAD_INPUT,
                           "%s is a database, not a log: name one of its sessions, as in "
                           "`last --db %s`",
                           path, path);
    if (status)
        source->close(source->context);
    return status;
}

static enum status close_on_failure(struct recording *recording, enum status status,
                                    struct error *error) {
    return status ? recording_close(recording, status, error) : STATUS_OK;
}

enum status recording_open_source(const struct cli *cli, const char *operand,
                                  struct recording *recording, struct log_source *source,
                                  struct error *error) {
    *recording = (struct recording){0};
    if (!recording_is_session(operand)) {
        recording->running = log_file_is_running(operand);
        return open_file(operand, source, error);
    }
    enum status status = open_session(cli, operand, recording, error);
    if (!status)
        status = store_open_source(recording->store, recording->session, source, error);
    return close_on_failure(recording, status, error);
}

enum status recording_open(const struct cli *cli, const char *operand, struct recording *recording,
                           struct error *error) {
    struct log_source source = {0};
    enum status status = recording_open_source(cli, operand, recording, &source, error);
    if (!status)
        status = log_reader_create(source, &recording->reader, error);
    return close_on_failure(recording, status, error);
}

static enum status import_file(const char *path, struct recording *recording, struct error *error) {
    struct log_source source = {0};
    struct import_result result;
    recording->running = log_file_is_running(path);
    if (store_open_temporary(&recording->store, error) || open_file(path, &source, error))
        return error->status;
    enum status status = import_log(recording->store, source, &result, &recording->damage);
    recording->session = result.session;
    if (!status || (status == STATUS_DAMAGED && result.session))
        return STATUS_OK;
    *error = recording->damage;
    return status;
}

enum status recording_open_tables(const struct cli *cli, const char *operand,
                                  struct recording *recording, struct error *error) {
    *recording = (struct recording){0};
    enum status status = recording_is_session(operand)
                             ? open_session(cli, operand, recording, error)
                             : import_file(operand, recording, error);
    return close_on_failure(recording, status, error);
}

enum status recording_close(struct recording *recording, enum status status, struct error *error) {
    if (recording->reader && !status)
        status = log_reader_late_damage(recording->reader, error);
    log_reader_destroy(recording->reader);
    store_close(recording->store);
    if (!status && recording->damage.status) {
        *error = recording->damage;
        status = error->status;
    }
    if (status == STATUS_DAMAGED && recording->running)
        error_set(error, status,
                  "the session was still running, so its recording is not whole yet");
    *recording = (struct recording){0};
    return status;
}

enum status recording_put_divergence(struct store *store, int64_t session,
                                     const struct divergence *divergence, struct error *error) {
    struct store_divergence rows[DIVERGENCE_MOST_DIFFERENCES];
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const struct difference *difference = &divergence->differences.items[i];
        rows[i] = (struct store_divergence){difference->entity, difference->field,
                                            difference->recorded, difference->replayed};
    }
    return store_put_divergences(store, session, divergence->tick, rows,
                                 divergence->differences.count, error);
}

bool recording_file_is_log(const char *path) {
    const char *dot = strrchr(path, '.');
    uint8_t magic[4] = {0};
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return false;
    FILE *file = fopen(path, "rb");
    bool read = file && fread(magic, 1, sizeof magic, file) == sizeof magic;
    if (file)
        (void)fclose(file);
    return (dot && strcmp(dot, ".trp") == 0) ||
           (read && (memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0 ||
                     memcmp(magic, "\x28\xb5\x2f\xfd", 4) == 0));
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

enum status recording_visit_folder(const char *folder,
                                   bool (*take)(void *context, const char *path), void *context,
                                   struct error *error) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        return error_set(error, STATUS_IO, "%s: cannot list it: %s", folder, strerror(errno));
    bool any = false;
    for (int i = 0; i < count; i++) {
        struct bytes path = {0};
        bytes_printf(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                     entries[i]->d_name);
        if (entries[i]->d_name[0] != '.')
            any |= take(context, bytes_text(&path));
        bytes_release(&path);
        free(entries[i]);
    }
    free(entries);
    return any ? STATUS_OK : error_set(error, STATUS_BAD_INPUT, "%s: it holds no log", folder);
}
