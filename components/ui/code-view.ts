import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, indentUnit, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Extension, type Text } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { DraftFault } from '@/lib/api/draft';

export interface CodeViewOptions {
  readonly label: string;
  readonly placeholder?: string;
  /** Without it the text is read-only. */
  readonly onChange?: (text: string) => void;
}

const color = (token: string): string => `var(--color-${token})`;

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.definition(tags.propertyName), tags.propertyName], color: color('accent') },
  { tag: tags.string, color: color('succeeded') },
  { tag: [tags.comment, tags.separator, tags.punctuation, tags.meta], color: color('muted') },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: color('suspended') },
]);

const THEME = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', fontVariantLigatures: 'none', lineHeight: '18px' },
  '.cm-content': { padding: '12px 0', caretColor: color('text') },
  '.cm-line': { padding: '0 16px 0 8px' },
  '.cm-gutters': { background: color('surface'), color: color('muted'), border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '44px', paddingRight: '8px' },
  '.cm-activeLine': { background: 'transparent' },
  '&.cm-focused .cm-activeLine': { background: color('hover') },
  '.cm-placeholder': { color: color('muted') },
  '.cm-lintRange': { backgroundImage: 'none !important', textDecoration: 'underline wavy', textUnderlineOffset: '3px' },
  '.cm-lintRange-error': { textDecorationColor: color('failed') },
  '.cm-lintRange-warning': { textDecorationColor: color('waiting') },
  '.cm-tooltip': { background: color('overlay'), border: `1px solid ${color('border')}`, maxWidth: '480px' },
});

function editing(onChange: (text: string) => void): Extension {
  return [
    history(),
    highlightActiveLine(),
    indentUnit.of('  '),
    keymap.of([
      // Tab indents; Escape and then Tab leaves the editor.
      { key: 'Tab', run: indentMore, shift: indentLess },
      ...defaultKeymap.filter(({ key }) => key !== 'Mod-Enter'),
      ...historyKeymap,
    ]),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
  ];
}

function offsetOf(doc: Text, { line = 1, column = 1 }: Pick<DraftFault, 'line' | 'column'>): number {
  const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return Math.min(from + column - 1, to);
}

/** CodeMirror, behind the few calls that the dashboard needs. */
export class CodeView {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, doc: string, options: CodeViewOptions) {
    const extensions = [
      yaml(),
      lineNumbers(),
      THEME,
      syntaxHighlighting(HIGHLIGHTS),
      placeholder(options.placeholder ?? ''),
      EditorView.contentAttributes.of({ 'aria-label': options.label, tabindex: '0' }),
      EditorView.cspNonce.of(document.querySelector<HTMLScriptElement>('script[nonce]')?.nonce ?? ''),
      // A dropped file replaces the text, which is the page's business.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      options.onChange ? editing(options.onChange) : EditorState.readOnly.of(true),
    ];
    this.view = new EditorView({ parent, doc, extensions });
  }

  setText(text: string): void {
    const { doc } = this.view.state;
    if (text !== doc.toString()) this.view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }

  setMarks(marks: readonly DraftFault[]): void {
    const { state } = this.view;
    const diagnostics = marks
      .filter(({ line }) => line !== undefined)
      .map(({ severity, message, ...place }): Diagnostic => {
        const from = offsetOf(state.doc, place);
        return { severity, message, from, to: state.doc.lineAt(from).to };
      });
    this.view.dispatch(setDiagnostics(state, diagnostics));
  }

  goTo(mark: DraftFault): void {
    const anchor = offsetOf(this.view.state.doc, mark);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }
}
