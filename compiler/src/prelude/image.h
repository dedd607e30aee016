// Images: formats and samplers, over the target's surfaces and textures. `images.rs` has the layouts.
// A layer is always the third coordinate. `form` is a constant.

// Four floats or integers, or the bytes that stand for them.
typedef struct { u32 word[4]; } Texel;
typedef struct { u8 encoding, bytes, channels, texel_bytes; } Storage;

typedef struct {
  u64 surface, textures[16];
  u32 facts[5];
  Storage storage;
  u8 swizzle[4], colours[4];
} View;

#define FLOAT_CHANNEL 0
#define UNORM_CHANNEL 1
#define SNORM_CHANNEL 2
#define UNSIGNED_CHANNEL 3
#define SIGNED_CHANNEL 4
#define OWN_SAMPLER (1ull << 31)
#define VIEW(image) ((const View *)(image))
#define DIMENSIONS(form) ((form) & 3)
#define IS_LAYERED(form) ((form) > 3)
#define EACH_CHANNEL(i) for (u32 i = 0; i < 4; ++i)

ROUTINE u32 decode_channel(u32 bits, Storage storage) {
  u32 unused = 32 - 8 * storage.bytes, most = ~0u >> unused;
  i32 as_signed = (i32)(bits << unused) >> unused;
  switch (storage.encoding) {
    case FLOAT_CHANNEL: return storage.bytes == 2 ? to_bits_f32(widen_f16((f16)bits)) : bits;
    case UNORM_CHANNEL: return to_bits_f32((f32)(bits & most) / (f32)most);
    case SNORM_CHANNEL: return to_bits_f32(fmax_f32((f32)as_signed / (f32)(most / 2), -1));
    case UNSIGNED_CHANNEL: return bits & most;
    default: return (u32)as_signed;
  }
}

// An integer has `given` bits, and is signed if the channel is. All but floats saturate.
ROUTINE u32 encode_channel(u32 word, u32 given, Storage storage) {
  u32 most = ~0u >> (32 - 8 * storage.bytes), as_signed = (u32)((i32)(word << (32 - given)) >> (32 - given));
  f32 value = from_bits_f32(word), number = is_nan(value) ? 0 : value;
  switch (storage.encoding) {
    case FLOAT_CHANNEL: return storage.bytes == 2 ? narrow_f16(value) : word;
    case UNORM_CHANNEL: return (u32)rint_f32(fclamp_f32(number, 0, 1) * (f32)most);
    case SNORM_CHANNEL: return (u32)(i32)rint_f32(fclamp_f32(number, -1, 1) * (f32)(most / 2)) & most;
    case UNSIGNED_CHANNEL: return u_min_u32(word, most);
    default: return s_clamp_u32(as_signed, ~(most / 2), most / 2) & most;
  }
}

ROUTINE Texel decode_texel(Texel bytes, Storage storage) {
  Texel texel;
  EACH_CHANNEL(i) {
    u32 bits = storage.bytes == 4 ? bytes.word[i] : storage.bytes == 2 ? bytes.word[i / 2] >> i % 2 * 16 : bytes.word[0] >> i * 8;
    texel.word[i] = decode_channel(bits, storage);
  }
  return texel;
}

// An index that is not a constant would put the texel in memory.
ROUTINE u32 pick_word(Texel texel, u32 which, u32 one) {
  return which == 0 ? texel.word[0] : which == 1 ? texel.word[1] : which == 2 ? texel.word[2] : which == 3 ? texel.word[3] : which == 4 ? 0 : one;
}

ROUTINE void give_texel(ptr to, Texel texel) { EACH_CHANNEL(i) store_u32(to + 4 * i, texel.word[i]); }

ROUTINE void give_colours(ptr to, Texel texel, const View *view) {
  u32 one = view->storage.encoding >= UNSIGNED_CHANNEL ? 1 : to_bits_f32(1);
  Texel colours;
  EACH_CHANNEL(i) colours.word[i] = pick_word(texel, view->swizzle[i], one);
  give_texel(to, colours);
}

#define query_image(image, fact) VIEW(image)->facts[fact]

ROUTINE Texel load_as_bytes(u64 surface, u32 form, Storage storage, u32 x, u32 y, u32 z) {
  return decode_texel(load_surface(surface, form, storage.texel_bytes, x, y, z), storage);
}

// Each word of `channels` has one channel's bits.
ROUTINE void store_as_bytes(u64 surface, u32 form, Storage storage, u32 x, u32 y, u32 z, Texel channels) {
  Texel bytes = {{0, 0, 0, 0}};
  EACH_CHANNEL(i) {
    if (storage.bytes == 4) bytes.word[i] = channels.word[i];
    else if (storage.bytes == 2) bytes.word[i / 2] |= channels.word[i] << i % 2 * 16;
    else bytes.word[0] |= channels.word[i] << i * 8;
  }
  store_surface(surface, form, storage.texel_bytes, x, y, z, bytes);
}

#define load_channels load_as_bytes
#define store_channels store_as_bytes

ROUTINE void read_image(ptr to, u64 image, u32 form, u32 x, u32 y, u32 z) {
  const View *view = VIEW(image);
  give_colours(to, load_channels(view->surface, form, view->storage, x, y, z), view);
}

ROUTINE void write_image(u64 image, u32 form, u32 x, u32 y, u32 z, u32 given, u32 red, u32 green, u32 blue, u32 alpha) {
  const View *view = VIEW(image);
  Texel colours = {{red, green, blue, alpha}}, channels;
  EACH_CHANNEL(i) channels.word[i] = encode_channel(pick_word(colours, view->colours[i], 0), given, view->storage);
  store_channels(view->surface, form, view->storage, x, y, z, channels);
}

// The texture clamps the other end.
#define nearest_layer(form, z) (IS_LAYERED(form) ? (u32)rint_f32(fclamp_f32(z, 0, 65535)) : 0)

ROUTINE u64 texture_of(u64 image, u64 sampler) {
  u32 addressing = sampler >> 2 & 7;
  return sampler == OWN_SAMPLER ? image : VIEW(image)->textures[(sampler & 3) + 4 * (addressing - (addressing != 0))];
}

ROUTINE void give_sample(ptr to, Texel texel, u64 image, u64 sampler) {
  if (sampler == OWN_SAMPLER) give_texel(to, texel);
  else give_colours(to, texel, VIEW(image));
}

ROUTINE void sample_image(ptr to, u64 image, u64 sampler, u32 form, f32 x, f32 y, f32 z, f32 level) {
  give_sample(to, sample_texture(texture_of(image, sampler), form, x, y, z, nearest_layer(form, z), level), image, sampler);
}

ROUTINE void sample_image_by_slope(ptr to, u64 image, u64 sampler, u32 form, f32 x, f32 y, f32 z, f32 xx, f32 xy, f32 xz, f32 yx, f32 yy, f32 yz) {
  u64 texture = texture_of(image, sampler);
  give_sample(to, sample_texture_by_slope(texture, form, x, y, z, nearest_layer(form, z), xx, xy, xz, yx, yy, yz), image, sampler);
}

// With a kernel's own sampler, whole coordinates are the texels' centres.
ROUTINE void fetch_image(ptr to, u64 image, u64 sampler, u32 form, u32 x, u32 y, u32 z) {
  if (sampler == OWN_SAMPLER) give_texel(to, fetch_texture(image, form, x, y, z));
  else sample_image(to, image, sampler & ~3ull, form, (i32)x + 0.5f, (i32)y + 0.5f, (i32)z + (IS_LAYERED(form) ? 0 : 0.5f), 0);
}
