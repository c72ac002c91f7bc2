/** The entry of a thread that answers the UI's questions, one at a time. */

import { disk } from '../../base/file-system.js';
import { serve } from '../../base/threads/rpc.js';
import { StoreFolder } from '../../store/store-folder.js';
import type { Backend, Questions } from './backend.js';
import { StoreBackend } from './service.js';

export interface Question {
  readonly storePath: string;
  readonly tz: string | undefined;
  readonly name: keyof Questions;
  readonly request: unknown;
}

let backend: Backend | undefined;

const service = {
  ask({ storePath, tz, name, request }: Question, onPart?: (part: unknown) => void): Promise<unknown> {
    backend ??= new StoreBackend(new StoreFolder(disk, storePath), tz);
    return backend.ask(name, request as never, { onPart });
  },
};

export type BrowseService = typeof service;

serve(service, () => []);
