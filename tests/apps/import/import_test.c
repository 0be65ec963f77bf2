/* Mesh files, as the program and the library are given them. */
#include "content/level/level_file.h"
#include "support/program.h"
#include "support/test.h"
#include "troupe.h"
#include "world/built.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQUARE "v 0 0 0\nv 8 0 0\nv 8 0 8\nv 0 0 8\n"
#define ACROSS "--from", "1,1", "--to", "4,5", "--json"
#define UPSTAIRS "--from", "10,0,4", "--to", "10,3,4", "--json"

static const char *write_tower(void) {
    struct built built = {0};
    struct bytes text = {0};
    built_tower(&built, 2);
    built_obj(&built, &text);
    const char *path = scratch_write("tower.obj", bytes_text(&text));
    bytes_release(&text);
    built_release(&built);
    return path;
}

/* The level that `troupe bake` makes of a mesh, with up to two options. The caller destroys it. */
static struct level *bake(const char *mesh, const char *option, const char *other) {
    struct process run = TROUPE("bake", mesh, "-o", "baked", option, other);
    REQUIRE_EXIT(run, 0);
    struct level *level = NULL;
    struct bytes text = {0};
    struct error error;
    REQUIRE_OK(level_file_read(scratch_path("baked"), &level, &text, &error), error);
    ck_assert_int_eq(remove(scratch_path("baked")), 0);
    return level;
}

/* The corners of its triangles, in millimetres. It destroys the level. */
static const char *corners_of(struct level *level) {
    const struct mesh *mesh = level_mesh(level);
    const char *text = "";
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        struct point at = mesh->vertices.items[mesh->triangles[i / 3].corners[i % 3]];
        text = scratch_printf("%s%s%d,%d,%d", text, i ? " " : "", at.x, at.y, at.z);
    }
    level_destroy(level);
    return text;
}

/* assimp 5.2 cannot read the binary FBX that it writes. */
static const struct {
    const char *id, *name;
} formats[] = {{"gltf2", "in/tower.gltf"}, {"glb2", "in/tower.glb"}, {"fbxa", "in/tower.FBX"}};

static const char *export_tower(int format) {
    const struct aiScene *scene = aiImportFile(write_tower(), aiProcess_Triangulate);
    const char *path = scratch_write(formats[format].name, "");
    REQUIRE(scene && aiExportScene(scene, formats[format].id, path, 0) == aiReturn_SUCCESS, "%s",
            aiGetErrorString());
    aiReleaseImport(scene);
    return path;
}

TEST_EACH(every_format_gives_the_same_path, COUNT_OF(formats)) {
    export_tower(index);
    struct process from_obj = TROUPE("path", "tower.obj", UPSTAIRS);
    /* assimp says that every FBX that it writes is in centimetres. */
    struct process other = TROUPE("path", formats[index].name, "--scale=1", UPSTAIRS);
    REQUIRE_EXIT(other, 0);
    REQUIRE_CONTAINS(from_obj.out, "\"found\": true");
    ck_assert_str_eq(other.out, from_obj.out);
}

TEST_EACH(a_truncated_file_is_refused_by_name, COUNT_OF(formats)) {
    const char *path = export_tower(index);
    struct span whole = scratch_read_bytes(path);
    for (size_t size = 0; size < whole.size * 3 / 4; size = size * 6 + 5) {
        scratch_write_bytes(formats[index].name, whole.data, size);
        struct process run = TROUPE("path", path, UPSTAIRS);
        REQUIRE_EXIT(run, 2);
        REQUIRE_CONTAINS(run.err, formats[index].name);
    }
}

