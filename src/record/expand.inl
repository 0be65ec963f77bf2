/* Expands the manifests: kinds.inl, fields.inl and structs.inl. Define the macros of the rows that
 * you want, then include this file. Other rows expand to nothing. It undefines every macro:
 *
 *     enum op_kind {
 *     #define OP(number, NAME, ...) OP_##NAME = (number),
 *     #include "record/expand.inl"
 *     };
 */
#ifndef STEP
#define STEP(...)
#endif
#ifndef OP
#define OP(...)
#endif
#ifndef SIM
#define SIM(...)
#endif
#ifndef SENDS
#define SENDS(...)
#endif
#ifndef RENDER
#define RENDER(...)
#endif
#ifndef WHY
#define WHY(...)
#endif
#ifndef CUE
#define CUE(...)
#endif
#ifndef OP_MEMBER
#define OP_MEMBER(...)
#endif
#ifndef CUE_MEMBER
#define CUE_MEMBER(...)
#endif
#ifndef MEMBER
#define MEMBER(op_key, cue_key, ...) OP_MEMBER(op_key, __VA_ARGS__) CUE_MEMBER(cue_key, __VA_ARGS__)
#endif
#ifndef AUDIO_CUE
#define AUDIO_CUE(...)
#endif
#ifndef AUDIO_MEMBER
#define AUDIO_MEMBER(...)
#endif
#ifndef CHARACTER_CUE
#define CHARACTER_CUE(...)
#endif
#ifndef CHARACTER_MEMBER
#define CHARACTER_MEMBER(...)
#endif
#ifndef TABLE
#define TABLE(...)
#endif
#ifndef FIELD
#define FIELD(...)
#endif
#ifndef HOST_FIELD
#define HOST_FIELD FIELD
#endif
#ifndef NESTED
#define NESTED(...)
#endif
#ifndef NESTED_FIELD
#define NESTED_FIELD FIELD
#endif
#ifndef RECORD
#define RECORD(...)
#endif
#ifndef STRUCT
#define STRUCT(...)
#endif
#ifndef ITEM
#define ITEM(...)
#endif
#ifndef LIST
#define LIST(...)
#endif
#ifndef ENUM
#define ENUM(...)
#endif
#ifndef VALUE
#define VALUE(...)
#endif

#include "record/fields.inl"
#include "record/kinds.inl"
#include "record/structs.inl"

#undef STEP
#undef OP
#undef SIM
#undef SENDS
#undef RENDER
#undef WHY
#undef CUE
#undef OP_MEMBER
#undef CUE_MEMBER
#undef MEMBER
#undef AUDIO_CUE
#undef AUDIO_MEMBER
#undef CHARACTER_CUE
#undef CHARACTER_MEMBER
#undef TABLE
#undef FIELD
#undef HOST_FIELD
#undef NESTED
#undef NESTED_FIELD
#undef RECORD
#undef STRUCT
#undef ITEM
#undef LIST
#undef ENUM
#undef VALUE
