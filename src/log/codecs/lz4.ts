// Spark writes lz4-java's block stream. The block decoder in wasm/lz4.ts is ours because the packages are
// unmaintained, and either check no bounds or allocate and copy twice for each 32 KiB block.
import { loadWasm, type WasmMemory } from '../wasm';
import type { Framing } from './blocks';
import { DamagedData } from './decoder';

export const LZ4_MAGIC = Buffer.from('LZ4Block');
const MAGIC_WORD = LZ4_MAGIC.readDoubleBE();
const HEADER_BYTES = 21;
const STORED = 0x10;
const COMPRESSED = 0x20;
const PAGE_BYTES = 64 * 1024;
const SLACK_BYTES = 64;

interface Lz4Library {
  memory: WasmMemory;
  inflate(start: number, end: number, outputStart: number, outputEnd: number): number;
  checksum(start: number, end: number): number;
}

let library: Lz4Library | undefined;

/** The result is overwritten by the next call. */
function decodeBlock(stored: Buffer, method: number, originalLength: number, checksum: number): Uint8Array {
  const lz4 = (library ??= loadWasm<Lz4Library>('lz4'));
  const start = method === STORED ? 0 : stored.length + SLACK_BYTES;
  const end = start + originalLength;
  const lackingBytes = end + SLACK_BYTES - lz4.memory.buffer.byteLength;
  if (lackingBytes > 0) lz4.memory.grow(Math.ceil(lackingBytes / PAGE_BYTES));
  const memory = new Uint8Array(lz4.memory.buffer);
  memory.set(stored);
  if (method === COMPRESSED && !lz4.inflate(0, stored.length, start, end)) throw new DamagedData();
  if (lz4.checksum(start, end) !== checksum) throw new DamagedData();
  return memory.subarray(start, end);
}

export const lz4BlockAt: Framing = (input, start, inputEnd) => {
  if (inputEnd - start < HEADER_BYTES) return null;
  const method = input.buffer[start + 8] & 0xf0;
  const storedLength = input.view.getUint32(start + 9, true);
  const originalLength = input.view.getUint32(start + 13, true);
  const checksum = input.view.getUint32(start + 17, true);
  const sound = method === COMPRESSED || (method === STORED && storedLength === originalLength);
  if (!sound || input.view.getFloat64(start) !== MAGIC_WORD) throw new DamagedData();
  const payload = start + HEADER_BYTES;
  const end = payload + storedLength;
  return {
    end,
    originalLength,
    decode(output, outputStart) {
      if (originalLength === 0) return;
      output.buffer.set(
        decodeBlock(input.buffer.subarray(payload, end), method, originalLength, checksum),
        outputStart,
      );
    },
  };
};