/* One triangle, (0, 0, 0), (1, 0, 0) and (0, 0, 1), under two nodes. */
static const char *gltf_with(const char *indices) {
    return scratch_printf(
        "\xef\xbb\xbf{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": "
        "[0]}],"
        "\"nodes\": [{\"translation\": [-100, 5, 0], \"rotation\": [0, 1, 0, 0], \"children\": "
        "[1]},"
        "{\"scale\": [20, 1, 20], \"mesh\": 0}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"indices\": 1}]}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": "
        "\"VEC3\"},"
        "{\"bufferView\": 1, \"componentType\": 5121, \"count\": 3, \"type\": \"SCALAR\"}],"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36},"
        "{\"buffer\": 0, \"byteOffset\": 36, \"byteLength\": 3}],"
        "\"buffers\": [{\"byteLength\": 39, \"uri\": \"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/%s\"}]}",
        indices);
}

TEST(nodes_move_turn_and_scale_what_is_under_them) {
    struct process run = TROUPE("path", scratch_write("a.gltf", gltf_with("AAEC")),
                                "--from=-102,-2", "--to=-105,-6", "--json");
    REQUIRE_CONTAINS(run.out, "[[-102, 5, -2], [-105, 5, -6]]");
    run = TROUPE("path", scratch_write("a.gltf", gltf_with("AAEH")), ACROSS);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "index that is out of range");
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    REQUIRE(at, "there is no %s", old);
    return scratch_printf("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const struct {
    const char *parent, *child, *corners;
} mirrors[] = {
    {"1, 1, 1", "20, 1, 20", "-100000,5000,0 -120000,5000,0 -100000,5000,-20000"},
    {"1, 1, 1", "-20, 1, 20", "-100000,5000,0 -100000,5000,-20000 -80000,5000,0"},
    {"1, 1, -1", "20, 1, 20", "-100000,5000,0 -100000,5000,20000 -120000,5000,0"},
    {"1, 1, -1", "-20, 1, 20", "-100000,5000,0 -80000,5000,0 -100000,5000,20000"},
};

/* The triangle faces down in each. */
TEST_EACH(a_mirrored_node_keeps_the_side_that_it_faces, COUNT_OF(mirrors)) {
    const char *text = replaced(gltf_with("AAEC"), "20, 1, 20", mirrors[index].child);
    text = replaced(text, "\"children\"",
                    scratch_printf("\"scale\": [%s], \"children\"", mirrors[index].parent));
    ck_assert_str_eq(corners_of(bake(scratch_write("a.gltf", text), NULL, NULL)),
                     mirrors[index].corners);
}

static const struct {
    const char *old, *new, *cause;
} damages[] = {
    {"\"scene\": 0,", "\n\"scene\": 0", "its JSON is wrong at line 2, column 19"},
    {"\"}]}", "\"}]", "its JSON is truncated"},
    {"\"scene\"", "\"extensionsRequired\": [\"KHR_mesh_quantization\"], \"scene\"",
     "needs KHR_mesh_quantization"},
    {"\"uri\"", "\"uri\": \"gone.bin\", \"name\"", "gone.bin is missing"},
    {"\"uri\"", "\"uri\": \"pipe.bin\", \"name\"", "pipe.bin is not a plain file"},
    {"\"uri\"", "\"extras\": 123456789012345678901234567890, \"uri\": \"pipe.bin\", \"name\"",
     "pipe.bin is not a plain file"},
    {"\"uri\"", "\"extras\": \"\\u0000\", \"uri\": \"pipe%2Ebin\", \"name\"",
     "pipe.bin is not a plain file"},
    {"\"uri\"", "\"extras\": 1e999, \"uri\": \"pipe.bin\", \"name\"",
     "its JSON is wrong at line 1"},
    {"\"uri\"", "\"uri\": \".\", \"name\"", "is not a plain file"},
    /* assimp takes the first of two keys, and the checks take the last. */
    {"\"uri\"", "\"uri\": \"pipe.bin\", \"uri\"", "pipe.bin"},
    {"\"buffers\"", "\"buffers\": {\"a\": {\"uri\": \"pipe.bin\"}}, \"extras\"", "it is glTF 1"},
    {"\"mesh\": 0",
     "\"mesh\": 0, \"extensions\": {\"EXT_mesh_gpu_instancing\": {\"attributes\": "
     "{\"TRANSLATION\": 0}}}",
     "uses EXT_mesh_gpu_instancing in node 1"},
    /* 2.4 GB of zeros. A sanitizer's allocator dies where another would fail. */
    {"\"bufferView\": 0, \"componentType\": 5126, \"count\": 3",
     "\"sparse\": {\"count\": 1, \"indices\": {\"bufferView\": 1, \"componentType\": 5121},"
     "\"values\": {\"bufferView\": 0}}, \"componentType\": 5126, \"count\": 200000000",
     "damaged"},
};

