/* Writes how a log begins: its preamble, and the opening of a loaded session or a save. */
#pragma once

#include "runtime/session.h"

struct header preamble_header(const struct session_def *def);
/* Creates a log's writer, and gives its sink all of the beginning. `opening` may be NULL. Destroy
 * `*writer` even if this fails. */
enum status preamble_write(const struct log_about *about, struct header header,
                           const struct content *content, const struct snapshot *opening,
                           struct span inherited, struct log_sink sink, struct log_writer **writer,
                           struct error *error);
