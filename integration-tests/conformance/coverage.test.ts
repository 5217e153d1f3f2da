import { processorSupport } from '../../src/embedded/processors/support';
import { SUITES } from './harness/suites';

describe.each(processorSupport())('the conformance cases of $name', ({ name, supported, hasDynamicProperties }) => {
  const suites = SUITES.filter(({ type }) => type === name);
  const configurations = suites.flatMap(({ cases }) => Object.values(cases).map(({ properties = {} }) => properties));

  test('set every supported property, to each supported choice', () => {
    const missing = supported.flatMap(({ name: property, choices, default: fallback }) => {
      const set = configurations.map((each) => each[property]);
      if (!choices) return set.some((value) => value !== undefined) ? [] : [property];
      const values = set.map((value) => (typeof value === 'object' ? '' : String(value ?? fallback)));
      return choices.filter((choice) => !values.includes(choice)).map((choice) => `${property} = ${choice}`);
    });
    expect(missing).toEqual([]);
  });

  test('have dynamic properties if it takes any, and an invalid configuration', () => {
    const isDynamic = (key: string) => !supported.some((property) => property.name === key);
    expect(configurations.some((each) => Object.keys(each).some(isDynamic))).toBe(hasDynamicProperties);
    expect(suites.flatMap(({ invalid }) => Object.keys(invalid))).not.toEqual([]);
  });
});
