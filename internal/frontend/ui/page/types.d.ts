// What the server sends, as view.go has it.

type Status = 'passed' | 'failed' | 'error' | 'incomplete' | 'skipped' | 'running';
interface Box { X: number; Y: number; Width: number; Height: number }
interface Size { width: number; height: number }

interface Scenario { id: string; name: string; tags?: string[]; status?: Status; unsaved?: boolean }
interface Suite {
  files: { path: string; title: string; problems?: string[]; scenarios?: Scenario[] }[];
  folder: string;
  summary?: string;
  report?: string;
}

interface Step {
  id: number; keyword: string; text: string; background?: boolean; breakpoint?: boolean;
  status?: Status; message?: string; mends?: { target: string; text: string }[]; ms?: number; past?: string;
}
interface Draft {
  id: string; name: string; path: string; line: number; steps: Step[]; next: number;
  verdict: { status?: Status; message?: string };
  isNew?: boolean; unsaved?: boolean; stale?: boolean; readOnly?: boolean; live?: boolean; recording?: boolean;
}
interface Question { kind: string; message: string; default?: string; options?: string[]; picker?: string; multiple?: boolean; box: Box }
interface Studio {
  app?: string; appDown?: boolean; activity?: 'running' | 'batch' | 'replaying'; notice?: string;
  draft?: Draft;
  page?: { url: string; viewport: Size; tabs: number; tab: number; of: string };
  proposals?: string[];
  question?: Question;
  tried?: Step;
  saving?: { attempt: number; state: 'replaying' | 'failed' | 'refused' | 'saved'; message?: string; path?: string; secrets?: string[] };
}

interface Completion { label: string; text: string; help?: string }
interface Hints { for: string; completions: Completion[] | null; hasTarget: boolean; marks: Box[] | null; isStep: boolean }
interface Pointed { box: Box; target: string; offers?: string[] }
interface LogLine { text: string; detail?: string; fault?: boolean }
interface Past {
  hasPicture: boolean; before: boolean; url: string; viewport: Size; marks: Box[] | null;
  requests: LogLine[] | null; console: LogLine[] | null; server: LogLine[] | null;
}

/** As command.go. */
interface Command {
  do: string; scenarios?: string[]; step?: number; text?: string; path?: string; files?: string[]; on?: boolean;
  x?: number; y?: number; by?: { x: number; y: number }; right?: boolean; count?: number;
}
