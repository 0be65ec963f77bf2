/* Expands state.inl. Define the macros of the rows that you want, then include this file. Other
 * rows expand to nothing. It undefines every macro. */
#ifndef NUMBER
#define NUMBER(...)
#endif
#ifndef MAYBE
#define MAYBE(...)
#endif
#ifndef PLAIN
#define PLAIN(...)
#endif
#ifndef VECTOR
#define VECTOR(...)
#endif
#ifndef STRUCT
#define STRUCT(...)
#endif
#ifndef ITEM
#define ITEM(...)
#endif
#ifndef COMPOUND
#define COMPOUND(...)
#endif
#ifndef ELEMENT
#define ELEMENT(...)
#endif
#ifndef DERIVED
#define DERIVED(...)
#endif
#ifndef RULE
#define RULE(...)
#endif
#ifndef ENTRY
#define ENTRY(...)
#endif

#include "audio/state.inl"

#undef NUMBER
#undef MAYBE
#undef PLAIN
#undef VECTOR
#undef STRUCT
#undef ITEM
#undef COMPOUND
#undef ELEMENT
#undef DERIVED
#undef RULE
#undef ENTRY
