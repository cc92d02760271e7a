// Components that only their hooks can make: with a codec, or pointing into themselves.
#include "support.h"
#include "tests/support/knot.h"

typedef struct Texture {
    const char *name;
} Texture;

typedef struct Sprite {
    const Texture *texture;
} Sprite;

typedef struct SavedSprite {
    const char *texture;
} SavedSprite;

static const Texture textures[] = {{"wolf"}, {"rat"}};
static size_t loaded_textures = COUNT(textures);

static const Texture *find_texture(const char *name) {
    for (size_t i = 0; i < loaded_textures; i++)
        if (!strcmp(textures[i].name, name)) return &textures[i];
    return NULL;
}

static bool encode_sprite(const void *value, void *encoded, evecs_scratch *scratch, void *user) {
    (void)scratch, (void)user;
    const Texture *texture = ((const Sprite *)value)->texture;
    ((SavedSprite *)encoded)->texture = texture ? texture->name : "";
    return true;
}

static bool decode_sprite(void *value, const void *encoded, void *user) {
    (void)user;
    const char *name = ((const SavedSprite *)encoded)->texture;
    ((Sprite *)value)->texture = find_texture(name);
    return ((Sprite *)value)->texture || !*name;
}

static const evecs_component_desc sprite_desc = {.name = "Sprite",
                                                 .size = sizeof(Sprite),
                                                 .encoded = "texture: string",
                                                 .encode = encode_sprite,
                                                 .decode = decode_sprite};

static const Texture *texture_of(evecs_id entity) {
    const Sprite *sprite = evecs_get(world, entity, evecs_lookup(world, "Sprite"));
    return sprite ? sprite->texture : NULL;
}

JSON_TEST(codecs, a_save_holds_what_the_codec_gives) {
    evecs_id sprite = evecs_component(world, &sprite_desc), rat = SPAWN();
    evecs_set(world, rat, sprite, &(Sprite){&textures[1]});
    expect_contains(saved_components(rat), "Sprite':{'texture':'rat'}");
    json_t *schema = evecs_json_schema(world, sprite);
    expect(json_object_get(json_object_get(schema, "properties"), "texture"));
    json_decref(schema);

    // What `decode` refuses is kept for a game that can take it.
    loaded_textures = 1;
    expect_ok(evecs_load(world, "world.json"));
    expect_error(EVECS_WARNING, "Sprite");
    expect(!texture_of(rat));
    saved();
    loaded_textures = 2;
    expect_ok(evecs_load(world, "world.json"));
    expect(texture_of(rat) == &textures[1]);
}

static bool fail_to_encode(const void *value, void *encoded, evecs_scratch *scratch, void *user) {
    (void)value, (void)encoded, (void)scratch, (void)user;
    return false;
}

JSON_TEST(codecs, a_value_that_cannot_be_encoded_fails_the_save) {
    evecs_component_desc desc = sprite_desc;
    desc.encode = fail_to_encode;
    SPAWN(evecs_component(world, &desc));
    expect_refused(evecs_save(world, "world.json"), EVECS_FAILED, "Sprite", "encode hook");
}

JSON_TEST(codecs, a_codec_is_whole_and_stands_alone) {
    evecs_component_desc desc = sprite_desc;
    desc.decode = NULL;
    expect_none(evecs_component(world, &desc), EVECS_INVALID, "Sprite", "or none");
    desc = sprite_desc;
    desc.declaration = "x: u32";
    expect_none(evecs_component(world, &desc), EVECS_INVALID, "Sprite cannot have a codec");
    desc = sprite_desc;
    desc.encoded = "texture: text";
    expect_none(evecs_component(world, &desc), EVECS_UNKNOWN, "unknown type 'text'");
}

static bool widened;

// Once widened, it has another member in what was padding.
static void load_knots(void) {
    static const evecs_member_desc more[] = {
        EVECS_MEMBER(Knot, number, "i32"), {"spare", "u8", sizeof(Knot) - 1, 1}, {0}};
    evecs_component_desc desc = knot_desc("Knot");
    if (widened) desc.members = more;
    KNOT = evecs_component(world, &desc);
}

static void load_knots_and_fail(void) { load_knots(), evecs_tag(world, ""); }

static void expect_knots(const evecs_id *ids, int32_t count) {
    evecs_events sent = evecs_peek(world, KNOT);
    expect_eq(sent.count, count);
    for (int32_t i = 0; i < count; i++) {
        expect_eq(untie(evecs_get(world, ids[i], KNOT)), i);
        expect_eq(untie((const Knot *)sent.items + i), -i);
    }
}

JSON_TEST(codecs, values_that_point_into_themselves_outlast_loads_copies_and_layouts) {
    evecs_keep_data(world);
    expect_ok(load_mod("knots", load_knots));
    evecs_id ids[20];
    for (int32_t i = 0; i < 20; i++) {
        evecs_value value;
        expect_ok(decode(KNOT, text_of("{'number':%d}", i), &value));
        expect_eq(untie(value.data), i);
        ids[i] = evecs_spawn_with(world, &value, 1);
        evecs_send(world, KNOT, KNOT_OF(-i));
    }
    evecs_json_release(&pool);
    saved();
    expect_ok(evecs_load(world, "world.json"));
    expect_knots(ids, 20);

    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    for (int i = 0; i < 100; i++) SPAWN(KNOT), evecs_despawn(world, SPAWN(KNOT, FIRE));
    evecs_despawn(world, ids[3]);
    expect_ok(evecs_restore(world, copy));
    evecs_copy_free(copy);
    expect_knots(ids, 20);

    widened = true;
    expect_eq(load_mod("knots", load_knots_and_fail), EVECS_FAILED);
    expect_error(EVECS_INVALID);
    expect_knots(ids, 20);
    expect_ok(load_mod("knots", load_knots));
    expect_eq(evecs_component_of(world, KNOT)->type->count, 2);
    expect_knots(ids, 20);
    close_world();
    expect_eq(live_knots, 0);
}

JSON_TEST(codecs, a_load_keeps_what_a_system_saw_of_a_mods_value_with_hooks) {
    evecs_keep_data(world);
    expect_ok(load_mod("knots", load_knots));
    SYSTEM("sees", "Changed(Knot)");
    evecs_id rope = SPAWN(KNOT);
    evecs_step(world, 1);
    expect_log("sees");
    evecs_set(world, rope, KNOT, KNOT_OF(1));
    saved();
    expect_ok(evecs_load(world, "world.json"));
    evecs_set(world, rope, KNOT, NULL);
    evecs_step(world, 1);
    expect_log("");
    expect_ok(evecs_load(world, "world.json"));
    evecs_step(world, 1);
    expect_log("sees");
}
