/* Importing logs, folders of logs, and other databases. */
#include "apps/database/database.h"
#include "apps/text/terminal.h"
#include "log/file.h"
#include "platform/file.h"
#include "runtime/recording.h"
#include "store/salvage.h"

#include <inttypes.h>

static void note_failure(struct database_import *import, const struct error *error) {
    terminal_report("%s", error->message);
    if (error->status > import->worst)
        import->worst = error->status;
}

static bool open_store(struct database_import *import) {
    struct error error;
    if (!import->store && store_open(import->database, STORE_CREATE, &import->store, &error)) {
        note_failure(import, &error);
        import->stopped = true;
    }
    return import->store;
}

static void report(struct database_import *import, const char *path, int64_t original,
                   struct import_result result, enum status status) {
    if (result.session && (!status || result.change || status == STATUS_DAMAGED))
        import->report(import->context, path, original, result);
}

static void leave_open(void *context) {
    (void)context;
}

static enum status check_preamble(struct log_source source, struct error *error) {
    struct log_reader *reader = NULL;
    source.close = leave_open;
    enum status status = log_reader_create(source, &reader, error);
    if (!status)
        status = import_refuse_save(&log_reader_preamble(reader)->header, source.name, error);
    log_reader_destroy(reader);
    return status;
}

static void import_file(struct database_import *import, const char *path) {
    struct error error;
    struct log_source source;
    if (log_file_source(path, &source, &error)) {
        note_failure(import, &error);
        return;
    }
    struct import_result result = {0};
    bool running = log_file_is_running(path);
    enum status status = import->store ? STATUS_OK : check_preamble(source, &error);
    if (!status && open_store(import))
        status = import_log(import->store, source, &result, &error);
    else
        source.close(source.context);
    if (status == STATUS_DAMAGED && running && result.session)
        terminal_report("%s is still being recorded: importing again extends the copy", path);
    else if (status)
        note_failure(import, &error);
    report(import, path, 0, result, status);
}

/* How many of a database's sessions came through. */
struct import_tally {
    int64_t whole, partial;
};

static void import_one_session(struct database_import *import, const char *path, struct store *from,
                               int64_t session, struct import_tally *tally) {
    struct error error;
    struct import_copy copy;
    enum status status = import_session(import->store, from, session, &copy, &error);
    if (status)
        note_failure(import, &error);
    else if (copy.running)
        terminal_report("session %" PRId64 " of %s is still running: the copy has %" PRId64
                        " tick%s of it, and importing again extends that",
                        session, path, copy.ticks, plural(copy.ticks));
    tally->whole += !status;
    tally->partial += status == STATUS_DAMAGED && copy.result.session;
    report(import, path, session, copy.result, status);
}

/* Closes `from.store`. */
static void import_sessions(struct database_import *import, const char *path, struct salvage from) {
    struct error error;
    struct import_tally tally = {0};
    int64_t session = 0;
    enum status status = STATUS_OK;
    while (open_store(import) && !(status = store_next_session(from.store, &session, &error)) &&
           session)
        import_one_session(import, path, from.store, session, &tally);
    store_close(from.store);
    if (!status && from.damaged && !import->stopped)
        status = error_set(
            &error, STATUS_DAMAGED,
            "%s is damaged or cut short; %" PRId64 " session%s came through whole, and %" PRId64
            " in part%s",
            path, tally.whole, plural(tally.whole), tally.partial,
            from.list_damaged ? "; its list of sessions is damaged, so it may have had more" : "");
    if (status)
        note_failure(import, &error);
}

/* Any plain file that is not a log may be a database that has lost its first bytes. A pipe is
 * not tried as one, since it can be read only once. */
static void import_any_file(struct database_import *import, const char *path) {
    struct error error;
    struct salvage from = {0};
    struct file_info file = file_inspect(path);
    bool known = file_is_database(path);
    bool possible = file.kind == FILE_PLAIN && file.size && !recording_file_is_log(path);
    if ((known || possible) && !salvage_open(path, &from, &error))
        import_sessions(import, path, from);
    else if (known)
        note_failure(import, &error);
    else
        import_file(import, path);
}

static void import_from_folder(void *context, const char *path) {
    struct database_import *import = context;
    if (!import->stopped)
        import_file(import, path);
}

void database_import(struct database_import *import, const char *path) {
    struct error error;
    /* `troupe import *` may name the database's own files. */
    if (recording_file_is_part_of(path, import->database))
        terminal_report("%s belongs to the database itself, so it is passed over", path);
    else if (file_inspect(path).kind != FILE_FOLDER)
        import_any_file(import, path);
    else if (recording_visit_logs(path, import->database, import_from_folder, import, &error))
        note_failure(import, &error);
}
