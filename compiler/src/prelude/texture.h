// Surfaces and textures in plain memory, sampled by OpenCL's rules. `images.rs` has the layout.

typedef struct {
  ptr data;
  u64 row_pitch;
  u32 size[3];
  Storage storage;
  u32 unused[3];
  u8 last_level, blends_levels, blends_texels, is_plain;
  u32 sampler[4];
  u64 coarser;
  f32 least_level, most_level;
} Texture;

#define TEXTURE(handle) (*(const Texture *)(handle))
#define IS_NORMALISED(texture) (~(texture).sampler[0] >> 15 & 1)
#define IS_LINEAR(texture) ((texture).blends_texels | (texture).sampler[2] >> 20 & 1)
#define ADDRESSING(texture, axis) ((texture).sampler[0] >> 3 * (axis) & 7)
#define TO_REPEAT 0
#define TO_MIRROR 1
#define TO_BORDER 6

// The steps that `hip_texture.h` can give to a texture unit.
#define open_texture(handle, form) TEXTURE(handle)
#define load_texel(texture, form, x, y, z) load_plain_texel(texture, x, y, z)
#define sample_level filter_level
#define sample_texture sample_in_steps

// Null outside the image.
ROUTINE ptr texel_address(Texture texture, u32 x, u32 y, u32 z) {
  if ((x >= texture.size[0]) | (y >= texture.size[1]) | (z >= texture.size[2])) return 0;
  return texture.data + ((u64)z * texture.size[1] + y) * texture.row_pitch + (u64)x * texture.storage.texel_bytes;
}

ROUTINE Texel load_texel_bytes(ptr address, u32 size) {
  Texel bytes = {{0, 0, 0, 0}};
  if (!address) return bytes;
  bytes.word[0] = size == 1 ? load_u8(address) : size == 2 ? load_u16(address) : load_u32(address);
  for (u32 i = 1; i < 4; ++i) if (4 * i < size) bytes.word[i] = load_u32(address + 4 * i);
  return bytes;
}

#define load_surface(surface, form, size, x, y, z) load_texel_bytes(texel_address(TEXTURE(surface), x, y, z), size)

ROUTINE void store_surface(u64 surface, u32 form, u32 size, u32 x, u32 y, u32 z, Texel bytes) {
  ptr address = texel_address(TEXTURE(surface), x, y, z);
  if (!address) return;
  if (size == 1) store_u8(address, (u8)bytes.word[0]);
  if (size == 2) store_u16(address, (u16)bytes.word[0]);
  EACH_CHANNEL(i) if (4 * i + 4 <= size) store_u32(address + 4 * i, bytes.word[i]);
}

ROUTINE Texel load_plain_texel(Texture texture, u32 x, u32 y, u32 z) {
  return decode_texel(load_texel_bytes(texel_address(texture, x, y, z), texture.storage.texel_bytes), texture.storage);
}

// An index that is at most one image's width outside comes back in, unless it is to find the border.
ROUTINE u32 address_texel(i32 index, i32 size, u32 addressing) {
  if (addressing == TO_REPEAT) index += index < 0 ? size : index >= size ? -size : 0;
  return addressing == TO_BORDER ? (u32)index : s_clamp_u32((u32)index, 0, (u32)size - 1);
}

ROUTINE Texel texel_at(Texture texture, u32 form, i32 x, i32 y, i32 z) {
  u32 column = address_texel(x, texture.size[0], ADDRESSING(texture, 0));
  u32 row = address_texel(y, texture.size[1], ADDRESSING(texture, 1));
  u32 slice = address_texel(z, texture.size[2], ADDRESSING(texture, 2));
  return load_texel(texture, form, column, row, slice);
}

#define fetch_texture(texture, form, x, y, z) texel_at(open_texture(texture, form), form, x, y, z)