TEST_EACH(a_damaged_gltf_is_refused_with_its_cause, COUNT_OF(damages)) {
    ck_assert_int_eq(mkfifo(scratch_path("pipe.bin"), 0600), 0);
    scratch_write("a.gltf", replaced(gltf_with("AAEC"), damages[index].old, damages[index].new));
    struct process run = TROUPE("bake", "a.gltf");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.gltf");
    REQUIRE_CONTAINS(run.err, damages[index].cause);
}

TEST(a_buffer_is_found_by_its_escaped_name) {
    const char *path = export_tower(0);
    ck_assert_int_eq(rename(scratch_path("in/tower.bin"), scratch_path("in/a tower.bin")), 0);
    scratch_write(formats[0].name, replaced(scratch_read(path), "tower.bin", "a%20tower.bin"));
    struct process run = TROUPE("path", formats[0].name, UPSTAIRS);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.out, TROUPE("path", "tower.obj", UPSTAIRS).out);
}

TEST(a_large_number_and_an_image_that_cannot_be_read_do_no_harm) {
    ck_assert_int_eq(mkfifo(scratch_path("pipe.png"), 0600), 0);
    const char *text =
        replaced(gltf_with("AAEC"), "\"indices\": 1", "\"indices\": 1, \"material\": 0");
    text = replaced(text, "\"scene\"",
                    "\"extras\": {\"id\": 123456789012345678901234567890},"
                    "\"images\": [{\"uri\": \"pipe.png\"}], \"textures\": [{\"source\": 0}],"
                    "\"materials\": [{\"emissiveTexture\": {\"index\": 0}}], \"scene\"");
    ck_assert_str_eq(corners_of(bake(scratch_write("a.gltf", text), NULL, NULL)),
                     mirrors[0].corners);
}

static void append_word(struct bytes *file, size_t word) {
    for (size_t i = 0; i < 4; i++)
        bytes_append(file, &(uint8_t){(uint8_t)(word >> 8 * i)}, 1);
}

enum packing { PACKING_TEXT, PACKING_GLB, PACKING_GLB_WITH_DATA, PACKING_COUNT };

/* Writes a mesh in art/ that needs a buffer in another file, and returns its name. */
static const char *write_with_buffer(enum packing packing, const char *uri) {
    const char *text = replaced(gltf_with("AAEC") + strlen("\xef\xbb\xbf"), "\"uri\"",
                                scratch_printf("\"uri\": \"%s\", \"name\"", uri));
    if (packing == PACKING_TEXT) {
        scratch_write("art/a.gltf", text);
        return "art/a.gltf";
    }
    /* A chunk of its own then holds the indexes. */
    struct span data = {(const uint8_t *)"\4\0\0\0BIN\0\0\1\2", 0};
    if (packing == PACKING_GLB_WITH_DATA) {
        data.size = 12;
        text = replaced(text, "\"buffers\": [", "\"buffers\": [{\"byteLength\": 4}, ");
        text = replaced(text, "\"buffer\": 0", "\"buffer\": 1");
        text = replaced(text, "\"byteOffset\": 36", "\"byteOffset\": 0");
    }
    size_t size = (strlen(text) + 3) / 4 * 4;
    struct bytes file = {0};
    bytes_append_text(&file, "glTF");
    append_word(&file, 2);
    append_word(&file, 20 + size + data.size);
    append_word(&file, size);
    bytes_printf(&file, "JSON%-*s", (int)size, text);
    bytes_append(&file, data.data, data.size);
    scratch_write_bytes("art/a.glb", file.data, file.size);
    bytes_release(&file);
    return "art/a.glb";
}

