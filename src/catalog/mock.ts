import type { Extension } from '../flow/graph';
import type { ProcessorType } from './types';

/**
 * The processor that stands for a mocked one. NiFi finds it in the agent's jar, and the embedded engine has its own.
 * For each FlowFile it connects to the test and sends its key, the content, and each attribute's name and value.
 * The answer has the number of FlowFiles to make, or 0 to roll back, and the URI of a SEND event or null. Then each
 * FlowFile has its relationship, 1 for a penalty, new content or null, and a count of names and values to set.
 */
export const MOCK: ProcessorType = {
  type: 'nifitestkit.mock.Mock',
  bundle: { group: 'default', artifact: 'system', version: 'unversioned' },
  properties: ['Host', 'Port', 'Key', 'Relationships'].map((name) => ({ name, required: true })),
  dynamicProperties: false,
  relationships: [],
  dynamicRelationships: false,
  input: 'required',
};

export function isMock({ type }: Pick<Extension, 'type'>): boolean {
  return type === MOCK.type;
}

/** The property `Relationships`. It is encoded so that no name can pass for a parameter or an expression. */
export function encodeRelationships(names: readonly string[]): string {
  return names.map(encodeURIComponent).join();
}

export function decodeRelationships(text: string): string[] {
  return text.split(',').map(decodeURIComponent);
}
