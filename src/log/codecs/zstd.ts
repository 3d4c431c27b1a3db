// The reference decoder in wasm. node:zlib has no zstd on Node 20. On Node 22 it is no faster on Spark's logs, since
// it stops after one frame, and Spark closes one at every flush.
import { loadWasm } from '../wasm';
import { DamagedData, PIECE_BYTES, type Decoder } from './decoder';

export const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);

interface ZstdLibrary {
  memory: { buffer: ArrayBuffer };
  malloc(bytes: number): number;
  ZSTD_createDCtx(): number;
  ZSTD_freeDCtx(context: number): void;
  /** 0 at the end of a frame, negative for an error. */
  ZSTD_decompressStream(context: number, outputCursor: number, inputCursor: number): number;
}

/** zstd's largest block. A call that meets damage loses its output, so no call is given room for more. */
const BLOCK_BYTES = 128 * 1024;

/** `ZSTD_inBuffer` or `ZSTD_outBuffer`: an address, a size and a position, followed here by the bytes. */
class Cursor {
  private static readonly STRUCT_BYTES = 16;
  readonly address: number;
  private struct = new Uint32Array(0);

  constructor(
    private readonly zstd: ZstdLibrary,
    capacity: number,
  ) {
    this.address = zstd.malloc(Cursor.STRUCT_BYTES + capacity);
  }

  get position(): number {
    return this.fields()[2];
  }

  /** The next call reads or writes from `start` up to `end`. */
  aim(start: number, end: number): void {
    this.fields().set([this.address + Cursor.STRUCT_BYTES, end, start]);
  }

  bytes(length: number): Buffer {
    return Buffer.from(this.zstd.memory.buffer, this.address + Cursor.STRUCT_BYTES, length);
  }

  /** A view is emptied when the wasm memory grows. */
  private fields(): Uint32Array {
    if (this.struct.length === 0) this.struct = new Uint32Array(this.zstd.memory.buffer, this.address, 3);
    return this.struct;
  }
}

/** Serves one decoder at a time. Its pieces are views of the wasm memory, which another could make grow under them. */
class Instance {
  readonly zstd = loadWasm<ZstdLibrary>('zstd', { env: { emscripten_notify_memory_growth: (): void => {} } });
  readonly input = new Cursor(this.zstd, BLOCK_BYTES);
  readonly output = new Cursor(this.zstd, PIECE_BYTES);
  readonly firstMemory = this.zstd.memory.buffer;
}

/** A rolled log has a decoder for each part. Wasm memory never shrinks, so one that a large window grew is let go. */
const spareInstances: Instance[] = [];

export class ZstdDecoder implements Decoder {
  midBlock = false;
  private readonly instance = spareInstances.pop() ?? new Instance();
  private readonly context = this.instance.zstd.ZSTD_createDCtx();

  *decode(bytes: Buffer): Iterable<Buffer> {
    const { zstd, input, output } = this.instance;
    let written = 0;
    for (let start = 0; start < bytes.length; start += BLOCK_BYTES) {
      const length = bytes.copy(input.bytes(BLOCK_BYTES), 0, start, start + BLOCK_BYTES);
      input.aim(0, length);
      for (let pending = true; pending;) {
        const roomEnd = written + BLOCK_BYTES;
        output.aim(written, roomEnd);
        const result = zstd.ZSTD_decompressStream(this.context, output.address, input.address);
        written = output.position;
        this.midBlock = result > 0;
        pending = input.position < length || (written === roomEnd && this.midBlock);
        if (result < 0 || written + BLOCK_BYTES > PIECE_BYTES) {
          yield output.bytes(written);
          written = 0;
        }
        if (result < 0) throw new DamagedData();
      }
    }
    yield output.bytes(written);
  }

  close(): void {
    const { zstd, firstMemory } = this.instance;
    zstd.ZSTD_freeDCtx(this.context);
    if (zstd.memory.buffer === firstMemory) spareInstances.push(this.instance);
  }
}