static void write_buffer(const char *name) {
    static const uint8_t data[39] = {[14] = 0x80, 0x3f, [34] = 0x80, 0x3f, 0, 1, 2};
    scratch_write_bytes(name, data, sizeof data);
}

/* The mesh is in art/, and the scenario in game/. A URI that starts with a slash is from the
 * scratch folder. Each leads to a good buffer. */
static const struct {
    const char *uri;
    bool alone, with_scenario; /* it is allowed */
} buffer_names[] = {
    {"a.bin", true, true},
    {"deep/a.bin", true, true},
    {"deep%2Fa.bin", true, true},
    {"../art/a.bin", true, true},
    {"/art/a.bin", true, true},
    {"near.bin", true, true},
    {"../game/a.bin", false, true},
    {"../a.bin", false, false},
    {"%2e%2e%2fa.bin", false, false},
    {"../artist/a.bin", false, false},
    {"/a.bin", false, false},
    {"far.bin", false, false},
    {"door/a.bin", false, false},
    {"door/../a.bin", false, false},
};

TEST_EACH(a_buffer_must_be_in_the_folder_of_the_mesh_or_the_scenario,
          PACKING_COUNT *COUNT_OF(buffer_names)) {
    static const char *const folders[] = {".", "art", "art/deep", "artist", "game"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        write_buffer(scratch_printf("%s/a.bin", folders[i]));
    ck_assert_int_eq(symlink("deep/a.bin", scratch_path("art/near.bin")), 0);
    ck_assert_int_eq(symlink("../a.bin", scratch_path("art/far.bin")), 0);
    ck_assert_int_eq(symlink("../artist", scratch_path("art/door")), 0);
    const char *uri = buffer_names[index / PACKING_COUNT].uri;
    const char *mesh = write_with_buffer((enum packing)(index % PACKING_COUNT),
                                         *uri == '/' ? scratch_path(uri + 1) : uri);
    scratch_write("game/s.yaml", scratch_printf("troupe: 1\nduration: 1\nlevel: {file: ../%s}\n"
                                                "actors: {ann: {at: [-102, -2]}}\n",
                                                mesh));
    struct process runs[] = {TROUPE("bake", mesh), TROUPE("run", "game/s.yaml", "--no-db")};
    bool allowed[] = {buffer_names[index / PACKING_COUNT].alone,
                      buffer_names[index / PACKING_COUNT].with_scenario};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        REQUIRE_EXIT(runs[i], allowed[i] ? 0 : 2);
        if (!allowed[i])
            REQUIRE_CONTAINS(runs[i].err, "leads outside the folders");
    }
}

TEST(a_mesh_that_is_a_pipe_is_refused) {
    ck_assert_int_eq(mkfifo(scratch_path("a.glb"), 0600), 0);
    struct process run = TROUPE("bake", "a.glb");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.glb is a pipe");
}

/* One face, of `count` corners in order. */
static const char *write_fbx(const char *settings, const char *vertices, int count) {
    const char *indices = "";
    for (int i = 0; i < count - 1; i++)
        indices = scratch_printf("%s%d,", indices, i);
    return scratch_write(
        "a.fbx",
        scratch_printf("FBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                       "GlobalSettings: {\nVersion: 1000\nProperties70: {\n%s}\n}\n"
                       "Objects: {\nGeometry: 1, \"Geometry::floor\", \"Mesh\" {\n"
                       "Vertices: *%d {\na: %s\n}\nPolygonVertexIndex: *%d {\na: %s%d\n}\n}\n"
                       "Model: 2, \"Model::floor\", \"Mesh\" {\nVersion: 232\n}\n}\n"
                       "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n",
                       settings, 3 * count, vertices, count, indices, -count));
}

#define UNIT(centimetres) "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\"," #centimetres "\n"
#define WHOLE(key, value) "P: \"" key "\", \"int\", \"Integer\", \"\"," #value "\n"
#define AXIS(name, axis, sign) WHOLE(name "Axis", axis) WHOLE(name "AxisSign", sign)
#define Z_UP AXIS("Up", 2, 1) AXIS("Front", 1, -1) AXIS("Coord", 0, 1)

