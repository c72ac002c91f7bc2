/** The entry of a process that runs tasks. It takes and returns bytes, so the node's main process parses nothing. */

import { deserialize, serialize } from 'node:v8';
import { serveParent } from '../../base/threads/process-rpc.js';
import { TaskService } from './task-service.js';

let tasks: TaskService | undefined;

const service = {
  async run({ storePath, task }: { storePath: string; task: Uint8Array }): Promise<Uint8Array> {
    tasks ??= new TaskService(storePath);
    return serialize(await tasks.run(deserialize(task)));
  },
};

export type TaskWorker = typeof service;

serveParent(service);