ROUTINE Texture mipmap_level(Texture texture, u32 form, u32 level) {
  for (; level > 0 && texture.coarser; --level) texture = open_texture(texture.coarser, form);
  for (; level > 0; --level) {
    texture.data += texture.row_pitch * texture.size[1] * texture.size[2];
    for (u32 axis = 0; axis < 3; ++axis) if (axis < DIMENSIONS(form)) texture.size[axis] = u_max_u32(texture.size[axis] / 2, 1);
    texture.row_pitch = (u64)texture.size[0] * texture.storage.texel_bytes;
  }
  return texture;
}

// A coordinate in texels, and for a linear filter from the first texel's centre.
ROUTINE f32 texel_coordinate(Texture texture, u32 axis, f32 at) {
  f32 size = (f32)texture.size[axis];
  if (ADDRESSING(texture, axis) == TO_REPEAT) at -= floor_f32(at);
  if (ADDRESSING(texture, axis) == TO_MIRROR) at = fabs_f32(at - 2 * rint_f32(at / 2));
  return fclamp_f32(IS_NORMALISED(texture) ? at * size : at, -1, size + 1) - (IS_LINEAR(texture) ? 0.5f : 0);
}

ROUTINE Texel add_weighted(Texel sum, Texel texel, f32 weight) {
  EACH_CHANNEL(i) sum.word[i] = to_bits_f32(from_bits_f32(sum.word[i]) + weight * from_bits_f32(texel.word[i]));
  return sum;
}

ROUTINE Texel filter_level(Texture texture, u32 form, f32 x, f32 y, f32 z, u32 layer) {
  f32 u = texel_coordinate(texture, 0, x);
  f32 v = DIMENSIONS(form) > 1 ? texel_coordinate(texture, 1, y) : 0;
  f32 w = DIMENSIONS(form) > 2 ? texel_coordinate(texture, 2, z) : (f32)layer;
  f32 i = floor_f32(u), j = floor_f32(v), k = floor_f32(w);
  Texel sum = {{0, 0, 0, 0}};
  for (u32 corner = 0; corner < 1u << DIMENSIONS(form); ++corner) {
    Texel texel = texel_at(texture, form, (i32)i + (corner & 1), (i32)j + (corner >> 1 & 1), (i32)k + (corner >> 2));
    if (!IS_LINEAR(texture)) return texel;
    f32 weight = (corner & 1 ? u - i : 1 - (u - i)) * (corner & 2 ? v - j : 1 - (v - j)) * (corner & 4 ? w - k : 1 - (w - k));
    if (weight != 0) sum = add_weighted(sum, texel, weight);
  }
  return sum;
}

// It is large, and a kernel may have many calls.
FUNCTION APART Texel sample_in_steps(u64 handle, u32 form, f32 x, f32 y, f32 z, u32 layer, f32 level) {
  Texture texture = open_texture(handle, form);
  level = fclamp_f32(fclamp_f32(level, texture.least_level, texture.most_level), 0, (f32)texture.last_level);
  f32 finer = floor_f32(texture.blends_levels ? level : level + 0.5f), share = texture.blends_levels ? level - finer : 0;
  Texel sum = {{0, 0, 0, 0}};
  for (u32 coarser = 0; coarser < 2; ++coarser) {
    Texel texel = sample_level(mipmap_level(texture, form, (u32)finer + coarser), form, x, y, z, layer);
    if (share == 0) return texel;
    sum = add_weighted(sum, texel, coarser ? share : 1 - share);
  }
  return sum;
}

ROUTINE f32 squared_slope(Texture texture, f32 x, f32 y, f32 z) {
  if (IS_NORMALISED(texture)) x *= (f32)texture.size[0], y *= (f32)texture.size[1], z *= (f32)texture.size[2];
  return x * x + y * y + z * z;
}

ROUTINE Texel sample_texture_by_slope(u64 handle, u32 form, f32 x, f32 y, f32 z, u32 layer, f32 xx, f32 xy, f32 xz, f32 yx, f32 yy, f32 yz) {
  Texture texture = open_texture(handle, form);
  f32 steepest = fmax_f32(squared_slope(texture, xx, xy, xz), squared_slope(texture, yx, yy, yz));
  return sample_texture(handle, form, x, y, z, layer, log2_f32(steepest) / 2);
}
