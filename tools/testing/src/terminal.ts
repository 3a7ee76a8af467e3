import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { BIN, mustRun, start, tempFolder } from './index.ts';
import { condaProgram, eventually } from './services.ts';

/** A program from the PATH, or else from the conda-forge package of its name. */
export async function programNamed(name: string): Promise<string> {
  const { stdout } = await start('.', 'sh', ['-c', `command -v ${name}`]).done;
  return stdout.trim() || condaProgram(name, name);
}

export interface Terminal {
  type(text: string): Promise<unknown>;
  /** Keys by their names in tmux, such as `Tab` and `C-c`. */
  press(...keys: string[]): Promise<unknown>;
  /** Waits until the screen has a match, and gives its lines. */
  shows(pattern: RegExp): Promise<string[]>;
}

/** Runs a shell on a real terminal, with a home folder of its own. `$CADASTRE` is the built command's file. */
export async function terminal(
  cwd: string,
  shell: readonly string[],
  { columns = 80, bin = '' } = {},
): Promise<Terminal> {
  const [program, home] = [await programNamed('tmux'), tempFolder()];
  const env = {
    ...{ HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, ZDOTDIR: home, LC_ALL: 'C.UTF-8', CADASTRE: BIN },
    PATH: [bin || [], dirname(process.execPath), process.env.PATH].flat().join(':'),
  };
  const tmux = (...args: string[]): Promise<string> =>
    mustRun(cwd, program, ['-S', join(home, 'socket'), '-f', '/dev/null', ...args], env);
  await tmux('new-session', '-d', '-x', String(columns), '-y', '50', ...shell);
  onTestFinished(async () => void (await tmux('kill-server')));
  return {
    type: (text) => tmux('send-keys', '-l', '--', text),
    press: (...keys) => tmux('send-keys', ...keys),
    shows: (pattern) =>
      eventually(async () => {
        const screen = (await tmux('capture-pane', '-p')).trimEnd();
        if (!pattern.test(screen)) throw new Error(`The screen has no ${pattern}:\n${screen}`);
        return screen.split('\n');
      }),
  };
}
