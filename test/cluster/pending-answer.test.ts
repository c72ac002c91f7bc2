import { expect, test } from 'vitest';
import { PendingAnswer } from '../../src/cluster/any-node/pending-answer.js';

test('an answer is made only as fast as it is taken, and stops when it is dropped', async () => {
  const answer = new PendingAnswer(10);
  answer.question.push(Buffer.from('{}'));
  let written = 0;
  const producing = answer.produce(async (_question, write) => {
    for (;;) await write(String(written++).repeat(10));
  });
  for (const digit of [0, 1, 2]) {
    await new Promise(setImmediate);
    expect(written).toBe(digit + 1);
    expect((await answer.nextPiece()).join()).toBe(`text,${String(digit).repeat(10)}`);
  }
  answer.drop();
  await producing;
});
