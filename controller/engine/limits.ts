/** Far above real use; it is what ends a loop or a retry that would otherwise fill the memory. */
export const MAX_NODES = 50_000;
/** Characters of all its nodes' input parameters: each item of a loop keeps its own copy of what it is given. */
export const MAX_INPUT_LENGTH = 128_000_000;
/** Of templates inside templates, as in Argo. */
export const MAX_DEPTH = 100;
export const TOO_DEEP = `Maximum recursion depth exceeded: templates may nest ${MAX_DEPTH} deep`;
