export type FileView =
  | { readonly kind: 'text' | 'html'; readonly text: string; readonly cut: boolean }
  | { readonly kind: 'image'; readonly dataUrl: string }
  /** Binary, or an image too large to send. */
  | { readonly kind: 'opaque' };

export interface PreviewFile {
  readonly name: string;
  readonly size?: number;
  /** Absent for a file of a folder that is stored unpacked: ask again with its name as `path`. */
  readonly view?: FileView;
}

/** The start of an artifact, unpacked. */
export interface ArtifactPreview {
  readonly files: readonly PreviewFile[];
  /** There may be more files. */
  readonly cut: boolean;
}