/* What becomes of the triangle (0, 0, 0), (100, 20, 3), (4, 50, 600); or the cause of a refusal. */
static const struct {
    const char *settings, *option, *other, *corners, *cause;
} frames[] = {
    {"", NULL, NULL, "0,0,0 100000,20000,3000 4000,50000,600000", NULL},
    {UNIT(1), NULL, NULL, "0,0,0 1000,200,30 40,500,6000", NULL},
    {UNIT(2.54), NULL, NULL, "0,0,0 2540,508,76 102,1270,15240", NULL},
    {UNIT(1) Z_UP, NULL, NULL, "0,0,0 1000,30,-200 40,6000,-500", NULL},
    {UNIT(1) WHOLE("UpAxis", 2), NULL, NULL, "0,0,0 1000,30,-200 40,6000,-500", NULL},
    {UNIT(1) Z_UP, "--scale=0.1", NULL, "0,0,0 10000,300,-2000 400,60000,-5000", NULL},
    {UNIT(1) Z_UP, "--up=y", NULL, "0,0,0 1000,200,30 40,500,6000", NULL},
    {UNIT(100) Z_UP, "--up=z", "--scale=0.01", "0,0,0 1000,30,-200 40,6000,-500", NULL},
    {UNIT(1) AXIS("Up", 0, -1) AXIS("Coord", 1, 1), NULL, NULL, "0,0,0 200,-1000,30 500,-40,6000",
     NULL},
    /* Left-handed, so the winding is turned back. */
    {UNIT(1) AXIS("Front", 2, -1), NULL, NULL, "0,0,0 40,500,-6000 1000,200,-30", NULL},
    {UNIT(1) AXIS("Up", 2, 1) AXIS("Front", 1, 1), NULL, NULL, "0,0,0 40,6000,500 1000,30,200",
     NULL},
    {UNIT(-1), NULL, NULL, NULL, "set scale"},
    {UNIT(-1), "--scale=0.01", NULL, "0,0,0 1000,200,30 40,500,6000", NULL},
    {UNIT(1) WHOLE("UpAxis", 7), NULL, NULL, NULL, "set up"},
    {UNIT(1) WHOLE("UpAxis", 0), NULL, NULL, NULL, "set up"},
    {UNIT(1) WHOLE("UpAxis", 0), "--up=y", NULL, "0,0,0 1000,200,30 40,500,6000", NULL},
};

TEST_EACH(an_fbx_has_the_unit_and_axes_that_it_declares_unless_they_are_given, COUNT_OF(frames)) {
    const char *path = write_fbx(frames[index].settings, "0,0,0,100,20,3,4,50,600", 3);
    if (frames[index].corners) {
        ck_assert_str_eq(corners_of(bake(path, frames[index].option, frames[index].other)),
                         frames[index].corners);
        return;
    }
    struct process run = TROUPE("bake", path);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, frames[index].cause);
}

/* A floor of 4 by 4 m with the file's own frame, 2 m up. */
static const struct {
    const char *keys, *at;
    int status;
} frame_keys[] = {{"", "3, 2, -3", 0},
                  {"", "5, 2, -3", 2},
                  {", scale: 0.02", "7, 4, -7", 0},
                  {", up: z", "3, 2, -3", 0},
                  {", up: y", "3, 2, -3", 2}};

TEST_EACH(a_scenario_may_give_either_of_unit_and_axes, COUNT_OF(frame_keys)) {
    write_fbx(UNIT(1) Z_UP, "0,0,200,400,0,200,400,400,200,0,400,200", 4);
    scratch_write("s.yaml", scratch_printf("troupe: 1\nduration: 1\nlevel: {file: a.fbx%s}\n"
                                           "actors: {ann: {at: [%s]}}\n",
                                           frame_keys[index].keys, frame_keys[index].at));
    struct process run = TROUPE("run", "s.yaml", "--no-db");
    REQUIRE_EXIT(run, frame_keys[index].status);
}

