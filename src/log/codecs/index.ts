import { checkLimit } from '../limits';
import { BlockDecoder } from './blocks';
import type { Decoder } from './decoder';
import { GZIP_MAGIC, GzipDecoder } from './gzip';
import { LZ4_MAGIC, lz4BlockAt } from './lz4';
import { LZF_MAGIC, lzfBlockAt } from './lzf';
import { SNAPPY_MAGIC, snappyFraming } from './snappy';
import { ZSTD_MAGIC, ZstdDecoder } from './zstd';

interface Codec {
  name: string;
  magic: Buffer;
  createDecoder(): Decoder;
}

const CODECS: Codec[] = [
  { name: 'gzip', magic: GZIP_MAGIC, createDecoder: () => new GzipDecoder() },
  { name: 'zstd', magic: ZSTD_MAGIC, createDecoder: () => new ZstdDecoder() },
  { name: 'lz4', magic: LZ4_MAGIC, createDecoder: () => new BlockDecoder(lz4BlockAt) },
  { name: 'snappy', magic: SNAPPY_MAGIC, createDecoder: () => new BlockDecoder(snappyFraming()) },
  { name: 'lzf', magic: LZF_MAGIC, createDecoder: () => new BlockDecoder(lzfBlockAt) },
];

export function codecOf(head: Buffer): Codec | undefined {
  return CODECS.find(({ magic }) => magic.equals(head.subarray(0, magic.length)));
}

const mayBecomeMagic = (head: Buffer): boolean =>
  CODECS.some(({ magic }) => head.length < magic.length && head.equals(magic.subarray(0, head.length)));

/** Finds the codec by content, and again inside it: people gzip logs that Spark had already compressed. */
export class AnyDecoder implements Decoder {
  private head: Buffer | null = Buffer.alloc(0);
  private layers: { outer: Decoder; inner: AnyDecoder } | null = null;

  constructor(private readonly depth: number = 1) {}

  get midBlock(): boolean {
    if (this.head) return this.head.length > 0;
    return this.layers !== null && (this.layers.outer.midBlock || this.layers.inner.midBlock);
  }

  async *decode(bytes: Buffer): AsyncIterable<Buffer> {
    const input = this.head?.length ? Buffer.concat([this.head, bytes]) : bytes;
    if (this.head) {
      this.head = mayBecomeMagic(input) ? Buffer.from(input) : null;
      if (this.head) return;
      const codec = codecOf(input);
      if (codec) {
        checkLimit('nesting', this.depth);
        this.layers = { outer: codec.createDecoder(), inner: new AnyDecoder(this.depth + 1) };
      }
    }
    if (!this.layers) yield input;
    else for await (const piece of this.layers.outer.decode(input)) yield* this.layers.inner.decode(piece);
  }

  close(): void {
    this.layers?.outer.close();
    this.layers?.inner.close();
    this.layers = null;
  }
}
