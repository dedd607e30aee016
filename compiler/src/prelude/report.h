// Writes the report buffer. `report/mod.rs` describes its layout, and reads it.

#define REPORT_BYTES (1u << 20)
#define FIRST_RECORD 4096u
#define ASSERTION_TEXT_BYTES 1024u
#define TEXT_BYTES 65536u

ROUTINE u32 text_length(ptr text, u32 limit) {
  u32 length = 0;
  while (text && length < limit && text[length]) ++length;
  return length;
}

// Whether `format` prints argument `number`, counted from 1, with %s.
FUNCTION flag prints_text(ptr format, u32 number) {
  for (flag inside = 0; format && *format; ++format) {
    char letter = *format;
    if (letter == '%') {
      inside = !inside;
    } else if (inside && (letter | 32) >= 'a' && (letter | 32) <= 'z' && letter != 'h' && letter != 'l' &&
               letter != 'v' && letter != 'z' && letter != 'j' && letter != 't') {
      if (--number == 0) return letter == 's';
      inside = 0;
    }
  }
  return 0;
}

#define pointer_field_bytes(address, is_text) ((is_text) ? 8 + ((text_length(address, TEXT_BYTES) + 7) & ~7u) : 16)

// Claims room for a record. The cursor is null if there is none, and then nothing is put.
FUNCTION ptr begin_print(ptr report, u32 field_bytes) {
  // Once the buffer is full the count stops, so it never wraps around.
  if (!report || atomic_load_u64(report, DEVICE_REACH) > REPORT_BYTES) return 0;
  u64 start = FIRST_RECORD + atomic_add_u64(report, DEVICE_REACH, 8ull + field_bytes);
  if (start + 8 + field_bytes > REPORT_BYTES) return 0;
  store_u64(report + start, field_bytes);
  return report + start + 8;
}

ROUTINE ptr put_number(ptr cursor, u64 kind, u64 bytes, u64 bits) {
  if (!cursor) return 0;
  store_u64(cursor, kind | bytes << 32);
  store_u64(cursor + 8, bits);
  return cursor + 16;
}

#define put_integer(cursor, value, bytes) put_number(cursor, 'i', bytes, value)
#define put_float(cursor, value) put_number(cursor, 'f', 8, to_bits_f64(value))

FUNCTION ptr put_text(ptr cursor, ptr text, u32 limit) {
  if (!cursor) return 0;
  u64 length = text_length(text, limit);
  store_u64(cursor, 's' | length << 32);
  for (u32 at = 0; at < length; ++at) cursor[8 + at] = text[at];
  return cursor + 8 + ((length + 7) & ~7ull);
}

#define put_pointer(cursor, address, is_text) ((is_text) ? put_text(cursor, address, TEXT_BYTES) : put_integer(cursor, (u64)(address), 8))

FUNCTION void report_assertion(ptr report, ptr file, ptr function, ptr expression, u64 line, u64 x, u64 y, u64 z) {
  if (!report || atomic_swap_u64(report + 8, DEVICE_REACH, 1ull)) return;
  ptr cursor = put_text(report + 16, file, ASSERTION_TEXT_BYTES);
  cursor = put_text(put_text(cursor, function, ASSERTION_TEXT_BYTES), expression, ASSERTION_TEXT_BYTES);
  put_integer(put_integer(put_integer(put_integer(cursor, line, 8), x, 8), y, 8), z, 8);
}
