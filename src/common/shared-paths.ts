/** The folders that a test and all its flows share. */

export const INPUT = '/tmp/input';
export const OUTPUT = '/tmp/output';
export const RESOURCES = '/tmp/resources';
/** On the same file system as the rest, and in no folder that a flow reads. */
export const STAGING = '/tmp/.staging';
