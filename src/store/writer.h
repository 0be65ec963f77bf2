/* What an import needs of a writer beyond store.h. */
#ifndef TROUPE_STORE_WRITER_H
#define TROUPE_STORE_WRITER_H

#include "store/import.h"

/* `name` is the log's, for messages. */
enum status store_writer_create_named(struct store *store, const char *name,
                                      struct store_writer **writer, struct error *error);
/* After the last commit: `rest` is what the log has beyond its last whole frame, and is not stored.
 * Gives STATUS_DAMAGED unless the log was whole. */
enum status store_writer_finish(struct store_writer *writer, struct span rest, struct error *error);
/* How things stand after the last commit. */
struct import_result store_writer_result(const struct store_writer *writer);

#endif
