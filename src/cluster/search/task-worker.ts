/** The entry of a process that does errands. It takes and gives bytes, so that the node's main process parses none. */

import { deserialize, serialize } from 'node:v8';
import { serveParent } from '../../base/threads/process-rpc.js';
import { TaskService } from './task-service.js';

let tasks: TaskService | undefined;

const service = {
  async run({ storePath, errand }: { storePath: string; errand: Uint8Array }): Promise<Uint8Array> {
    tasks ??= new TaskService(storePath);
    return serialize(await tasks.run(deserialize(errand)));
  },
};

export type TaskWorker = typeof service;

serveParent(service);
