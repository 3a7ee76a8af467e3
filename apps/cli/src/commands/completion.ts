import { Argument } from 'commander';
import { command } from '../command.ts';
import { type Common, print, report } from '../io.ts';

const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

export const completion = command('completion', "Print a script that completes Cadastre's commands on Tab", [
  'completion bash >> ~/.bashrc',
  'completion zsh >> ~/.zshrc',
  'completion fish > ~/.config/fish/completions/cadastre.fish',
])
  .addArgument(new Argument('<shell>', 'the shell to print the script for').choices(SHELLS))
  .action(async (shell: Shell, options: Common) => {
    const script = (await import('../completion/scripts.ts')).SCRIPTS[shell];
    if (options.json) report(options, { shell, script }, () => []);
    else print(script);
  });