/* Kept, as by assimp 5.2, the turn would lift the far corner from 0.45 to 0.58 mm. */
TEST(a_turn_that_only_some_releases_of_assimp_keep_is_dropped) {
    const char *text = scratch_read(write_fbx("", "0,0,0,0,0,2,1500,-0.00045,0", 3));
    scratch_write("a.fbx", replaced(text, "Version: 232\n",
                                    "Version: 232\nProperties70: {\nP: \"Lcl Rotation\", "
                                    "\"Lcl Rotation\", \"\", \"A\",180,0,0.000005\n}\n"));
    ck_assert_str_eq(corners_of(bake("a.fbx", NULL, NULL)), "0,0,0 0,0,-2000 1500000,0,0");
}

/* An L of 48 square metres, which faces down. */
TEST_EACH(a_concave_face_covers_only_itself, 2) {
    const char *path =
        index ? write_fbx("", "0,0,0,8,0,0,8,0,4,4,0,4,4,0,8,0,0,8", 6)
              : scratch_write("a.obj", "v 0 0 0\nv 8 0 0\nv 8 0 4\nv 4 0 4\nv 4 0 8\nv 0 0 8\n"
                                       "f 1 2 3 4 5 6\n");
    struct level *level = bake(path, NULL, NULL);
    const struct mesh *mesh = level_mesh(level);
    int64_t twice_the_area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const struct point *at = mesh->vertices.items;
        const uint32_t *of = mesh->triangles[i].corners;
        int64_t down = (int64_t)(at[of[1]].x - at[of[0]].x) * (at[of[2]].z - at[of[0]].z) -
                       (int64_t)(at[of[1]].z - at[of[0]].z) * (at[of[2]].x - at[of[0]].x);
        ck_assert_int_gt(down, 0);
        twice_the_area += down;
    }
    ck_assert_int_eq(twice_the_area, 96000000);
    ck_assert(level_on_floor(level, (struct point){7000, 0, 2000}));
    ck_assert(!level_on_floor(level, (struct point){5000, 0, 5000}));
    level_destroy(level);
}

/* It goes round one outline 4,000 times, so that every corner is in the way of thousands. */
TEST(a_face_that_would_take_too_long_to_cut_is_refused) {
    struct bytes text = {0};
    bytes_append_text(&text, SQUARE "v 4 0 2\nf 1 2 3\nf");
    for (int i = 0; i < 4000; i++)
        bytes_append_text(&text, " 1 2 3 5 4");
    struct process run = TROUPE("bake", scratch_write("a.obj", bytes_text(&text)));
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.obj: face 2, of 20000 corners, is too intricate");
    bytes_release(&text);
}

/* A floor and a wall, with room for more connections. */
static const char *fbx_with(const char *wall_indices, const char *connections) {
    return scratch_printf(
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
        "Geometry: 1, \"Geometry::floor\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,20,0,0,0,0,20\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Geometry: 2, \"Geometry::wall\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 0,0,0,20,0,0,0,3,0\n}\nPolygonVertexIndex: *3 {\na: %s\n}\n}\n"
        "Model: 3, \"Model::floor\", \"Mesh\" {\nVersion: 232\n}\n"
        "Model: 4, \"Model::wall\", \"Mesh\" {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",3,0\nC: \"OO\",4,0\nC: \"OO\",1,3\nC: \"OO\",2,4\n%s}\n",
        wall_indices, connections);
}

TEST(an_fbx_is_refused_sooner_than_lose_a_mesh) {
    REQUIRE_EXIT(TROUPE("path", scratch_write("a.fbx", fbx_with("0,1,-3", "")), ACROSS), 0);
    struct process run = TROUPE("path", scratch_write("a.fbx", fbx_with("0,7,-3", "")), ACROSS);
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "index out of range");
}

/* assimp follows a model that is its own child until its stack or its memory is gone. */
TEST(a_crash_in_assimp_is_only_a_bad_file) {
    struct process run =
        TROUPE("bake", scratch_write("a.fbx", fbx_with("0,1,-3", "C: \"OO\",4,4\n")));
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "a.fbx");
    REQUIRE_CONTAINS(run.err, "damaged");
}

