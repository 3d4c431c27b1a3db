// The second core's share of a large log. feed.ts holds the other end.
import { parentPort, workerData } from 'node:worker_threads';
import { PIECE_BYTES } from '../../log/codecs/decoder';
import { findLog } from '../../log/find-log';
import { LogReader } from '../../log/log-reader';
import { InputError } from '../../model/loading';
import { disk } from '../../store/disk';
import { batchOfLines, copyBatch, Parcel, type Batch } from './batch';
import type { ReadWorkerData, ReadWorkerReply, ReadWorkerRequest } from './feed';
import { TaskScanner } from '../events/task-scanner';

/** How many parcels may wait for the other thread. */
const PARCELS = 12;
/** With fewer waiting, the other thread is about to run dry, so it gets the scanning to do as well. */
const BACKLOG_TO_SCAN = 3;
/** A parcel goes when it is full or stands for this much of the log, since each message has a cost. */
const COVERED_BYTES = 4 * PIECE_BYTES;

const { path, choice, consumed } = workerData as ReadWorkerData;
const scanner = new TaskScanner();
const parcels = Array.from({ length: PARCELS }, () => new Parcel(1.25 * PIECE_BYTES));
let sent = 0;
let coveredBytes = 0;
let reader: LogReader | undefined;

const reply = (message: ReadWorkerReply): void => parentPort?.postMessage(message);
const backlog = (): number => sent - Atomics.load(consumed, 0);
const parcel = (): Parcel => parcels[sent % PARCELS];

function send(batches: Batch[], from: LogReader): void {
  reply({ type: 'parcel', batches, status: from.status() });
  sent++;
  coveredBytes = 0;
  while (backlog() >= PARCELS) Atomics.wait(consumed, 0, sent - PARCELS);
}

function pack(batch: Batch, from: LogReader): void {
  if (parcel().add(batch)) return;
  if (!parcel().isEmpty) send(parcel().take(), from);
  if (!parcel().add(batch)) send([copyBatch(batch)], from);
}

async function readNew(from: LogReader): Promise<void> {
  try {
    for await (const lines of from.readNew()) {
      const scans = backlog() >= BACKLOG_TO_SCAN;
      for (const batch of scans ? scanner.scan(lines) : [batchOfLines(lines)]) pack(batch, from);
      coveredBytes += lines.length;
      if (coveredBytes >= (scans ? COVERED_BYTES : PIECE_BYTES / 2)) send(parcel().take(), from);
    }
  } finally {
    if (!parcel().isEmpty) send(parcel().take(), from);
  }
}

async function answer(request: ReadWorkerRequest): Promise<void> {
  try {
    reader ??= new LogReader(await findLog(disk, path, choice));
    if (request === 'read') await readNew(reader);
    const canGoOn = request === 'read' || (await reader.relist());
    reply({ type: 'done', canGoOn, status: reader.status() });
  } catch (error) {
    const kind = error instanceof InputError ? error.kind : null;
    const message = error instanceof Error ? error.message : String(error);
    reply({ type: 'failed', message, kind });
  }
}

parentPort?.on('message', (request: ReadWorkerRequest) => void answer(request));
