// Surfaces and textures on NVIDIA's texture units. An instruction's type only names its registers.

// Operands 0 to 3 are a texel, 4 is the handle, and 5 to 7 are the coordinates.
#define IN_FORM(form, assemble, head, middle, tail1, tail2, tail3, ...)                       \
  if (form == 1) assemble(head "1d" middle "[%4, {%5}]" tail1 __VA_ARGS__);                   \
  else if (form == 2) assemble(head "2d" middle "[%4, {%5, %6}]" tail2 __VA_ARGS__);          \
  else if (form == 3) assemble(head "3d" middle "[%4, {%5, %6, %7, %7}]" tail3 __VA_ARGS__);  \
  else if (form == 5) assemble(head "a1d" middle "[%4, {%7, %5}]" tail1 __VA_ARGS__);         \
  else assemble(head "a2d" middle "[%4, {%7, %5, %6, %6}]" tail2 __VA_ARGS__)
#define WORDS_OF(texel, use) use(texel.word[0]), use(texel.word[1]), use(texel.word[2]), use(texel.word[3])
#define PLACE_IN(handle, x, y, z) "l"(handle), "r"(x), "r"(y), "r"(z)

#define LOAD_SURFACE(middle, tail) { \
  IN_FORM(form, asm volatile, "{ .reg .b16 t; suld.b.", middle, tail, tail, tail, : WORDS_OF(bytes, "+r") : PLACE_IN(surface, x * size, y, z) : "memory"); }

ROUTINE Texel load_surface(u64 surface, u32 form, u32 size, u32 x, u32 y, u32 z) {
  Texel bytes = {{0, 0, 0, 0}};
  if (size == 16) LOAD_SURFACE(".v4.b32.zero {%0, %1, %2, %3}, ", "; }")
  else if (size == 8) LOAD_SURFACE(".v2.b32.zero {%0, %1}, ", "; }")
  else if (size == 4) LOAD_SURFACE(".b32.zero {%0}, ", "; }")
  else if (size == 2) LOAD_SURFACE(".b16.zero {t}, ", "; cvt.u32.u16 %0, t; }")
  else LOAD_SURFACE(".b8.zero {t}, ", "; cvt.u32.u16 %0, t; }")
  return bytes;
}

#define STORE_SURFACE(middle, tail) { \
  IN_FORM(form, asm volatile, "{ .reg .b16 t; cvt.u16.u32 t, %0; sust.b.", middle, tail, tail, tail, : : WORDS_OF(bytes, "r"), PLACE_IN(surface, x * size, y, z) : "memory"); }

ROUTINE void store_surface(u64 surface, u32 form, u32 size, u32 x, u32 y, u32 z, Texel bytes) {
  if (size == 16) STORE_SURFACE(".v4.b32.zero ", ", {%0, %1, %2, %3}; }")
  else if (size == 8) STORE_SURFACE(".v2.b32.zero ", ", {%0, %1}; }")
  else if (size == 4) STORE_SURFACE(".b32.zero ", ", {%0}; }")
  else if (size == 2) STORE_SURFACE(".b16.zero ", ", {t}; }")
  else STORE_SURFACE(".b8.zero ", ", {t}; }")
}

ROUTINE Texel fetch_texture(u64 texture, u32 form, u32 x, u32 y, u32 z) {
  Texel texel;
  IN_FORM(form, asm, "tex.", ".v4.u32.s32 {%0, %1, %2, %3}, ", ";", ";", ";", : WORDS_OF(texel, "=r") : PLACE_IN(texture, x, y, z));
  return texel;
}

#define SAMPLED_PLACE PLACE_IN(texture, to_bits_f32(x), to_bits_f32(y), IS_LAYERED(form) ? layer : to_bits_f32(z))

ROUTINE Texel sample_texture(u64 texture, u32 form, f32 x, f32 y, f32 z, u32 layer, f32 level) {
  Texel texel;
  IN_FORM(form, asm, "tex.level.", ".v4.u32.f32 {%0, %1, %2, %3}, ", ", %8;", ", %8;", ", %8;", : WORDS_OF(texel, "=r") : SAMPLED_PLACE, "f"(level));
  return texel;
}

ROUTINE Texel sample_texture_by_slope(u64 texture, u32 form, f32 x, f32 y, f32 z, u32 layer, f32 xx, f32 xy, f32 xz, f32 yx, f32 yy, f32 yz) {
  Texel texel;
  IN_FORM(form, asm, "tex.grad.", ".v4.u32.f32 {%0, %1, %2, %3}, ",
    ", {%8}, {%11};", ", {%8, %9}, {%11, %12};", ", {%8, %9, %10, %10}, {%11, %12, %13, %13};",
    : WORDS_OF(texel, "=r") : SAMPLED_PLACE, "f"(xx), "f"(xy), "f"(xz), "f"(yx), "f"(yy), "f"(yz));
  return texel;
}
