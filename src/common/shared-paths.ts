/** The folders that a test and all its flows share. */

export const INPUT = '/tmp/input';
export const OUTPUT = '/tmp/output';
export const RESOURCES = '/tmp/resources';
/** This folder is on the same file system as the others, and no flow reads it. */
export const STAGING = '/tmp/.staging';
