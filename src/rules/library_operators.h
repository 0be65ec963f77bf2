/* The operators that rewrite.h turns into calls. */
#ifndef TROUPE_RULES_LIBRARY_OPERATORS_H
#define TROUPE_RULES_LIBRARY_OPERATORS_H

#include <lua.h>

/* Call it after Lua's string library is open. */
void library_open_operators(lua_State *lua);
/* Call it before Lua turns a value into text. The sign of not-a-number is the processor's choice,
 * and only text can show it. */
void library_drop_nan_sign(lua_State *lua, int index);

#endif
