import { PLAIN_IMAGE } from '../tools/differential/plain-nifi';
import { runDifferential } from '../tools/differential/run';
import * as needs from './support/needs';

/** Between them, these flows have every feature and every kind of fault. `npm run soak` runs a thousand. */
const SEEDS = [11, 17, 38, 55, 76, 82, 99, 117, 127, 138, 153, 163, 166, 177, 187, 197, 199, 232];

needs.suite('random flows', [needs.image(PLAIN_IMAGE)], () => {
  test('do in the kit what they do on a plain NiFi, and fail once a fault is planted', async () => {
    const { wrongs, counts } = await runDifferential(SEEDS, ['nifi', 'embedded']);
    expect(wrongs).toEqual([]);
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(['sound', 'losing', 'invalid']));
  }, 600_000);
});
