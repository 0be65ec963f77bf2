/* A session's `content_hash`: the same for scenarios and rules that differ only in how they are
 * written. */
#ifndef TROUPE_RUNTIME_FINGERPRINT_H
#define TROUPE_RUNTIME_FINGERPRINT_H

#include "content/content.h"
#include "log/log.h"

uint64_t fingerprint_of(const struct content *content);
/* Whether two recordings hold the same content. Their headers cannot always tell, since releases
 * differ in how they work the hash out. */
bool fingerprint_is_same(const struct log_preamble *a, const struct log_preamble *b);

#endif
