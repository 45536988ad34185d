/**
 * Goes first in a hot object literal that adds fields to a spread: `{ ...FRESH, ...node, phase }`. It changes no
 * result. Without it Node 20 makes new hidden classes every time, which is slow, and slows all that reads the object.
 */
export const FRESH = {};
