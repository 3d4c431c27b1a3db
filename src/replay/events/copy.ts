/** Where either side is shared between threads, `copy` and `set` are several times slower than `fill`. */
export function copyInto(target: Buffer, start: number, bytes: Uint8Array): void {
  if (bytes.length > 0) target.fill(bytes, start, start + bytes.length);
}