static const struct {
    const char *text, *option;
} squares[] = {
    {SQUARE "f 1 2 3 4", "--json"},
    {"\xef\xbb\xbfv 0 0 0\r\nv 8 0 0\r\nv 8 0 8\r\nv 0 0 8\r\n\r\nf 1 2 3\r\nf 4 3 1\r\n",
     "--json"},
    {"mtllib lost.mtl\n# caf\xe9 C:\\\n" SQUARE
     "usemtl x\nl 1 2\np 3\n  f -4/1 -3/2/1 \\\n -2//3 -1 # top\n",
     "--json"},
    {SQUARE "v 0 0 4\nf 1 2 3 4 5\nf 5 4 3 2 1\nf 1 1 2\n", "--json"},
    {"v 0 0 0\nv 8e3 0 0\nv 8e3 0 8e3\nv 0 0 8e3\nf 1 2 3 4\n", "--scale=0.001"},
    {"v 0 0 0\nv 8 0 0\nv 8 -8 0\nv 0 -8 0\nf 1 2 3 4\n", "--up=z"},
};

TEST_EACH(a_floor_loads_however_it_is_written, COUNT_OF(squares)) {
    struct process run = TROUPE("path", scratch_write("a.obj", squares[index].text), "--from",
                                "1,1", "--to", "4,5", squares[index].option);
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.out, "[1, 0, 1]");
}

TEST(an_obj_keeps_its_millimetres_far_from_the_origin) {
    const char *path = scratch_write(
        "a.obj",
        "v -900000 800000.001 0\nv -899990 800000.001 0\nv -900000 800000.001 10\nf 1 2 3\n");
    REQUIRE_CONTAINS(TROUPE("path", path, "--from=-899999,1", "--to=-899996,2", "--json").out,
                     "[-899999, 800000.001, 1]");
}

/* Small triangles in a row, from one edge of the widest level to the other. */
TEST(an_obj_keeps_its_millimetres_across_the_widest_level) {
    enum { TRIANGLES = 200, PITCH_MM = (MESH_WIDTH_LIMIT_MM - 2000) / (TRIANGLES - 1) };
    struct bytes text = {0};
    for (int32_t i = 0; i < TRIANGLES; i++) {
        double x = (i * PITCH_MM + 0.4) / 1000;
        bytes_printf(&text, "v %.4f 0 0\nv %.4f 0 2\nv %.4f 0 0\nf -3 -2 -1\n", x, x, x + 1.9992);
    }
    struct level *level = bake(scratch_write("a.obj", bytes_text(&text)), NULL, NULL);
    struct points vertices = level_mesh(level)->vertices;
    ck_assert_uint_eq(vertices.count, (size_t)3 * TRIANGLES);
    for (int32_t i = 0; i < 3 * TRIANGLES; i++)
        ck_assert_int_eq(vertices.items[i].x, i / 3 * PITCH_MM + (i % 3 == 2 ? 2000 : 0));
    level_destroy(level);
    bytes_release(&text);
}

static const struct {
    const char *text, *keys, *cause;
} refusals[] = {
    {SQUARE "l 1 2\n", "", "no triangles"},
    {"", "", "no triangles"},
    {SQUARE "v 1 nan 1\nf 1 2 5\n", "", "a.obj:5:5: this vertex coordinate is not a number"},
    {SQUARE "v 1 1 -1.#IND\nf 1 2 5\n", "", "not a number"},
    {SQUARE "v 1e999 0 1\nf 1 2 5\n", "", "infinite"},
    {SQUARE "f 1 2 5\n", "", "a.obj:5:7: this vertex index is out of range"},
    {SQUARE "f 0 1 2\n", "", "index is out of range"},
    {SQUARE "f 1 2 3\nv 1 2", "", "truncated"},
    {SQUARE "f 1 2 3\nf 1 3", "", "a.obj:6:6: a face needs three vertices"},
    {SQUARE "f 1 2 3\n", ", scale: 10000", "set scale to 0.001"},
    {SQUARE "f 1 2 3\n", ", scale: 0.00001", "check its scale"},
    {SQUARE "f 1 2 3\n", ", up: z", "no floor"},
    {SQUARE "f 1 2 3\n", ", up: x", "y or z"},
    {SQUARE "f 1 2 3\n", ", cell: 2", "only for a text grid"},
    {SQUARE "f 1 2 3\n", ", walker: {height: 0.7}", "half of its height"},
};

