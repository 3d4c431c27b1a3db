import assert from 'node:assert/strict';
import { ZSTD_MAGIC, ZstdDecoder } from '../../src/log/codecs/zstd';
import { decompressed, REAL_LOGS } from './real-logs';

/** One raw block in a frame that asks for a window of 128 MiB, as `zstd --long` writes. */
const withLargeWindow = (text) =>
  Buffer.concat([ZSTD_MAGIC, Buffer.from([0, 17 << 3, (text.length << 3) | 1, 0, 0]), Buffer.from(text)]);

describe('the zstd decoder', () => {
  it("keeps a piece whole while another decoder's memory grows", async () => {
    const whole = await decompressed(REAL_LOGS.zstd);
    const decoder = new ZstdDecoder();
    const pieces = [];
    for (const piece of decoder.decode(REAL_LOGS.zstd)) {
      assert.equal(String(await decompressed(withLargeWindow('wide'))), 'wide');
      pieces.push(Buffer.from(piece));
    }
    decoder.close();
    assert.ok(Buffer.concat(pieces).equals(whole));
  });

  it('goes on when its own memory grows between two frames', async () => {
    const whole = await decompressed(REAL_LOGS.zstd);
    const joined = await decompressed(Buffer.concat([REAL_LOGS.zstd, withLargeWindow('wide'), REAL_LOGS.zstd]));
    assert.ok(joined.equals(Buffer.concat([whole, Buffer.from('wide'), whole])));
  });

  it('begins afresh after one that was closed inside a frame', async () => {
    const whole = await decompressed(REAL_LOGS.zstd);
    await decompressed(REAL_LOGS.zstd.subarray(0, REAL_LOGS.zstd.length >> 1));
    assert.ok((await decompressed(REAL_LOGS.zstd)).equals(whole));
  });
});
