// One lz4 block and its checksum, for src/log/codecs/lz4.ts. In AssemblyScript.

const MIN_MATCH: usize = 4;

/** Copies sixteen bytes at a time, so up to fifteen more than `length`, or sixteen for none. */
function copyWords(to: usize, from: usize, length: usize): void {
  let done: usize = 0;
  do v128.store(to + done, v128.load(from + done));
  while ((done += 16) < length);
}

/** Most matches are shorter than one round, so the processor seldom guesses wrong where the loop ends. */
function copyMatch(to: usize, from: usize, length: usize): void {
  const end = to + length;
  do {
    v128.store(to, v128.load(from));
    v128.store(to, v128.load(from, 16), 16);
    v128.store(to, v128.load(from, 32), 32);
    v128.store(to, v128.load(from, 48), 48);
    from += 64;
  } while ((to += 64) < end);
}

/** False unless the input fills the output exactly. Each range needs 64 bytes of slack after it. */
export function inflate(from: usize, end: usize, outputStart: usize, outputEnd: usize): bool {
  let to = outputStart;
  while (from < end) {
    const token = usize(load<u8>(from++));
    let literals = token >> 4;
    for (let more = literals === 15; more && from < end; more = load<u8>(from++) === 255) literals += load<u8>(from);
    if (literals > end - from || literals > outputEnd - to) return false;
    copyWords(to, from, literals);
    from += literals;
    to += literals;
    if (from === end) break;

    const distance = usize(load<u16>(from));
    from += 2;
    // About half of a log's matches have a byte more of length, so a branch on it would often be guessed wrong.
    const isLong = usize((token & 15) === 15);
    let more = usize(load<u8>(from)) * isLong;
    let length = (token & 15) + more;
    for (from += isLong; more === 255 && from < end; length += more) more = load<u8>(from++);
    if (from > end || !distance || distance > to - outputStart) return false;
    if (length > outputEnd - to || (length += MIN_MATCH) > outputEnd - to) return false;
    // A match may overlap what is being written.
    if (distance >= 16) copyMatch(to, to - distance, length);
    else for (let at = to; at < to + length; at++) store<u8>(at, load<u8>(at - distance));
    to += length;
  }
  return to === outputEnd;
}

const SEED: u32 = 0x9747b28c;
const PRIME_1: u32 = 0x9e3779b1;
const PRIME_2: u32 = 0x85ebca77;
const PRIME_3: u32 = 0xc2b2ae3d;
const PRIME_4: u32 = 0x27d4eb2f;
const PRIME_5: u32 = 0x165667b1;

function round(lane: u32, word: u32): u32 {
  return rotl(lane + word * PRIME_2, 13) * PRIME_1;
}

/** xxHash32, of which lz4-java keeps 28 bits. */
export function checksum(start: usize, end: usize): u32 {
  let at = start;
  let hash = SEED + PRIME_5;
  if (end - start >= 16) {
    let first = SEED + PRIME_1 + PRIME_2;
    let second = SEED + PRIME_2;
    let third = SEED;
    let fourth = SEED - PRIME_1;
    for (; at + 16 <= end; at += 16) {
      first = round(first, load<u32>(at));
      second = round(second, load<u32>(at, 4));
      third = round(third, load<u32>(at, 8));
      fourth = round(fourth, load<u32>(at, 12));
    }
    hash = rotl(first, 1) + rotl(second, 7) + rotl(third, 12) + rotl(fourth, 18);
  }
  hash += u32(end - start);
  for (; at + 4 <= end; at += 4) hash = rotl(hash + load<u32>(at) * PRIME_3, 17) * PRIME_4;
  for (; at < end; at++) hash = rotl(hash + u32(load<u8>(at)) * PRIME_5, 11) * PRIME_1;
  hash = (hash ^ (hash >> 15)) * PRIME_2;
  hash = (hash ^ (hash >> 13)) * PRIME_3;
  return (hash ^ (hash >> 16)) & 0x0fffffff;
}