TEST_EACH(a_bad_mesh_is_refused_with_its_cause, COUNT_OF(refusals)) {
    scratch_write("a.obj", refusals[index].text);
    const char *scenario = scratch_printf(
        "troupe: 1\nduration: 1\nlevel: {file: a.obj%s}\nactors: {ann: {at: [6, 2]}}\n",
        refusals[index].keys);
    struct process run = TROUPE("run", scratch_write("s.yaml", scenario), "--no-db");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, "s.yaml:");
    REQUIRE_CONTAINS(run.err, refusals[index].cause);
}

TEST(the_townhouse_replays_once_its_mesh_has_gone) {
    const char *mesh =
        scratch_write("townhouse.obj", scratch_read(source_path("examples/townhouse.obj")));
    scratch_write("s.yaml", scratch_read(source_path("examples/townhouse.yaml")));
    REQUIRE_EXIT(TROUPE("run", "s.yaml", "--log", "s.log"), 0);
    struct process ends =
        TROUPE("sql", "--csv", "SELECT json_extract(points, '$[#-1]') FROM routes");
    REQUIRE_CONTAINS(ends.out, "[3,3,4.5]");
    ck_assert_int_eq(remove(mesh), 0);
    REQUIRE_EXIT(TROUPE("replay", "s.log"), 0);
}

static int read_ramp(void *user, const char *path, troupe_add_triangle add, void *sink,
                     char *message, size_t message_size) {
    (void)snprintf(message, message_size, "%s is refused", path);
    return add(sink, (double[]){0, 2, 0, 20, 4, 0, 0, 2, *(double *)user});
}

TEST(the_library_takes_triangles_from_its_host) {
    double depth = 20;
    troupe_outcome outcome;
    troupe_run_def def = {.size = sizeof def, .mesh_user = &depth};
    def.scenario = scratch_write("s.yaml", "troupe: 1\nduration: 1\nlevel: {file: a.glb}\nactors: "
                                           "{ann: {at: [5, 5]}, bob: {at: [2, 2.9, 2]}}\n");
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "read_mesh");
    def.read_mesh = read_ramp;
    REQUIRE(troupe_run(&def, &outcome) == TROUPE_OK, "%s", outcome.message);
    depth = 1e300 * depth * 1e300;
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "infinite");
}

TEST(a_baked_level_stands_in_for_its_mesh_unless_it_is_damaged) {
    struct built built = {0};
    struct bytes file = {0};
    built_tower(&built, 2);
    struct level *level = built_level(&built);
    level_file_bake(level, &file);
    level_destroy(level);
    const char *path = scratch_write_bytes("a.troupe-level", file.data, file.size);
    ck_assert_str_eq(TROUPE("path", path, UPSTAIRS).out,
                     TROUPE("path", write_tower(), UPSTAIRS).out);
    troupe_outcome outcome;
    troupe_run_def def = {.size = sizeof def};
    def.scenario = scratch_write(
        "s.yaml",
        "troupe: 1\nduration: 1\nlevel: {file: a.troupe-level}\nactors: {ann: {at: [10, 3, 4]}}\n");
    REQUIRE(troupe_run(&def, &outcome) == TROUPE_OK, "%s", outcome.message);
    file.data[file.size / 2] ^= 1;
    scratch_write_bytes("a.troupe-level", file.data, file.size);
    ck_assert_int_eq(troupe_run(&def, &outcome), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(outcome.message, "damaged");
    bytes_release(&file);
}
