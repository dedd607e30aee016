// HIP's surfaces and textures, on AMD's texture units. The same kernel also takes those in plain
// memory, and on a processor without texture units it takes only those.

typedef __attribute__((address_space(4))) u32 *Descriptor;
typedef __attribute__((ext_vector_type(2))) i32 Int2;
typedef __attribute__((ext_vector_type(4))) i32 Int4;
typedef __attribute__((ext_vector_type(2))) f32 Float2;
typedef __attribute__((ext_vector_type(4))) f32 Float4;

extern "C" DEVICE Float4 __ockl_image_load_2D(Descriptor, Int2);
extern "C" DEVICE void __ockl_image_store_2D(Descriptor, Int2, Float4);
extern "C" DEVICE Float4 __ockl_image_sample_2D(Descriptor, Descriptor, Float2);
extern "C" DEVICE Float4 __ockl_image_load_1Da(Descriptor, Int2);
extern "C" DEVICE void __ockl_image_store_1Da(Descriptor, Int2, Float4);
extern "C" DEVICE Float4 __ockl_image_sample_1Da(Descriptor, Descriptor, Float2);
extern "C" DEVICE Float4 __ockl_image_load_3D(Descriptor, Int4);
extern "C" DEVICE void __ockl_image_store_3D(Descriptor, Int4, Float4);
extern "C" DEVICE Float4 __ockl_image_sample_3D(Descriptor, Descriptor, Float4);
extern "C" DEVICE Float4 __ockl_image_load_2Da(Descriptor, Int4);
extern "C" DEVICE void __ockl_image_store_2Da(Descriptor, Int4, Float4);
extern "C" DEVICE Float4 __ockl_image_sample_2Da(Descriptor, Descriptor, Float4);
extern "C" DEVICE i32 __ockl_image_width_2D(Descriptor);
extern "C" DEVICE i32 __ockl_image_height_2D(Descriptor);
extern "C" DEVICE i32 __ockl_image_depth_3D(Descriptor);
extern "C" DEVICE i32 __ockl_image_array_size_2Da(Descriptor);

// The word of a `Texture` that says what the kernel does by itself.
ROUTINE u32 method_of(u64 handle) {
  #ifdef __HIP_NO_IMAGE_SUPPORT__
  return 1 << 24;
  #else
  return ((Descriptor)handle)[11];
  #endif
}

#define IS_PLAIN(handle) (method_of(handle) >> 24)

// A line goes as a plane of one row, which is what HIP makes of one in USM.
ROUTINE Texel load_on_unit(u64 handle, u32 form, i32 x, i32 y, i32 z) {
  Descriptor image = (Descriptor)handle;
  Float4 texel = 0;
  #ifndef __HIP_NO_IMAGE_SUPPORT__
  if (form == 3) texel = __ockl_image_load_3D(image, Int4{x, y, z, 0});
  else if (form == 5) texel = __ockl_image_load_1Da(image, Int2{x, z});
  else if (form == 6) texel = __ockl_image_load_2Da(image, Int4{x, y, z, 0});
  else texel = __ockl_image_load_2D(image, Int2{x, y});
  #endif
  return __builtin_bit_cast(Texel, texel);
}

ROUTINE void store_on_unit(u64 handle, u32 form, i32 x, i32 y, i32 z, Texel channels) {
  #ifndef __HIP_NO_IMAGE_SUPPORT__
  Descriptor image = (Descriptor)handle;
  Float4 texel = __builtin_bit_cast(Float4, channels);
  if (form == 3) __ockl_image_store_3D(image, Int4{x, y, z, 0}, texel);
  else if (form == 5) __ockl_image_store_1Da(image, Int2{x, z}, texel);
  else if (form == 6) __ockl_image_store_2Da(image, Int4{x, y, z, 0}, texel);
  else __ockl_image_store_2D(image, Int2{x, y}, texel);
  #endif
}

ROUTINE Texel sample_on_unit(u64 handle, u32 form, f32 x, f32 y, f32 z, u32 layer) {
  Descriptor image = (Descriptor)handle, sampler = image + 12;
  Float4 texel = 0;
  #ifndef __HIP_NO_IMAGE_SUPPORT__
  if (form == 3) texel = __ockl_image_sample_3D(image, sampler, Float4{x, y, z, 0});
  else if (form == 5) texel = __ockl_image_sample_1Da(image, sampler, Float2{x, (f32)layer});
  else if (form == 6) texel = __ockl_image_sample_2Da(image, sampler, Float4{x, y, (f32)layer, 0});
  else texel = __ockl_image_sample_2D(image, sampler, Float2{x, form == 1 ? 0.5f : y});
  #endif
  return __builtin_bit_cast(Texel, texel);
}

// A unit converts halves, but HIP's surfaces give normalised channels as the integers that store them.
ROUTINE Texel load_channels(u64 surface, u32 form, Storage storage, u32 x, u32 y, u32 z) {
  if (IS_PLAIN(surface)) return load_as_bytes(surface, form, storage, x, y, z);
  Texel texel = load_on_unit(surface, form, x, y, z);
  if (storage.encoding != FLOAT_CHANNEL) EACH_CHANNEL(i) texel.word[i] = decode_channel(texel.word[i], storage);
  return texel;
}

ROUTINE void store_channels(u64 surface, u32 form, Storage storage, u32 x, u32 y, u32 z, Texel channels) {
  if (IS_PLAIN(surface)) return store_as_bytes(surface, form, storage, x, y, z, channels);
  if (storage.encoding == UNORM_CHANNEL) storage.encoding = UNSIGNED_CHANNEL;
  if (storage.encoding == SNORM_CHANNEL) storage.encoding = SIGNED_CHANNEL;
  EACH_CHANNEL(i) channels.word[i] = decode_channel(channels.word[i], storage);
  store_on_unit(surface, form, x, y, z, channels);
}

// HIP's own has its handle in place of its data.
ROUTINE Texture open_texture(u64 handle, u32 form) {
  Texture texture = TEXTURE(handle);
  if (IS_PLAIN(handle)) return texture;
  Descriptor image = (Descriptor)handle;
  texture.data = (ptr)handle;
  texture.size[0] = __ockl_image_width_2D(image);
  texture.size[1] = DIMENSIONS(form) > 1 ? __ockl_image_height_2D(image) : 1;
  texture.size[2] = form == 3 ? __ockl_image_depth_3D(image) : IS_LAYERED(form) ? __ockl_image_array_size_2Da(image) : 1;
  return texture;
}

ROUTINE flag is_on_unit(Texture texture) {
  #ifdef __HIP_NO_IMAGE_SUPPORT__
  return 0;
  #else
  return !texture.is_plain;
  #endif
}

ROUTINE Texel load_texel(Texture texture, u32 form, u32 x, u32 y, u32 z) {
  return is_on_unit(texture) ? load_on_unit((u64)texture.data, form, x, y, z) : load_plain_texel(texture, x, y, z);
}

ROUTINE Texel sample_level(Texture texture, u32 form, f32 x, f32 y, f32 z, u32 layer) {
  if (is_on_unit(texture) && !texture.blends_texels) return sample_on_unit((u64)texture.data, form, x, y, z, layer);
  return filter_level(texture, form, x, y, z, layer);
}

ROUTINE Texel sample_texture(u64 handle, u32 form, f32 x, f32 y, f32 z, u32 layer, f32 level) {
  if (method_of(handle) == 0) return sample_on_unit(handle, form, x, y, z, layer);
  return sample_in_steps(handle, form, x, y, z, layer, level);
}
