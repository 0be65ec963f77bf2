/* Restoring a renderer over and over, as a search does, without building its world again. */
#pragma once

#include "render/render.h"

/* Replaces `*render`, which may have failed, with what render_restore would create, or
 * render_create if `state` is empty. The content must be the old one's. On failure `*render` is
 * NULL. */
enum status render_rewind(const struct render_def *def, struct span state, struct render **render,
                          struct error *error);
