import { Batches } from './batches';

test('runs every job, few at a time, and gives each its own outcome', async () => {
  const batches = new Batches(3);
  let [running, most] = [0, 0];
  const job = async (index: number) => {
    most = Math.max(most, ++running);
    await new Promise(setImmediate);
    running--;
    if (index === 4) throw new Error('four');
    return index;
  };
  const outcomes = Array.from({ length: 8 }, (_, index) => batches.add(() => job(index)).catch(String));
  expect([await Promise.all(outcomes), most]).toEqual([[0, 1, 2, 3, 'Error: four', 5, 6, 7], 3]);
});
